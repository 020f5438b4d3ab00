// The CPU's traversal. Many rays are in flight; each pass moves every one a step on and prefetches what it needs
// next, so that cache misses overlap and hardly a branch depends on what a ray hit.
// Compile with -ffp-contract=off: the triangle test is watertight only if its products are rounded.
#pragma once
#include <array>
#include <functional>
#include <tuple>
#include <vector>

#include "bvh/intersect.h"
#include "packed/hit.h"

#if MOTU_LANES == 16
#include "bvh/steps_avx512.h"
#elif MOTU_LANES == 8
#include "bvh/steps_avx2.h"
#else
#include "bvh/steps_portable.h"
#endif

namespace motu::inline MOTU_TARGET {

struct TracedRay {
  Double4 origin;
  Float4 direction;
  float limit;  ///< Hits lie beyond 0 and up to here. Not negative or NaN.
};

/// Sets all of `space` that follows from the ray.
inline void aim(Space& space, Double4 origin, Float4 direction) {
  // By the direction's signs: the rows of the near planes, then of the far ones.
  static constexpr auto rows = [] {
    constexpr std::size_t lower_rows[3] = {offsetof(Node, x), offsetof(Node, y), offsetof(Node, z)};
    std::array<std::array<std::uint8_t, 8>, 16> table{};
    for (std::size_t signs = 0; signs < 16; ++signs) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        table[signs][axis] = lower_rows[axis] + node_width * (signs >> axis & 1);
        table[signs][4 + axis] = lower_rows[axis] + node_width * (~signs >> axis & 1);
      }
    }
    return table;
  }();
  // By whether x >= y, y >= z and z >= x, from the lowest bit up.
  static constexpr std::int8_t axes[8][4] = {{1, 2, 0}, {1, 2, 0}, {2, 0, 1}, {1, 2, 0},
                                             {0, 1, 2}, {0, 1, 2}, {2, 0, 1}, {1, 2, 0}};

  const Float4 size = abs4(direction) + 1e-24f;  // A box test would multiply an infinite reciprocal by zero.
  const Float4 reciprocal = 1.f / (Float4)((Int4)size | ((Int4)direction & std::numeric_limits<std::int32_t>::min()));
  const std::int8_t* turn = axes[sign_bits(size >= __builtin_shufflevector(size, size, 1, 2, 0, 3)) & 7];
  const Int4 order = widen_signed_bytes(turn);
  space.origin = __builtin_convertvector(origin, Float4);
  space.reciprocal = reciprocal;
  space.shear = permute(direction, order) * permute(reciprocal, __builtin_shufflevector(order, order, 2, 2, 2, 2));
  std::memcpy(&space.rows, &rows[sign_bits((Int4)direction)], sizeof space.rows);
  std::memcpy(space.axes, turn, sizeof space.axes);
  space.exact_origin = origin;
  space.direction = direction;
}

/// For one thread.
class Tracer {
 public:
  explicit Tracer(const GeometryView& geometry)
      : geometry_(geometry),
        // An odd number of lines, so that the stacks spread over the cache's sets.
        stack_stride_(std::size_t{8} * ((1 + geometry.stack_depth + stack_overrun + 7) / 8 | 1)),
        stacks_(2 * stack_stride_ * slots) {
    for (std::size_t slot = 0; slot < slots; ++slot) {
      *stack_of(slot) = finished;
      spaces_[0][slot].object = geometry.world;
    }
  }

  /// If set, it is asked every few dozen milliseconds of one call. False ends the call, which then returns false.
  /// Nested instances can pile more surfaces on one ray than could ever be visited.
  std::function<bool()> keep_going;

  /// `ray_at(i)` gives each `TracedRay` below `count`. Equal distances go to the lowest instance, shape and triangle.
  template <class RayAt>
  bool find_closest(int count, const RayAt& ray_at, Hit* hits) {
    return trace(count, ray_at, hits);
  }

  template <class RayAt>
  bool find_any(int count, const RayAt& ray_at, std::uint8_t* blocked) {
    return trace(count, ray_at, blocked);
  }

 private:
  static constexpr std::size_t slots = 64;
  using SlotSet = std::uint64_t;
  /// At the bottom of every stack: an analytic leaf with no address.
  static constexpr Place finished = static_cast<Place>(Kind::analytic);

  /// One ray in flight.
  struct alignas(line_bytes) Slot {
    Place current;
    Place* top;  ///< Just above the waiting places.
    Place first_child;
    float limit;
    unsigned hit;  ///< The children or triangles that the current step has yet to deal with.
    Crossing crossing;
    ChildKeys children;
  };

  template <class Step>
  static void for_each_slot(SlotSet set, const Step& step) {
    for (; set; set &= set - 1) step(static_cast<std::size_t>(std::countr_zero(set)));
  }

  /// Runs `step` on each slot of the set, and returns those for which it gave true.
  template <class Step>
  static SlotSet filter_slots(SlotSet set, const Step& step) {
    SlotSet kept = 0;
    for_each_slot(set, [&](std::size_t slot) { kept |= SlotSet{step(slot)} << slot; });
    return kept;
  }

  // Each kind of work has a short loop of its own, so that the CPU overlaps many rays' chains of latency.
  template <class RayAt, class Result>
  [[gnu::flatten]] bool trace(int count, const RayAt& ray_at, Result* results) {
    constexpr bool closest = std::is_same_v<Result, Hit>;
    for (std::size_t slot = 0; slot < slots; ++slot) set_current(slot, finished);
    int next_ray = 0;
    SlotSet busy = ~SlotSet{0};
    for (std::uint16_t pass = 1; busy; ++pass) {
      if (pass == 0 && keep_going && !keep_going()) return false;
      const SlotSet odd = bytes_with_bit(kinds_, 0), high = bytes_with_bit(kinds_, 1);
      const SlotSet leaves = odd & ~high, instances = high & ~odd;
      for_each_slot(leaves, [&](std::size_t slot) {
        prefetch_two_lines(&record<std::byte, Kind::quads>(slot) + 2 * line_bytes);
      });
      const SlotSet launched = filter_slots(odd & high & busy, [&](std::size_t slot) {
        if (slots_[slot].current != finished) {
          step_sphere(slot, results[ray_of_[slot]]);
          return false;
        }
        if (next_ray == count) {
          busy ^= SlotSet{1} << slot;
          return false;
        }
        clear(results[next_ray]);
        launch(slot, ray_at(next_ray));
        ray_of_[slot] = next_ray++;
        return true;
      });
      for_each_slot(instances, [&](std::size_t slot) { enter_instance(slot); });
      const SlotSet nodes = (~odd & ~high) | launched;
      const SlotSet forked = filter_slots(nodes, [&](std::size_t slot) { return step_node<closest>(slot); });
      for_each_slot(forked, [&](std::size_t slot) { take_children<closest>(slot); });
      step_leaves(leaves, results);
    }
    return true;
  }

  template <class Record, Kind kind>
  const Record& record(std::size_t slot) const {
    return *reinterpret_cast<const Record*>((slots_[slot].current << 4) - (static_cast<Place>(kind) << 4));
  }
  static Place place_of(const std::byte* object, Ref ref) { return (reinterpret_cast<Place>(object) >> 4) + ref; }
  std::size_t level_of(std::size_t slot) const { return slots_[slot].current >> place_level_shift; }
  Space& space_of(std::size_t slot) { return spaces_[level_of(slot)][slot]; }
  Place* stack_of(std::size_t slot) { return &stacks_[slot * stack_stride_]; }
  std::uint64_t* keys_beside(Place* places) const { return places + slots * stack_stride_; }

  static void clear(Hit& hit) { hit.leaf = nullptr; }
  static void clear(std::uint8_t& blocked) { blocked = 0; }

  static void prefetch_two_lines(const std::byte* address) {
    __builtin_prefetch(address);
    __builtin_prefetch(address + line_bytes);
  }

  void set_current(std::size_t slot, Place place) {
    slots_[slot].current = place;
    kinds_[slot] = static_cast<std::uint8_t>(place);
  }
  void go_to(std::size_t slot, Place place) {
    set_current(slot, place);
    prefetch_two_lines(reinterpret_cast<const std::byte*>(place << 4));
  }
  void pop(std::size_t slot) { go_to(slot, *--slots_[slot].top); }

  void launch(std::size_t slot, const TracedRay& ray) {
    const Double4 anchor{geometry_.anchor.x, geometry_.anchor.y, geometry_.anchor.z, 0};
    aim(spaces_[0][slot], ray.origin - anchor, ray.direction);
    slots_[slot].current = place_of(geometry_.world, geometry_.root);
    slots_[slot].top = stack_of(slot) + 1;
    slots_[slot].limit = std::min(ray.limit, std::numeric_limits<float>::max());
  }

  /// Moves on as if at most one child was hit, and returns whether more were: only those need sorting.
  template <bool sorted>
  bool step_node(std::size_t slot) {
    Slot& s = slots_[slot];
    const Node& node = record<Node, Kind::node>(slot);
    s.first_child = s.current + node.first_child;
    const unsigned hit = s.hit = test_children<sorted>(node, space_of(slot), s.limit, s.children);
    Place* top = s.top;
    // Push and pop, to avoid a branch. With no hit, nonsense is written above the top, and the entry below is read.
    *top = s.first_child + (s.children.of[std::countr_zero(hit | 1u << node_width)] & key_child_bits);
    top -= hit == 0;
    s.top = top;
    go_to(slot, *top);
    return (hit & (hit - 1)) != 0;
  }

  template <bool sorted>
  void take_children(std::size_t slot) {
    Slot& s = slots_[slot];
    Place* top = s.top;
    const unsigned hit = s.hit;
    push_children<sorted>(s.children, hit, s.first_child, top, keys_beside(top));
    s.top = top += std::popcount(hit) - 1;
    go_to(slot, *top);
  }

  // Nothing marks the way back out: the places waiting below carry their own level, whose space is still there.
  void enter_instance(std::size_t slot) {
    const Instance& instance = record<Instance, Kind::instance>(slot);
    const Placement& placement = instance.placement;
    const std::size_t level = level_of(slot) + 1;
    const Space& outer = spaces_[level - 1][slot];
    Space& inner = spaces_[level][slot];
    const std::byte* object = geometry_.object(instance);
    go_to(slot, place_of(object, instance.start) | level << place_level_shift);
    inner.object = object;
    inner.instance = &instance;

    const Float4 x = load4(&placement.inverse.x), y = load4(&placement.inverse.y), z = load4(&placement.inverse.z);
    const Float4 coarse = load4(&placement.coarse);
    const Float4 fine = __builtin_convertvector(widen_signed_bytes(placement.fine), Float4) *
                        ((Float4)((Int4)coarse & 0x7f800000) * 0x1p-31f);
    const Double4 o = outer.exact_origin - to_double4(coarse) - to_double4(fine);
    const Float4 d = outer.direction;
    aim(inner, to_double4(x) * o[0] + to_double4(y) * o[1] + to_double4(z) * o[2], x * d[0] + y * d[1] + z * d[2]);
  }

  template <class Result>
  void step_leaves(SlotSet leaves, Result* results) {
    SlotSet pierced = filter_slots(leaves, [&](std::size_t slot) {
      slots_[slot].hit = pierced_triangles(record<QuadLeaf, Kind::quads>(slot), space_of(slot));
      return slots_[slot].hit != 0;
    });
    while (pierced) {
      const SlotSet near = filter_slots(pierced, [&](std::size_t slot) { return measure_triangle(slot); });
      for_each_slot(near, [&](std::size_t slot) {
        accept(slot, &record<std::byte, Kind::quads>(slot), std::countr_zero(slots_[slot].hit), results[ray_of_[slot]]);
      });
      pierced = filter_slots(std::is_same_v<Result, Hit> ? pierced : pierced ^ near, [&](std::size_t slot) {
        slots_[slot].hit &= slots_[slot].hit - 1;
        return slots_[slot].hit != 0;
      });
    }
    for_each_slot(leaves, [&](std::size_t slot) { pop(slot); });
  }

  bool in_range(std::size_t slot, double distance) const {
    const auto rounded = static_cast<float>(distance);
    return (rounded > 0) & (rounded <= slots_[slot].limit);
  }

  /// Finds where the ray crosses the first of its pierced triangles, and returns whether that is in range.
  bool measure_triangle(std::size_t slot) {
    const Space& space = space_of(slot);
    const int x = space.axes[0], y = space.axes[1], z = space.axes[2];
    const auto* origin = reinterpret_cast<const double*>(&space.exact_origin);
    const ShearedRay ray{{x, y, z},
                         {origin[x], origin[y], origin[z]},
                         space.shear[0],
                         space.shear[1],
                         reinterpret_cast<const float*>(&space.reciprocal)[z]};
    const Crossing crossing =
        cross_triangle(record<QuadLeaf, Kind::quads>(slot), std::countr_zero(slots_[slot].hit), ray);
    slots_[slot].crossing = crossing;
    return in_range(slot, crossing.distance);
  }

  template <class Result>
  void step_sphere(std::size_t slot, Result& result) {
    const Space& space = space_of(slot);
    const Vec3d origin{space.exact_origin[0], space.exact_origin[1], space.exact_origin[2]};
    slots_[slot].crossing =
        cross_sphere(record<Sphere, Kind::analytic>(slot), origin, to_vec3(space.direction).as<double>());
    if (in_range(slot, slots_[slot].crossing.distance))
      accept(slot, &record<std::byte, Kind::analytic>(slot), Hit::sphere, result);
    pop(slot);
  }

  // Every hit passes through one of these two, which are the place to turn some away.
  void accept(std::size_t slot, const std::byte* /*leaf*/, int /*triangle*/, std::uint8_t& blocked) {
    blocked = 1;
    slots_[slot].top = stack_of(slot) + 1;
  }

  void accept(std::size_t slot, const std::byte* leaf, int triangle, Hit& best) {
    Slot& s = slots_[slot];
    const auto distance = static_cast<float>(s.crossing.distance);
    const auto describe = [&](Hit& hit) {
      hit.leaf = leaf;
      hit.object = space_of(slot).object;
      hit.at = s.crossing.at;
      hit.distance = distance;
      hit.leaf_triangle = static_cast<std::int16_t>(triangle);
      hit.depth = static_cast<std::int16_t>(level_of(slot));
      for (int level = 1; level < geometry_.levels; ++level) hit.path[level - 1] = spaces_[level][slot].instance;
    };
    if (distance == s.limit && best.leaf) [[unlikely]] {
      Hit rival;
      describe(rival);
      if (!precedes(rival, best)) return;
    }
    describe(best);
    s.limit = distance;
    cull_stack(slot, (std::bit_cast<std::uint32_t>(distance) + box_tolerance) | key_child_bits);
  }

  /// Culling once for each hit spares every pop a test.
  void cull_stack(std::size_t slot, std::uint32_t farthest_key) {
    Place* places = stack_of(slot);
    std::uint64_t* keys = keys_beside(places);
    const std::ptrdiff_t count = slots_[slot].top - places;
    std::ptrdiff_t kept = 1;
    for (std::ptrdiff_t i = 1; i < count; ++i) {
      const std::uint64_t key = keys[i];
      places[kept] = places[i];
      keys[kept] = key;
      kept += key <= farthest_key;
    }
    slots_[slot].top = places + kept;
  }

  [[gnu::noinline]] bool precedes(const Hit& a, const Hit& b) const {
    const auto id = [&](const Hit& hit) {
      return std::tuple(hit.instance_id(geometry_), hit.shape().id, hit.mesh_triangle().index);
    };
    return id(a) < id(b);
  }

  Slot slots_[slots]{};
  Space spaces_[max_levels][slots]{};
  alignas(line_bytes) std::uint8_t kinds_[slots]{};  ///< The low byte of each slot's current place.
  int ray_of_[slots]{};

  GeometryView geometry_;
  std::size_t stack_stride_;
  std::vector<std::uint64_t> stacks_;  ///< Each slot's waiting places, then each slot's keys for them.
};

}  // namespace motu::inline MOTU_TARGET
