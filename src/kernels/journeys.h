// The CPU's way through media: each ray goes from one hollow boundary to the next, until it scatters or arrives.
#pragma once
#include "kernels/sight.h"
#include "kernels/walk.h"

namespace motu::inline MOTU_TARGET {

/// For one queue of paths at a time, in a scene that `has_volumes`.
class Journeys {
 public:
  /// Where the paths are after `follow`. Those in none of these were absorbed, or have been pushed on.
  Rows arrived;    ///< At their hits, or out of the scene.
  Rows scattered;  ///< In a medium.
  Rows emerged;    ///< From under a surface, at their hits.

  Journeys(const Job& job, int capacity)
      : arrived(capacity),
        scattered(capacity),
        emerged(capacity),
        job_(job),
        going_(capacity),
        flying_(capacity),
        reached_(capacity),
        crossing_(capacity),
        surfacing_(capacity),
        numbers_(std::size_t{4} * (capacity + lane_count)) {
    Columns<Float>* columns[] = {&start_, &end_, &collision_, &reach_};
    for (int i = 0; i < 4; ++i) *columns[i] = {&numbers_[std::size_t{1} * i * (capacity + lane_count)], 0};
  }

  /// Returns the queue to trace, in which rays end where they will scatter; but not those from `first_whole` on.
  PathQueue plan(const PathQueue& paths, int count, int first_whole) {
    for (int first = 0; first < count; first += lane_count) {
      const Int rows = lane_index() + first;
      const Mask active = first_lanes(count - first);
      const FlightPlan plan = plan_flight(job_.scene, paths, rows, 0, 0.f, active);
      const Float far = paths.reach.gather_or(float{infinity}, rows, active);
      store(start_.data + first, Float(0.f));
      store(collision_.data + first, plan.collision);
      store(reach_.data + first, select(rows < first_whole, min(far, plan.reach), far));
    }
    return shortened(paths);
  }

  /// Call it once those rays are traced. `random` is as for `Sight::trace_paths`, and `out` as in walk.h.
  template <class Random, class Out>
  bool follow(const PathQueue& paths, int count, Sight& sight, const Random& random, Out& out) {
    for (Rows* rows : {&arrived, &scattered, &emerged, &going_, &surfacing_}) rows->clear();
    for (int row = 0; row < count; ++row) going_.push_back(row);
    for (int stretch = 0; going_.size() > 0; ++stretch) {
      find_ends(paths, sight.batches);
      flying_.for_each_pack([&](Int rows, Mask active) { fly_pack(paths, rows, stretch, active, out); });
      sort_reached(paths, sight.batches);
      cross_boundaries(paths, stretch + 1, sight.batches);
      const auto later_random = [&](Int rows, int layer, const HitLanes& hit, Mask active) {
        return random(rows, layer + 8 * (stretch + 1), hit, active);
      };
      if (!sight.trace_on(shortened(paths), going_.span(), later_random)) return false;
    }
    sight.batches.for_each_chunk(surfacing_.span(), HitNeeds::of_sides(job_.scene), [&](const HitChunk& chunk) {
      for (int pack = 0; pack < chunk.packs(); ++pack) {
        const Int rows = chunk.rows_of(pack);
        emerged.append(rows, meet_surface(job_.scene, paths, rows, chunk.lanes[pack], chunk.active(pack), out));
      }
    });
    return true;
  }

  /// In place of those two, for rays that media do not stop.
  template <class Random>
  bool pass_hollows(const PathQueue& paths, int count, Sight& sight, const Random& random) {
    do {
      going_.clear();
      for (int row = 0; row < count; ++row)
        if (const Shape* shape = sight.batches.shape(row); shape && shape->hollow) going_.push_back(row);
      if (!sight.trace_on(paths, going_.span(), random)) return false;
    } while (going_.size() > 0);
    return true;
  }

  /// Of `scattered` rows: how far along their rays.
  Float distance(Int rows, Mask active) const { return collision_.gather_from(rows, active); }

 private:
  PathQueue shortened(PathQueue paths) const {
    paths.reach = reach_;
    return paths;
  }

  template <class Pack>
  static std::uint32_t word_at(const Columns<Pack>& columns, std::size_t offset, int row) {
    return std::bit_cast<std::uint32_t>(columns.column(static_cast<int>(offset / sizeof(Float)))[row]);
  }

  /// Moves `going_` to `flying_`, or to `reached_` in empty space. A walk that has met another thing keeps going.
  void find_ends(const PathQueue& paths, HitBatches& batches) {
    std::swap(going_, crossing_);
    for (Rows* rows : {&going_, &flying_, &reached_}) rows->clear();
    for (const int row : crossing_.span()) {
      const Shape* shape = batches.shape(row);
      const std::uint32_t volume = word_at(paths.volume, 0, row);
      end_.data[row] = shape ? batches.hits()[row].distance : paths.reach.data ? paths.reach.data[row] : infinity;
      const bool is_foreign = volume == walking && shape &&
                              shape->id != word_at(paths.walk, offsetof(Walk, shape), row) &&
                              std::cmp_not_equal(shape->material, word_at(paths.walk, offsetof(Walk, material), row));
      (is_foreign ? going_ : volume ? flying_ : reached_).push_back(row);
    }
  }

  template <class Out>
  void fly_pack(const PathQueue& paths, Int rows, int stretch, Mask active, Out& out) {
    PathState state = paths.state.gather_from(rows, active);
    const UInt volume = paths.volume.gather_from(rows, active);
    const Passage passage = fly(job_, paths, rows, state, volume, stretch, start_.gather_from(rows, active),
                                end_.gather_from(rows, active), collision_.gather_from(rows, active), active);
    if (const Mask glows = active & (max_component(passage.emitted) > 0.f); any(glows))
      out.add(Contribution{passage.emitted, state.sample}, glows);
    state.throughput = passage.throughput;
    active = active & (max_component(passage.throughput) > 0.f);
    const Mask turns = active & passage.scatters & (volume == std::uint32_t{walking});
    if (any(turns)) turn_walk(paths, rows, state, passage.distance, turns, out);
    active = active & !turns;
    static_assert(offsetof(PathState, throughput) == 0);
    Columns<Color>{paths.state.data, paths.state.stride}.scatter_to(rows, passage.throughput, active);
    collision_.scatter_to(rows, passage.distance, active & passage.scatters);
    scattered.append(rows, active & passage.scatters);
    reached_.append(rows, active & !passage.scatters);
  }

  void sort_reached(const PathQueue& paths, const HitBatches& batches) {
    crossing_.clear();
    for (const int row : reached_.span()) {
      const Shape* shape = batches.shape(row);
      if (word_at(paths.volume, 0, row) != walking) {
        (shape && shape->hollow ? crossing_ : arrived).push_back(row);
      } else if (shape) {
        surfacing_.push_back(row);
      }
    }
  }

  void cross_boundaries(const PathQueue& paths, int stretch, HitBatches& batches) {
    batches.for_each_chunk(crossing_.span(), HitNeeds::of_sides(job_.scene), [&](const HitChunk& chunk) {
      for (int pack = 0; pack < chunk.packs(); ++pack) {
        const Int rows = chunk.rows_of(pack);
        const Mask active = chunk.active(pack);
        const HitLanes& hit = chunk.lanes[pack];
        const UInt volume = volume_beyond(job_.scene, hit, paths.direction.gather_from(rows, active),
                                          paths.volume.gather_from(rows, active));
        paths.volume.scatter_to(rows, volume, active);
        const FlightPlan plan = plan_flight(job_.scene, paths, rows, stretch, hit.place.distance, active);
        start_.scatter_to(rows, hit.place.distance, active);
        collision_.scatter_to(rows, plan.collision, active);
        reach_.scatter_to(rows, min(paths.reach.gather_or(float{infinity}, rows, active), plan.reach), active);
        going_.append(rows, active);
      }
    });
  }

  const Job& job_;
  Rows going_, flying_, reached_, crossing_, surfacing_;
  std::vector<float> numbers_;
  /// By row, along the ray: the stretch at hand, where the path scatters, and how far it is traced.
  Columns<Float> start_{}, end_{}, collision_{}, reach_{};
};

}  // namespace motu::inline MOTU_TARGET
