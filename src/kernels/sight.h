// What the CPU's rays find. A ray that meets a surface which it passes is launched again, to go on past that hit.
#pragma once
#include <ranges>

#include "kernels/hit_batches.h"
#include "kernels/see_through.h"
#include "kernels/volume.h"

namespace motu::inline MOTU_TARGET {

/// Its functions return false if `tracer.keep_going` ended them.
class Sight {
 public:
  /// For up to `paths` and `shadows` at a time.
  Sight(const SceneView& scene, int paths, int shadows, bool counts_steps)
      : tracer(scene.geometry),
        batches(scene, paths),
        scene_(scene),
        capacity_(paths),
        obstacles_(shadows),
        candidates_(paths),
        passing_(paths),
        veiled_(paths),
        immersed_(paths),
        beyond_(scene.has_cut_outs || scene.has_veils() || scene.has_volumes() ? paths : 0),
        media_(paths + lane_count),
        steps_(counts_steps ? shadows : 0),
        more_steps_(counts_steps ? paths : 0) {}

  Tracer tracer;
  HitBatches batches;

  /// Of each row of the last queue, if they are counted.
  std::span<std::uint32_t> steps() { return steps_; }

  /// Puts in `batches` the first surface that stops each path.
  /// `random(Int rows, int layer, const HitLanes&, Mask active)` gives the number that alpha must exceed.
  template <class Random>
  bool trace_paths(const PathQueue& paths, int count, const Random& random) {
    const QueuedRays rays = QueuedRays::of(paths);
    tracer.steps = steps_.data();
    if (!find_hits(tracer, rays, count, nullptr, nullptr, batches.hits())) return false;
    batches.find_shapes(count);
    return !scene_.has_cut_outs || pass_cut_outs(rays, std::views::iota(0, count), 0, random);
  }

  /// The same where only `rows`, which ascend, need tracing: `recall()` writes the others' hits and steps.
  template <class Random, class Recall>
  bool trace_paths(const PathQueue& paths, int count, std::span<const std::int32_t> rows, const Random& random,
                   const Recall& recall) {
    const QueuedRays rays = QueuedRays::of(paths);
    const int traced = static_cast<int>(rows.size());
    tracer.steps = steps_.data();
    if (!find_hits(tracer, rays, traced, rows.data(), nullptr, batches.hits())) return false;
    for (int i = traced - 1; i >= 0 && rows[i] != i; --i) {
      batches.hits()[rows[i]] = batches.hits()[i];
      if (!steps_.empty()) steps_[rows[i]] = steps_[i];
    }
    recall();
    batches.find_shapes(count);
    return !scene_.has_cut_outs || pass_cut_outs(rays, rows, 0, random);
  }

  /// Takes the paths in `rows` past their hits, to the next that stop them.
  template <class Random>
  bool trace_on(const PathQueue& paths, std::span<const std::int32_t> rows, const Random& random) {
    const QueuedRays rays = QueuedRays::of(paths);
    return rows.empty() ||
           (retrace(rays, rows, 0, true) && (!scene_.has_cut_outs || pass_cut_outs(rays, rows, 0, random)));
  }

  /// Scales each contribution by what gets through, and then says for which rows that is anything.
  bool trace_shadows(const ShadowQueue& shadows, int count) {
    const QueuedRays rays = QueuedRays::of(shadows, scene_);
    tracer.steps = steps_.data();
    if (!find_obstacles(tracer, rays, count, obstacles_.data())) return false;
    if (beyond_.empty()) return true;
    for (int first = 0; first < count; first += capacity_) {
      if (!see_through(shadows.from_row(first), first, std::min(capacity_, count - first))) return false;
      if (shadows.immersion.data) dim_to_the_end(shadows.from_row(first), first, std::min(capacity_, count - first));
    }
    return true;
  }
  bool gets_through(int row) const { return obstacles_[row] == Obstacle::none; }

 private:
  /// Gives `rows` their first hits, or with `again` their next. Their steps are counted from `first_row`.
  bool retrace(const QueuedRays& rays, std::span<const std::int32_t> rows, int first_row, bool again) {
    tracer.steps = more_steps_.data();
    if (!find_hits(tracer, rays, static_cast<int>(rows.size()), rows.data(), again ? batches.hits() : nullptr,
                   beyond_.data()))
      return false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      batches.hits()[rows[i]] = beyond_[i];
      batches.find_shape(rows[i]);
      if (!steps_.empty()) steps_[first_row + rows[i]] += more_steps_[i];
    }
    // One call is too short to ask by itself, and a stack of cut-outs makes many.
    return ++retraces_ % 256 != 0 || !tracer.keep_going || tracer.keep_going();
  }

  template <class RowRange, class Random>
  bool pass_cut_outs(const QueuedRays& rays, const RowRange& rows, int first_row, const Random& random) {
    const auto find_cut_outs = [&](const auto& among) {
      candidates_.clear();
      for (const int row : among) {
        if (batches.shape(row) && batches.shape(row)->alpha_texture >= 0) candidates_.push_back(row);
      }
    };
    int layer = 0;
    for (find_cut_outs(rows); candidates_.size() > 0; find_cut_outs(passing_.span()), ++layer) {
      passing_.clear();
      batches.for_each_chunk(candidates_.span(), {.coordinates = true, .cut_out = true}, [&](const HitChunk& chunk) {
        for (int pack = 0; pack < chunk.packs(); ++pack) {
          const Float u = random(chunk.rows_of(pack), layer, chunk.lanes[pack], chunk.active(pack));
          passing_.append(chunk.rows_of(pack), is_cut_out(scene_, chunk.lanes[pack], u, chunk.active(pack)));
        }
      });
      if (!retrace(rays, passing_.span(), first_row, true)) return false;
    }
    return true;
  }

  /// Follows, hit by hit, the shadow rays that met something which they may pass. `shadows` start at `first_row`.
  bool see_through(const ShadowQueue& shadows, int first_row, int count) {
    const QueuedRays rays = QueuedRays::of(shadows, scene_);
    Obstacle* obstacles = &obstacles_[first_row];
    veiled_.clear();
    for (int row = 0; row < count; ++row) {
      if (obstacles[row] != Obstacle::see_through) continue;
      veiled_.push_back(row);
      media_[row] = 0;
    }
    const auto random = [&](Int rows, int /*layer*/, const HitLanes& hit, Mask active) {
      return hash_of(shadows.direction.gather_from(rows, active), hit);
    };
    for (bool again = false; veiled_.size() > 0; again = true) {
      if (!retrace(rays, veiled_.span(), first_row, again)) return false;
      if (scene_.has_cut_outs && !pass_cut_outs(rays, veiled_.span(), first_row, random)) return false;
      passing_.clear();
      candidates_.clear();
      for (const int row : veiled_.span()) {
        const Shape* shape = batches.shape(row);
        obstacles[row] = shape ? Obstacle::opaque : Obstacle::none;
        if (!shape) continue;
        const Hit& hit = batches.hits()[row];
        if (!(hit.visibility(*shape) & ray_kind::shadow) ||
            (rays.not_cast_by && (rays.not_cast_by[row] & hit.lit_by(scene_.geometry, *shape)))) {
          pass(shadows, row);
        } else if (shape->hollow) {
          passing_.push_back(row);
        } else if (shape->see_through && scene_.has_tinted_shadows) {
          candidates_.push_back(row);
        }
      }
      batches.sort(candidates_.span());
      batches.for_each_shader([&](const ShaderRecord& shader, const HitChunk& chunk) {
        for (int pack = 0; pack < chunk.packs(); ++pack) tint(shadows, shader, chunk, pack);
      });
      if (shadows.immersion.data) change_media(shadows);
      std::swap(veiled_, passing_);
    }
    return true;
  }

  void dim(const ShadowQueue& shadows, Int rows, Float end, Mask active) const {
    const Columns<Color> light{shadows.contribution.data, shadows.contribution.stride};
    light.scatter_to(rows, dim_shadow(scene_.media, shadows, rows, end, active), active);
  }

  /// For the shadow rays that are `passing_` their hits.
  [[gnu::noinline]] void change_media(const ShadowQueue& shadows) {
    immersed_.clear();
    for (const int row : passing_.span())
      if (batches.shape(row)->parts_media()) immersed_.push_back(row);
    batches.for_each_chunk(immersed_.span(), HitNeeds::of_sides(scene_), [&](const HitChunk& chunk) {
      for (int pack = 0; pack < chunk.packs(); ++pack) {
        const Int rows = chunk.rows_of(pack);
        const HitLanes& hit = chunk.lanes[pack];
        const Immersion before = shadows.immersion.gather_from(rows, chunk.active(pack));
        const Mask active = chunk.active(pack) & (hit.place.distance >= before.start);
        dim(shadows, rows, hit.place.distance, active & (before.volume != 0u));
        const UInt beyond = volume_beyond(scene_, hit, shadows.direction.gather_from(rows, active), before.volume);
        shadows.immersion.scatter_to(rows, {beyond, hit.place.distance}, active);
      }
    });
  }

  [[gnu::noinline]] void dim_to_the_end(const ShadowQueue& shadows, int first_row, int count) {
    immersed_.clear();
    for (int row = 0; row < count; ++row)
      if (gets_through(first_row + row) && std::bit_cast<std::uint32_t>(shadows.immersion.data[row]) != 0)
        immersed_.push_back(row);
    immersed_.for_each_pack(
        [&](Int rows, Mask active) { dim(shadows, rows, shadows.distance.gather_from(rows, active), active); });
  }

  void tint(const ShadowQueue& shadows, const ShaderRecord& shader, const HitChunk& chunk, int pack) {
    const Int rows = chunk.rows_of(pack);
    const Mask active = chunk.active(pack);
    Media media{gather(media_.data(), rows, active)};
    const Color kept =
        shadow_passage(scene_, shader, chunk.lanes[pack], shadows.direction.gather_from(rows, active), media, active);
    float colors[3][lane_count];
    std::uint32_t words[lane_count];
    for (int channel = 0; channel < 3; ++channel) store(colors[channel], kept[channel]);
    store(words, media.word);
    for (int lane = 0; lane < count(active); ++lane) {
      const int row = chunk.rows[pack * lane_count + lane];
      if (!(colors[0][lane] + colors[1][lane] + colors[2][lane] > 0)) continue;
      for (int channel = 0; channel < 3; ++channel) shadows.contribution.column(channel)[row] *= colors[channel][lane];
      media_[row] = words[lane];
      pass(shadows, row);
    }
  }

  /// Lets a shadow ray go on past its hit, which is a veil if bounce rays stop there.
  void pass(const ShadowQueue& shadows, int row) {
    passing_.push_back(row);
    if (!shadows.veil_gain.data || !(batches.hits()[row].visibility(*batches.shape(row)) & ray_kind::bounce)) return;
    const float gain = std::exchange(shadows.veil_gain.data[row], 1.f);
    for (int channel = 0; channel < 3; ++channel) shadows.contribution.column(channel)[row] *= gain;
  }

  const SceneView& scene_;
  int capacity_;
  std::vector<Obstacle> obstacles_;
  Rows candidates_, passing_, veiled_, immersed_;
  std::vector<Hit> beyond_;
  std::vector<std::uint32_t> media_, steps_, more_steps_;
  unsigned retraces_ = 0;
};

}  // namespace motu::inline MOTU_TARGET
