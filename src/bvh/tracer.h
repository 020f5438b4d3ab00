// The CPU's traversal. Many rays are in flight; each pass moves every one a step on and prefetches what it needs
// next, so that cache misses overlap and hardly a branch depends on what a ray hit.
// Compile with -ffp-contract=off: the triangle test is watertight only if its products are rounded.
#pragma once
#include <functional>
#include <utility>
#include <vector>

#include "bvh/curve_step.h"
#include "bvh/intersect.h"
#include "bvh/ray_spaces.h"
#include "packed/hit.h"

namespace motu::inline MOTU_TARGET {

struct TracedRay {
  Double4 origin;
  Float4 direction;
  float limit;                 ///< Hits lie beyond 0 and up to here. Not negative or NaN.
  float time;                  ///< From 0 to 1.
  std::uint8_t kind;           ///< Bits of `ray_kind`.
  bool is_wide = false;        ///< It may see stand-ins.
  const Hit* after = nullptr;  ///< A hit of this same ray, to go on past.
};

/// What a ray that wants any hit found first.
enum class Obstacle : std::uint8_t { none, opaque, see_through };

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

  /// If set, it is asked every millisecond or two of one call. False ends the call, which then returns false.
  /// Nested instances can pile more surfaces on one ray than could ever be visited.
  std::function<bool()> keep_going;
  /// If set, entry i gets the steps that ray i takes.
  std::uint32_t* steps = nullptr;
  /// A bit beside those of `ray_kind`. `find_any` takes ray i past the shapes whose channels meet `not_cast_by[i]`.
  static constexpr std::uint8_t linked_shadow = ray_kind::all + 1;
  const std::uint32_t* not_cast_by = nullptr;
  /// If positive, wide rays see each stand-in that is this many times its error away from their ends.
  float lod_bias = 0;

  /// `ray_at(i)` gives each `TracedRay` below `count`. Equal distances go to the lowest instance, shape and primitive.
  template <class RayAt>
  bool find_closest(int count, const RayAt& ray_at, Hit* hits) {
    return trace(count, ray_at, hits);
  }

  template <class RayAt>
  bool find_any(int count, const RayAt& ray_at, Obstacle* obstacles) {
    return trace(count, ray_at, obstacles);
  }

 private:
  static constexpr std::size_t slots = 64;
  using SlotSet = std::uint64_t;
  using Form = Hit::Form;
  /// Orders hits at equal distances: the instance and the shape, then the primitive.
  using Rank = std::pair<std::pair<std::uint64_t, std::uint32_t>, std::uint32_t>;
  /// The two crossings of a ray along an edge are within this ratio.
  static constexpr float seam_slack = 1 + 0x1p-10f;

  /// At the bottom of every stack: a tagged record with no address.
  static constexpr Place finished = static_cast<Place>(Kind::tagged);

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

  /// A leaf that deforms, as it is at a ray's time.
  struct alignas(line_bytes) PosedLeaf {
    QuadLeaf header;
    std::uint32_t corners_and_coordinates[QuadLeaf::max_quads / 2 + 3 * QuadLeaf::max_vertices];
  };

  /// The slots that stand at tagged records.
  struct TaggedSlots {
    SlotSet quadrics = 0, curves = 0, nodes = 0, instances = 0, segments = 0;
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
    curve_step_.reset();
    int next_ray = 0;
    SlotSet busy = ~SlotSet{0};
    for (std::uint32_t pass = 1; busy; ++pass) {
      if (pass % 0x800 == 0 && keep_going && !keep_going()) return false;
      const SlotSet odd = bytes_with_bit(kinds_, 0), high = bytes_with_bit(kinds_, 1);
      const SlotSet leaves = odd & ~high, instances = high & ~odd;
      for_each_slot(leaves, [&](std::size_t slot) {
        prefetch_two_lines(&record<std::byte, Kind::quads>(slot) + 2 * line_bytes);
      });
      const SlotSet others = odd & high & busy;
      const SlotSet at_tags = filter_slots(geometry_.has_tags ? others : 0,
                                           [&](std::size_t slot) { return slots_[slot].current != finished; });
      const SlotSet launched = filter_slots(others ^ at_tags, [&](std::size_t slot) {
        if (steps && pass > 1) steps[ray_of_[slot]] += pass;
        if (next_ray == count) {
          busy ^= SlotSet{1} << slot;
          return false;
        }
        if (steps) steps[next_ray] = -pass;
        launch(slot, ray_at(next_ray), results[next_ray]);
        ray_of_[slot] = next_ray++;
        return true;
      });
      for_each_slot(instances, [&](std::size_t slot) {
        const Instance& instance = record<Instance, Kind::instance>(slot);
        enter(slot, instance, ray_inside(instance, space_of(slot)));
      });
      SlotSet nodes = ~odd & ~high;
      if (lod_bias > 0) nodes ^= take_stand_ins<closest, Node>(nodes);
      const SlotSet forked = filter_slots(nodes | launched, [&](std::size_t slot) {
        return step_node<closest>(slot, record<Node, Kind::node>(slot), Still{});
      });
      // By now the first lines of these have arrived, and say what else to fetch while the next loops run.
      const TaggedSlots tagged = at_tags ? read_tags(at_tags) : TaggedSlots{};
      const SlotSet deforming = geometry_.deforms ? find_deforming(leaves) : 0;
      for_each_slot(forked, [&](std::size_t slot) { take_children<closest>(slot); });
      step_leaves(leaves & ~deforming, results, [&](std::size_t slot) -> auto& { return quads_at(slot); });
      if (at_tags) step_tagged(tagged, results);
      if (deforming) step_deforming(deforming, results);
    }
    return true;
  }

  template <class Record, Kind kind = Kind::tagged>
  const Record& record(std::size_t slot) const {
    return *reinterpret_cast<const Record*>((slots_[slot].current << 4) - (static_cast<Place>(kind) << 4));
  }
  const QuadLeaf& quads_at(std::size_t slot) const { return record<QuadLeaf, Kind::quads>(slot); }
  static Place place_of(const std::byte* object, Ref ref) { return (reinterpret_cast<Place>(object) >> 4) + ref; }
  std::size_t level_of(std::size_t slot) const { return slots_[slot].current >> place_level_shift; }
  Space& space_of(std::size_t slot) { return spaces_[level_of(slot)][slot]; }
  Place* stack_of(std::size_t slot) { return &stacks_[slot * stack_stride_]; }
  std::uint64_t* keys_beside(Place* places) const { return places + slots * stack_stride_; }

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

  template <class Result>
  void launch(std::size_t slot, const TracedRay& ray, Result& result) {
    const Double4 anchor{geometry_.anchor.x, geometry_.anchor.y, geometry_.anchor.z, 0};
    aim(spaces_[0][slot], ray.origin - anchor, ray.direction);
    slots_[slot].current = place_of(geometry_.world, geometry_.root);
    slots_[slot].top = stack_of(slot) + 1;
    slots_[slot].limit = std::min(ray.limit, std::numeric_limits<float>::max());
    times_[slot] = ray.time;
    ray_kinds_[slot] = ray.kind;
    are_wide_[slot] = ray.is_wide;
    if constexpr (std::is_same_v<Result, Hit>) {
      starts_[slot] = ray.after ? ray.after->distance : 0;
      passed_[slot] = ray.after;
      result.leaf = nullptr;
    } else {
      result = Obstacle::none;
    }
  }

  /// Moves on as if at most one child was hit, and returns whether more were: only those need sorting.
  template <bool closest, class Motion>
  bool step_node(std::size_t slot, const Node& node, Motion motion) {
    Slot& s = slots_[slot];
    s.first_child = s.current + static_cast<Place>(node.first_child);
    const Reach reach{closest ? starts_[slot] : 0.f, s.limit};
    const unsigned hit = s.hit = test_children<closest>(node, motion, space_of(slot), reach, s.children);
    Place* top = s.top;
    // Push and pop, to avoid a branch. With no hit, nonsense is written above the top, and the entry below is read.
    *top = s.first_child + (s.children.of[std::countr_zero(hit | 1u << node_width)] & key_child_bits);
    top -= hit == 0;
    s.top = top;
    go_to(slot, *top);
    return (hit & (hit - 1)) != 0;
  }

  /// Returns the slots that have left their nodes for stand-ins.
  template <bool closest, class Record>
  [[gnu::noinline, gnu::flatten]] SlotSet take_stand_ins(SlotSet nodes) {
    const auto node_at = [&](std::size_t slot) -> const Node& {
      if constexpr (std::is_same_v<Record, Node>)
        return record<Node, Kind::node>(slot);
      else
        return record<MovingNode>(slot).node;
    };
    const SlotSet offered = filter_slots(nodes & bytes_with_bit(are_wide_, 0),
                                         [&](std::size_t slot) { return node_at(slot).stand_in != 0; });
    const SlotSet distant = filter_slots(offered, [&](std::size_t slot) -> bool {
      const Node& node = node_at(slot);
      const Space& space = space_of(slot);
      const Float4 step = grid_step(node), lower = only_xyz(load4(node.origin)), upper = lower + 255.f * step;
      const auto gap_to = [&](Float4 point) { return max3(max4(lower - point, point - upper)); };
      const float clearance = lod_bias * stand_in_steps(node.stand_in) * max3(step);
      // What is close to a lamp casts a large shadow.
      constexpr float endless = 1e18f;
      return (gap_to(space.origin) > clearance) &
             (closest || gap_to(space.origin + space.direction * std::min(slots_[slot].limit, endless)) > clearance);
    });
    const auto* table =
        reinterpret_cast<const StandInSlot*>(geometry_.block + geometry_.stand_ins.slots_line * line_bytes);
    return filter_slots(distant, [&](std::size_t slot) {
      const auto line = (reinterpret_cast<const std::byte*>(&node_at(slot)) - geometry_.block) / line_bytes;
      const StandInSlot& found = geometry_.stand_ins.find(table, static_cast<std::uint32_t>(line));
      if (found.node == 0) return false;  // An edit has copied the node.
      if (closest && found.is_for_shadows) return false;
      go_to(slot, place_of(geometry_.block + found.root * line_bytes, 0) | level_of(slot) << place_level_shift);
      return true;
    });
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
  void enter(std::size_t slot, const Instance& instance, const SpaceRay& ray) {
    if (!(instance.placement.visibility & ray_kinds_[slot])) [[unlikely]]
      return pop(slot);
    if (geometry_.edits.hidden_indices.may_have(instance.index) && is_hidden(slot, instance)) [[unlikely]]
      return pop(slot);
    const std::size_t level = level_of(slot) + 1;
    Space& inner = spaces_[level][slot];
    const std::byte* object = geometry_.object(instance);
    go_to(slot, place_of(object, instance.start) | level << place_level_shift);
    inner.object = object;
    inner.instance = &instance;
    aim(inner, ray.origin, ray.direction);
  }

  [[gnu::noinline]] bool is_hidden(std::size_t slot, const Instance& instance) const {
    if (instance.placement.edited || instance.index == Instance::local_frame) return false;
    Hit way;
    way.depth = static_cast<std::int16_t>(level_of(slot) + 1);
    for (int level = 1; level < way.depth; ++level) way.path[level - 1] = spaces_[level][slot].instance;
    way.path[way.depth - 1] = &instance;
    return geometry_.edits.hides(way.instance_id(geometry_));
  }

  TaggedSlots read_tags(SlotSet set) {
    for_each_slot(set, [&](std::size_t slot) { tags_[slot] = 1 << static_cast<int>(record<RecordTag>(slot)); });
    const auto with = [&](RecordTag tag) { return bytes_with_bit(tags_, static_cast<int>(tag)) & set; };
    const TaggedSlots tagged{with(RecordTag::quadric), with(RecordTag::curves), with(RecordTag::moving_node),
                             with(RecordTag::moving_instance), with(RecordTag::segments)};
    for_each_slot(tagged.nodes,
                  [&](std::size_t slot) { __builtin_prefetch(&record<std::byte>(slot) + 2 * line_bytes); });
    for_each_slot(tagged.curves, [&](std::size_t slot) { CurveStep::prefetch(record<CurveLeaf>(slot)); });
    return tagged;
  }

  template <class Result>
  [[gnu::noinline, gnu::flatten]] void step_tagged(const TaggedSlots& tagged, Result* results) {
    for_each_slot(tagged.segments, [&](std::size_t slot) {
      const Segments& segments = record<Segments>(slot);
      const Ref further =
          make_ref(SegmentTime(times_[slot], segments.count).index * (sizeof(MovingInstance) / line_bytes), Kind::node);
      go_to(slot, place_of(space_of(slot).object, segments.first + further) | level_of(slot) << place_level_shift);
    });
    for_each_slot(tagged.instances, [&](std::size_t slot) {
      const MovingInstance& moving = record<MovingInstance>(slot);
      enter(slot, moving.instance, ray_inside(moving, space_of(slot), times_[slot]));
    });
    for_each_slot(tagged.quadrics, [&](std::size_t slot) {
      const Space& space = space_of(slot);
      const Vec3d origin{space.exact_origin[0], space.exact_origin[1], space.exact_origin[2]};
      for (const Crossing& crossing :
           cross_quadric(record<Quadric>(slot), origin, to_vec3(space.direction).as<double>())) {
        offer(slot, {&record<std::byte>(slot), Form::quadric, 0, record<Quadric>(slot).filtered}, crossing, results);
      }
    });
    SlotSet done = tagged.quadrics;
    if (tagged.curves) {
      const auto visit_of = [&](std::size_t slot) {
        return CurveStep::Visit{record<CurveLeaf>(slot), space_of(slot), times_[slot], slots_[slot].limit};
      };
      done |= curve_step_.step(tagged.curves, visit_of, [&](std::size_t slot, int element, const Crossing& crossing) {
        offer(slot, {&record<std::byte>(slot), Form::curve, element, record<CurveLeaf>(slot).filtered}, crossing,
              results);
      });
    }
    for_each_slot(done, [&](std::size_t slot) { pop(slot); });
    // How long a ray waits for others is not its own cost.
    if (steps) for_each_slot(tagged.curves & ~done, [&](std::size_t slot) { --steps[ray_of_[slot]]; });
    constexpr bool closest = std::is_same_v<Result, Hit>;
    const SlotSet replaced = lod_bias > 0 ? take_stand_ins<closest, MovingNode>(tagged.nodes) : 0;
    const SlotSet forked = filter_slots(tagged.nodes ^ replaced, [&](std::size_t slot) {
      const MovingNode& moving = record<MovingNode>(slot);
      return step_node<closest>(slot, moving.node, Moved{moving, times_[slot] - 0.5f});
    });
    for_each_slot(forked, [&](std::size_t slot) { take_children<closest>(slot); });
  }

  /// Also starts to fetch their keys.
  SlotSet find_deforming(SlotSet leaves) {
    const SlotSet deforming = filter_slots(leaves, [&](std::size_t slot) { return quads_at(slot).deforms != 0; });
    for_each_slot(deforming, [&](std::size_t slot) {
      // The second key, which is all that most have.
      const QuadLeaf& leaf = quads_at(slot);
      const float* key = leaf.key_coordinates(space_of(slot).object, 1);
      for (int third = 0; third <= 3; ++third) __builtin_prefetch(key + third * leaf.vertex_count);
    });
    return deforming;
  }

  template <class Result>
  [[gnu::noinline, gnu::flatten]] void step_deforming(SlotSet leaves, Result* results) {
    for_each_slot(leaves, [&](std::size_t slot) {
      const QuadLeaf& leaf = quads_at(slot);
      std::memcpy(&posed_[slot], &leaf, sizeof leaf + QuadLeaf::max_quads * sizeof *leaf.corners());
      auto* coordinates = const_cast<float*>(posed_[slot].header.coordinates(0));
      const SegmentTime time(times_[slot], leaf.key_count() - 1);
      const float* from = leaf.key_coordinates(space_of(slot).object, time.index);
      const float* to = leaf.key_coordinates(space_of(slot).object, time.index + 1);
      for (int i = 0; i < 3 * QuadLeaf::max_vertices; i += lane_count) {
        store(coordinates + i, between_keys(load(from + i), load(to + i), time));
      }
    });
    step_leaves(leaves, results, [&](std::size_t slot) -> const QuadLeaf& { return posed_[slot].header; });
  }

  template <class Result, class LeafOf>
  void step_leaves(SlotSet leaves, Result* results, const LeafOf& leaf_of) {
    SlotSet pierced = filter_slots(leaves, [&](std::size_t slot) {
      slots_[slot].hit = pierced_triangles(leaf_of(slot), space_of(slot));
      return slots_[slot].hit != 0;
    });
    while (pierced) {
      const SlotSet near =
          filter_slots(pierced, [&](std::size_t slot) { return measure_triangle(slot, leaf_of(slot)); });
      const SlotSet ended = filter_slots(near, [&](std::size_t slot) {
        const Primitive triangle{&record<std::byte, Kind::quads>(slot), Form::triangle,
                                 std::countr_zero(slots_[slot].hit), quads_at(slot).filtered != 0};
        return accept(slot, triangle, results[ray_of_[slot]]);
      });
      pierced = filter_slots(pierced ^ ended, [&](std::size_t slot) {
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
  bool measure_triangle(std::size_t slot, const QuadLeaf& leaf) {
    const Space& space = space_of(slot);
    const int x = space.axes[0], y = space.axes[1], z = space.axes[2];
    const auto* origin = reinterpret_cast<const double*>(&space.exact_origin);
    const ShearedRay ray{{x, y, z},
                         {origin[x], origin[y], origin[z]},
                         space.shear[0],
                         space.shear[1],
                         reinterpret_cast<const float*>(&space.reciprocal)[z]};
    const Crossing crossing = cross_triangle(leaf, std::countr_zero(slots_[slot].hit), ray);
    slots_[slot].crossing = crossing;
    return in_range(slot, crossing.distance);
  }

  struct Primitive {
    const std::byte* leaf;
    Form form;
    int element;
    bool filtered;  ///< Its shape may not stop every ray.
  };

  template <class Result>
  void offer(std::size_t slot, const Primitive& primitive, const Crossing& crossing, Result* results) {
    if (!in_range(slot, crossing.distance)) return;
    slots_[slot].crossing = crossing;
    accept(slot, primitive, results[ray_of_[slot]]);
  }

  void describe(std::size_t slot, const Primitive& primitive, Hit& hit) {
    hit.leaf = primitive.leaf;
    hit.object = space_of(slot).object;
    hit.at = slots_[slot].crossing.at;
    hit.distance = static_cast<float>(slots_[slot].crossing.distance);
    hit.form = primitive.form;
    hit.element = static_cast<std::uint8_t>(primitive.element);
    hit.depth = static_cast<std::int16_t>(level_of(slot));
    for (int level = 1; level < geometry_.levels; ++level) hit.path[level - 1] = spaces_[level][slot].instance;
    if (geometry_.moves) hit.time = times_[slot];
  }

  [[gnu::noinline]] Obstacle obstacle_at(std::size_t slot, Primitive primitive) {
    Hit hit;
    describe(slot, primitive, hit);
    const Shape shape = hit.shape(geometry_);
    const std::uint8_t seen_by = hit.visibility(shape);
    if (!(seen_by & ray_kinds_[slot])) return Obstacle::none;
    if ((ray_kinds_[slot] & linked_shadow) && (hit.lit_by(geometry_, shape) & not_cast_by[ray_of_[slot]]))
      return Obstacle::none;
    return shape.see_through || !(seen_by & ray_kind::shadow) ? Obstacle::see_through : Obstacle::opaque;
  }

  [[gnu::noinline]] Rank rank_of(const Hit& hit) const {
    return {{hit.instance_id(geometry_), hit.shape(geometry_).id}, hit.primitive()};
  }

  bool is_filtered(std::size_t slot, const Primitive& primitive) {
    const BitFilter& objects = geometry_.edits.filtered_objects;
    return primitive.filtered |
           (objects.words && objects.may_have(reinterpret_cast<const ObjectHeader*>(space_of(slot).object)->id));
  }

  // Every hit passes through one of these two, with its crossing in the slot. They return whether the ray has ended.
  bool accept(std::size_t slot, const Primitive& primitive, Obstacle& obstacle) {
    Obstacle found = Obstacle::opaque;
    if (is_filtered(slot, primitive) | (ray_kinds_[slot] != ray_kind::shadow)) [[unlikely]]
      found = obstacle_at(slot, primitive);
    if (found == Obstacle::none) return false;
    obstacle = found;
    slots_[slot].top = stack_of(slot) + 1;
    return true;
  }

  bool accept(std::size_t slot, const Primitive& primitive, Hit& best) {
    Slot& s = slots_[slot];
    const auto distance = static_cast<float>(s.crossing.distance);
    if (is_filtered(slot, primitive) | (distance <= starts_[slot] * seam_slack) | (distance == s.limit)) [[unlikely]] {
      if (!is_better(slot, primitive, best)) return false;
    }
    describe(slot, primitive, best);
    s.limit = distance;
    cull_stack(slot, (std::bit_cast<std::uint32_t>(distance) + box_tolerance) | key_child_bits);
    return false;
  }

  static bool is_on_edge(const Hit& hit) {
    return hit.form == Form::triangle && !(std::min({hit.at.x, hit.at.y, hit.at.z}) > 1e-9);
  }

  /// Whether the ray sees the crossing, after the hit that it goes on from and before the best so far.
  [[gnu::noinline]] bool is_better(std::size_t slot, Primitive primitive, const Hit& best) {
    Hit hit;
    describe(slot, primitive, hit);
    if (hit.distance < starts_[slot] || !(hit.shape(geometry_).visibility & ray_kinds_[slot])) return false;
    if (const Hit* passed = passed_[slot]; passed && hit.distance <= passed->distance * seam_slack) {
      const Rank own = rank_of(hit), other = rank_of(*passed);
      if (hit.distance == passed->distance && own <= other) return false;
      // To be watertight, both triangles take a ray that goes along their edge. It has still met only one surface.
      if (own.first == other.first && (is_on_edge(hit) || is_on_edge(*passed))) return false;
    }
    return !best.leaf || hit.distance < best.distance || rank_of(hit) < rank_of(best);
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

  Slot slots_[slots]{};
  Space spaces_[max_levels][slots]{};
  alignas(line_bytes) std::uint8_t kinds_[slots]{};  ///< The low byte of each slot's current place.
  alignas(line_bytes) std::uint8_t tags_[slots]{};   ///< A bit for the `RecordTag` there.
  alignas(line_bytes) std::uint8_t are_wide_[slots]{};
  std::uint8_t ray_kinds_[slots]{};
  int ray_of_[slots]{};
  float times_[slots]{}, starts_[slots]{};
  const Hit* passed_[slots]{};
  PosedLeaf posed_[slots]{};
  CurveStep curve_step_;

  GeometryView geometry_;
  std::size_t stack_stride_;
  std::vector<std::uint64_t> stacks_;  ///< Each slot's waiting places, then each slot's keys for them.
};

}  // namespace motu::inline MOTU_TARGET
