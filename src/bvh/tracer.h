// The CPU's traversal. Many rays are in flight; each pass moves every one a step on and prefetches what it needs
// next, so that cache misses overlap and hardly a branch depends on what a ray hit.
// Compile with -ffp-contract=off: the triangle test is watertight only if its products are rounded.
#pragma once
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

#ifndef SLOTS
#define SLOTS 64
#endif

struct TracedRay {
  Double4 origin;
  Float4 direction;
  float limit;  ///< Hits lie beyond 0 and up to here. Not negative or NaN.
};

/// For one thread.
class Tracer {
 public:
  explicit Tracer(const GeometryView& geometry)
      : geometry_(geometry),
        // An odd number of lines, so that the stacks spread over the cache's sets.
        stack_stride_(((1 + geometry.stack_depth + stack_overrun + 15) / 16 | 1) * 16),
        spaces_(static_cast<std::size_t>(geometry.levels) * slots),
        stacks_(2 * stack_stride_ * slots) {}

  /// `ray_at(i)` gives each `TracedRay` below `count`. Equal distances go to the lowest instance, shape and triangle.
  template <class RayAt>
  void find_closest(int count, const RayAt& ray_at, Hit* hits) {
    trace(count, ray_at, hits);
  }

  template <class RayAt>
  void find_any(int count, const RayAt& ray_at, std::uint8_t* blocked) {
    trace(count, ray_at, blocked);
  }

#ifdef MOTU_COUNT
  std::uint64_t counts[6] = {};
#endif

 private:
  static constexpr int slots = SLOTS;
  /// At the bottom of every stack. Line 0 is a header, never a leaf.
  static constexpr Ref finished = make_ref(0, Kind::analytic);

  template <class Step>
  static void for_each_slot(std::uint64_t set, const Step& step) {
    for (; set; set &= set - 1) step(static_cast<std::size_t>(std::countr_zero(set)));
  }

  /// Copies of members that stay in registers: the compiler must assume that any vector store changes the originals.
  struct Arrays {
    Space* spaces;
    std::uint32_t* stacks;
    std::size_t stride;

    Space& space(std::size_t slot, Ref ref) const { return spaces[std::size_t{ref >> ref_level_shift} * slots + slot]; }
    std::uint32_t* keys(std::size_t slot) const { return stacks + slot * stride; }
    Ref* firsts(std::size_t slot) const { return keys(slot) + slots * stride; }
  };

  template <class RayAt, class Result>
  [[gnu::flatten]] void trace(int count, const RayAt& ray_at, Result* results) {
    constexpr bool closest = std::is_same_v<Result, Hit>;
    const Arrays arrays{spaces_.data(), stacks_.data(), stack_stride_};
    std::fill_n(current_, slots, finished);
    int next_ray = 0;
    for (std::uint64_t busy = ~std::uint64_t{0} >> (64 - slots); busy;) {
      const std::uint64_t odd = refs_with_bit<slots>(current_, 0), high = refs_with_bit<slots>(current_, 1);
      const std::uint64_t leaves = odd & ~high, instances = high & ~odd;
      std::uint64_t nodes = ~odd & ~high & busy;

      for_each_slot(leaves, [&](std::size_t slot) { prefetch_two_lines(address_[slot] + 2 * line_bytes); });
      for_each_slot(odd & high & busy, [&](std::size_t slot) {
        if (current_[slot] != finished) return step_sphere(arrays, slot, results);
        if (next_ray == count) {
          busy ^= std::uint64_t{1} << slot;
          return;
        }
        if constexpr (closest) {
          results[next_ray].leaf = nullptr;
        } else {
          results[next_ray] = 0;
        }
        ray_[slot] = next_ray;
        launch(arrays, slot, ray_at(next_ray++));
        nodes |= std::uint64_t{1} << slot;
      });
#ifdef MOTU_COUNT
      counts[0] += std::popcount(nodes), counts[1] += std::popcount(leaves), counts[2] += std::popcount(instances); counts[4]++;
#endif
      for_each_slot(instances, [&](std::size_t slot) { enter_instance(arrays, slot); });
      for_each_slot(nodes, [&](std::size_t slot) { step_node<closest>(arrays, slot); });

      std::uint64_t pierced_slots = 0;
      for_each_slot(leaves, [&](std::size_t slot) {
        pierced_[slot] = pierced_triangles(record<QuadLeaf>(slot), arrays.space(slot, current_[slot]));
        pierced_slots |= std::uint64_t{pierced_[slot] != 0} << slot;
      });
#ifdef MOTU_COUNT
      counts[3] += std::popcount(pierced_slots);
#endif
      for_each_slot(leaves ^ pierced_slots, [&](std::size_t slot) { pop(arrays, slot, top_[slot]); });
      for_each_slot(pierced_slots, [&](std::size_t slot) { step_triangles(arrays, slot, results); });
    }
  }

  template <class Record>
  const Record& record(std::size_t slot) const {
    return *reinterpret_cast<const Record*>(address_[slot]);
  }

  static void prefetch_two_lines(const std::byte* address) {
    __builtin_prefetch(address);
    __builtin_prefetch(address + line_bytes);
  }

  void go_to(std::size_t slot, Ref ref, const std::byte* object) {
    const std::byte* address = object + byte_offset(ref);
    current_[slot] = ref;
    address_[slot] = address;
    __builtin_prefetch(address);
    __builtin_prefetch(address + (~ref & 2) * (line_bytes / 2));  // Instances and spheres have one line.
  }

  void pop(const Arrays& arrays, std::size_t slot, std::size_t top) {
    top_[slot] = --top;
    const Ref first = arrays.firsts(slot)[top];
    go_to(slot, first + (arrays.keys(slot)[top] & key_child_bits), arrays.space(slot, first).object);
  }

  static void aim(Space& space, const std::byte* object, Double4 origin, Float4 direction) {
    space.object = object;
    space.exact_origin = origin;
    space.origin = __builtin_convertvector(origin, Float4);
    space.direction = direction;
    // Never infinite, since a box test would multiply it by zero.
    const Float4 size = max4(abs4(direction), Float4{} + 1e-24f);
    const auto reciprocal = 1.f / (Float4)((Int4)size | ((Int4)direction & std::numeric_limits<std::int32_t>::min()));
    space.reciprocal = reciprocal;

    constexpr std::uint32_t lower_rows = offsetof(Node, x) | offsetof(Node, y) << 8 | offsetof(Node, z) << 16;
    const std::uint32_t backward = ((sign_bits((Int4)direction) & 7) * 0x4081 & 0x010101) * node_width;
    const std::uint32_t near = lower_rows + backward, far = lower_rows + 0x010101 * node_width - backward;
    std::memcpy(space.near_row, &near, sizeof near);
    std::memcpy(space.far_row, &far, sizeof far);

    // From whether x >= y, y >= z and z >= x, two bits of this constant give the largest.
    const unsigned order = sign_bits(size >= __builtin_shufflevector(size, size, 1, 2, 0, 3)) & 7;
    const unsigned largest = 0b00'01'10'10'00'01'00'00 >> 2 * order & 3;
    const auto axes = static_cast<std::uint32_t>(std::uint64_t{0x0201000201} >> 8 * largest);
    std::memcpy(space.axes, &axes, sizeof axes);
    const auto* components = reinterpret_cast<const float*>(&space.direction);
    const float along = reinterpret_cast<const float*>(&space.reciprocal)[largest];
    space.shear[0] = components[axes & 3] * along;
    space.shear[1] = components[axes >> 8 & 3] * along;
  }

  void launch(const Arrays& arrays, std::size_t slot, const TracedRay& ray) {
    const Double4 anchor{geometry_.anchor.x, geometry_.anchor.y, geometry_.anchor.z, 0};
    aim(arrays.spaces[slot], geometry_.world, ray.origin - anchor, ray.direction);
    limit_[slot] = ray.limit;
    top_[slot] = 1;
    arrays.keys(slot)[0] = 0;
    arrays.firsts(slot)[0] = finished;
    current_[slot] = geometry_.root;
    address_[slot] = geometry_.world + byte_offset(geometry_.root);
  }

  template <bool sorted>
  void step_node(const Arrays& arrays, std::size_t slot) {
    const Ref ref = current_[slot];
    const Node& node = record<Node>(slot);
    const std::size_t top = top_[slot];
    const Ref first_child = node.first_child | (ref & ~0u << ref_level_shift);
    pop(arrays, slot,
        top + push_hit_children<sorted>(node, arrays.space(slot, ref), limit_[slot], first_child, arrays.keys(slot) + top,
                                        arrays.firsts(slot) + top));
  }

  // Nothing marks the way back out: the refs waiting below carry their own level, whose space is still there.
  void enter_instance(const Arrays& arrays, std::size_t slot) {
    const Instance& instance = record<Instance>(slot);
    const Placement& placement = instance.placement;
    const Ref start = instance.start | ((current_[slot] >> ref_level_shift) + 1) << ref_level_shift;
    const Space& outer = arrays.space(slot, current_[slot]);
    Space& inner = arrays.space(slot, start);

    const auto exact = [](Float4 v) { return __builtin_convertvector(v, Double4); };
    const Float4 x = load4(&placement.inverse.x), y = load4(&placement.inverse.y), z = load4(&placement.inverse.z);
    const Float4 coarse = load4(&placement.coarse);
    const Float4 fine = __builtin_convertvector(widen_signed_bytes(placement.fine), Float4) *
                        ((Float4)((Int4)coarse & 0x7f800000) * 0x1p-31f);
    const Double4 o = outer.exact_origin - exact(coarse) - exact(fine);
    const Float4 d = outer.direction;
    const std::byte* object = geometry_.object(instance);
    go_to(slot, start, object);
    aim(inner, object, exact(x) * o[0] + exact(y) * o[1] + exact(z) * o[2], x * d[0] + y * d[1] + z * d[2]);
    inner.instance = &instance;
  }

  static Vec3d origin_of(const Space& space) { return {space.exact_origin[0], space.exact_origin[1], space.exact_origin[2]}; }
  static Vec3d direction_of(const Space& space) { return to_vec3(space.direction).as<double>(); }

  template <class Result>
  void step_triangles(const Arrays& arrays, std::size_t slot, Result* results) {
    const Space& space = arrays.space(slot, current_[slot]);
    for (unsigned left = pierced_[slot]; left; left &= left - 1) {
      const int triangle = std::countr_zero(left);
      offer(arrays, slot, cross_triangle(record<QuadLeaf>(slot), triangle, origin_of(space), direction_of(space), space.axes[2]),
            triangle, results[ray_[slot]]);
    }
    pop(arrays, slot, top_[slot]);
  }

  template <class Result>
  void step_sphere(const Arrays& arrays, std::size_t slot, Result* results) {
    const Space& space = arrays.space(slot, current_[slot]);
    offer(arrays, slot, cross_sphere(record<Sphere>(slot), origin_of(space), direction_of(space)), Hit::sphere,
          results[ray_[slot]]);
    pop(arrays, slot, top_[slot]);
  }

  bool in_range(std::size_t slot, const Crossing& crossing) const {
    const auto distance = static_cast<float>(crossing.distance);
    return (distance > 0) & (distance <= limit_[slot]) & (distance < infinity);
  }

  void offer(const Arrays& /*arrays*/, std::size_t slot, const Crossing& crossing, int /*triangle*/, std::uint8_t& blocked) {
    const bool hit = in_range(slot, crossing);
    blocked |= hit;
    top_[slot] = hit ? 1 : top_[slot];
  }

  void offer(const Arrays& arrays, std::size_t slot, const Crossing& crossing, int triangle, Hit& best) {
    if (!in_range(slot, crossing)) return;
    const auto distance = static_cast<float>(crossing.distance);
    const auto describe = [&](Hit& hit) {
      hit.leaf = address_[slot];
      hit.object = arrays.space(slot, current_[slot]).object;
      hit.at = crossing.at;
      hit.distance = distance;
      hit.leaf_triangle = static_cast<std::int16_t>(triangle);
      hit.depth = static_cast<std::int16_t>(current_[slot] >> ref_level_shift);
      for (int level = 1; level < geometry_.levels; ++level) {
        hit.path[level - 1] = arrays.space(slot, Ref{1} * level << ref_level_shift).instance;
      }
    };
    if (distance == limit_[slot] && best.leaf) [[unlikely]] {
      Hit rival;
      describe(rival);
      if (!precedes(rival, best)) return;
    }
    describe(best);
    limit_[slot] = distance;
    // Culling once for each hit spares every pop a test.
    const std::uint32_t farthest = (std::bit_cast<std::uint32_t>(distance) + box_tolerance) | key_child_bits;
    top_[slot] = keep_keys_up_to(farthest, arrays.keys(slot), arrays.firsts(slot), static_cast<int>(top_[slot]));
  }

  [[gnu::noinline]] bool precedes(const Hit& a, const Hit& b) const {
    const auto id = [&](const Hit& hit) {
      return std::tuple(hit.instance_id(geometry_), hit.shape().id, hit.mesh_triangle().index);
    };
    return id(a) < id(b);
  }

  GeometryView geometry_;
  std::size_t stack_stride_;
  std::vector<Space> spaces_;          ///< By level, then slot.
  std::vector<std::uint32_t> stacks_;  ///< Each slot's keys, then each slot's `Node::first_child` for those keys.

  alignas(line_bytes) Ref current_[slots]{};
  const std::byte* address_[slots]{};
  float limit_[slots]{};
  std::uint32_t top_[slots]{};
  int ray_[slots]{};
  unsigned pierced_[slots]{};
};

}  // namespace motu::inline MOTU_TARGET
