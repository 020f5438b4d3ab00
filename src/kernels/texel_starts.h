// How the CPU starts a bake's paths, and finds out which of them start within other geometry.
#pragma once
#include "kernels/sample_ring.h"
#include "kernels/sight.h"
#include "kernels/texel_map.h"
#include "kernels/texels.h"

namespace motu::inline MOTU_TARGET {

/// It borrows the wavefront's `Sight` and a spare queue. Its functions return false if `keep_going` ended them.
class TexelStarts {
 public:
  TexelStarts(const Job& job, Sight& sight, int capacity)
      : job_(job),
        sight_(sight),
        capacity_(capacity),
        finder_(job.texels->make_finder()),
        starts_(capacity),
        widths_(capacity + lane_count),
        seeds_(capacity + lane_count),
        indices_(capacity + lane_count),
        samples_(capacity),
        enclosed_(capacity),
        stopped_(capacity) {}

  /// Of the path in that row.
  const Hit& start(int row) const { return starts_[row]; }

  /// Gives all of `paths` their samples, and appends those on a surface to the `count` in `queue`.
  bool add(const SampleRing::Unstarted& paths, SampleRing& samples, const PathQueue& queue, int& count,
           const PathQueue& spare, WorkDone& done) {
    const Batch& batch = paths.batch;
    if (batch.pixels != texels_) {
      texels_ = {};
      is_empty_ = !finder_->turn_to(batch.pixels);
      if (!is_empty_ && !survey(batch.pixels, spare, done)) return false;
      texels_ = batch.pixels;
    }
    std::fill_n(&samples[paths.first_sample], paths.count, Sample{{0, 0, 0}, 1, 0});
    if (is_empty_) return true;

    const int first_row = count;
    int doubtful = 0;
    for (int first = 0; first < paths.count; first += lane_count) {
      const Int index = lane_index() + (paths.first + first);
      const Sampler sampler = pixel_sample(batch, index, job_.seed).sampler;
      const Vec2 in_texel = sampler.get2(std::uint32_t{dimension::pixel});
      float u[lane_count], v[lane_count], widths[lane_count]{};
      std::int32_t texels[lane_count];
      std::uint32_t seeds[lane_count], indices[lane_count];
      store(u, in_texel.x);
      store(v, in_texel.y);
      store(texels, divide(index, batch.sample_count));
      store(seeds, sampler.seed);
      store(indices, sampler.index);
      int row = count;
      for (int lane = 0; lane < std::min(int{lane_count}, paths.count - first); ++lane) {
        const Burial burial = burials_[texels[lane]];
        if (burial == Burial::unknown) continue;
        const int sample = paths.first_sample + first + lane;
        widths[lane] = finder_->find(texels[lane], {u[lane], v[lane]}, starts_[row]);
        samples[sample].alpha = 1;
        if (burial == Burial::wholly) samples[sample].weight = -1;
        if (burial == Burial::partly) {
          sight_.batches.hits()[doubtful] = starts_[row];
          note_point(doubtful++, widths[lane], seeds[lane], indices[lane], sample);
        }
        ++row;
      }
      const Float width = load(widths);
      queue.append_at(count, texel_path(job_, sampler, lane_index() + (paths.first_sample + first), width),
                      width > 0.f);
      count = row;
    }
    if (!find_enclosed(doubtful, spare, done)) return false;
    for (const int point : enclosed_.span()) samples[samples_[point]].weight = -1;
    return job_.scene.media.count == 0 || find_media(queue, first_row, count - first_row, spare, done);
  }

 private:
  void note_point(int point, float width, std::uint32_t seed, std::uint32_t index, int sample) {
    widths_[point] = width;
    seeds_[point] = seed;
    indices_[point] = index;
    samples_[point] = sample;
  }

  /// Sets `burials_`, which stay unknown off the surfaces. A few points of each texel spare most samples the question.
  bool survey(const PixelBox& box, const PathQueue& spare, WorkDone& done) {
    static constexpr Vec2f places[] = {{0.5f, 0.5f}, {0.02f, 0.02f}, {0.98f, 0.02f}, {0.02f, 0.98f}, {0.98f, 0.98f}};
    constexpr int each = std::size(places);
    const int count = box.width() * box.height();
    const auto x_of = [&](int texel) { return box.x0 + texel % box.width(); };
    const auto y_of = [&](int texel) { return box.y0 + texel / box.width(); };
    burials_.resize(count);
    for (int texel = 0; texel < count;) {
      int points = 0;
      for (; texel < count && points + each <= capacity_; ++texel) {
        burials_[texel] = job_.texels->burial(x_of(texel), y_of(texel));
        if (burials_[texel] != Burial::unknown || !finder_->is_covered(texel)) continue;
        for (std::uint32_t i = 0; i < each; ++i, ++points) {
          const float width = finder_->find(texel, places[i], sight_.batches.hits()[points]);
          note_point(points, width, x_of(texel) + (std::uint32_t{1} << 16) * y_of(texel), i, texel);
        }
      }
      if (!find_enclosed(points, spare, done)) return false;
      const std::span<const std::int32_t> enclosed = enclosed_.span();
      auto next = enclosed.begin();
      for (int point = 0; point < points; point += each) {
        int found = 0;
        for (; next != enclosed.end() && *next < point + each; ++next) ++found;
        const int surveyed = samples_[point];
        burials_[surveyed] = found == 0 ? Burial::open : found < each ? Burial::partly : Burial::wholly;
        job_.texels->set_burial(x_of(surveyed), y_of(surveyed), burials_[surveyed]);
      }
    }
    return true;
  }

  /// Gives each point in the sight's hits a ray, and a place in `enclosed_`.
  void aim_outwards(int points, const PathQueue& rays) {
    enclosed_.clear();
    for (int point = 0; point < points; ++point) enclosed_.push_back(point);
    sight_.batches.find_shapes(points);
    sight_.batches.for_each_chunk(enclosed_.span(), HitNeeds::of_sides(job_.scene), [&](const HitChunk& chunk) {
      for (int pack = 0; pack < chunk.packs(); ++pack) {
        const int first = chunk.rows[std::ptrdiff_t{pack} * lane_count];
        const Sampler sampler{load(&seeds_[first]), load(&indices_[first])};
        rays.append_at(first, escape_path(job_, chunk.lanes[pack], sampler), chunk.active(pack));
      }
    });
  }

  /// Traces the rays of `enclosed_`, and leaves in `stopped_` those that have met a shape which `counts`.
  bool trace_outwards(int points, const PathQueue& rays, WorkDone& done, const auto& counts) {
    done.rays += enclosed_.size();
    const auto half = [](Int, int, const HitLanes&, Mask) { return Float(0.5f); };
    if (!sight_.trace_paths(rays, points, enclosed_.span(), half, [] {})) return false;
    stopped_.clear();
    for (const int row : enclosed_.span())
      if (const Shape* shape = sight_.batches.shape(row); shape && counts(*shape, sight_.batches.hits()[row]))
        stopped_.push_back(row);
    enclosed_.clear();
    return true;
  }

  /// A path starts in the medium on the near side of the first boundary above its point, if there is one.
  bool find_media(const PathQueue& queue, int first_row, int points, const PathQueue& rays, WorkDone& done) {
    constexpr int most_surfaces = 64;
    std::copy_n(starts_.data() + first_row, points, sight_.batches.hits());
    aim_outwards(points, rays);
    for (int surface = 0; surface < most_surfaces && enclosed_.size() > 0; ++surface) {
      if (!trace_outwards(points, rays, done, [](const Shape&, const Hit&) { return true; })) return false;
      sight_.batches.for_each_chunk(stopped_.span(), HitNeeds::of_sides(job_.scene), [&](const HitChunk& chunk) {
        for (int pack = 0; pack < chunk.packs(); ++pack) {
          constexpr std::uint32_t unknown = 0xffff;
          const HitLanes& hit = chunk.lanes[pack];
          const Int rows = chunk.rows_of(pack);
          const Mask active = chunk.active(pack);
          const Vec3 direction = rays.direction.gather_from(rows, active);
          const UInt medium = volume_beyond(job_.scene, hit, -direction, UInt(unknown));
          queue.volume.scatter_to(rows + first_row, medium, active & (medium != unknown));
          const Vec3 onwards = hit.place.normal * copysign(hit.place.offset, dot(direction, hit.place.normal));
          rays.origin.scatter_to(rows, Position{hit.place.coarse, hit.place.fine}.nudged(onwards), active);
          enclosed_.append(rows, active & (medium == unknown));
        }
      });
    }
    return true;
  }

  /// Of the points that have been noted and stand in the sight's hits, leaves the enclosed ones in `enclosed_`.
  bool find_enclosed(int points, const PathQueue& rays, WorkDone& done) {
    const auto is_wall = [](const Shape& shape, const Hit& hit) {
      return (shape.alpha_texture >= 0 || !shape.see_through) && hit.form != Hit::Form::curve;
    };
    aim_outwards(points, rays);
    for (int attempt = 0; attempt < escape_attempts && enclosed_.size() > 0; ++attempt) {
      enclosed_.for_each_pack([&](Int rows, Mask active) {
        const Vec3 direction = escape_direction(rays.state.gather_from(rows, active).sampler,
                                                rays.last_normal.gather_from(rows, active), attempt);
        rays.direction.scatter_to(rows, direction, active);
      });
      if (!trace_outwards(points, rays, done, is_wall)) return false;
      sight_.batches.for_each_chunk(stopped_.span(), HitNeeds::of_sides(job_.scene), [&](const HitChunk& chunk) {
        for (int pack = 0; pack < chunk.packs(); ++pack) {
          const Int rows = chunk.rows_of(pack);
          const Mask active = chunk.active(pack);
          enclosed_.append(
              rows, active & blocks_escape(job_.scene, chunk.lanes[pack], rays.direction.gather_from(rows, active),
                                           gather(widths_.data(), rows, active)));
        }
      });
    }
    return true;
  }

  const Job& job_;
  Sight& sight_;
  int capacity_;
  std::unique_ptr<TexelFinder> finder_;
  PixelBox texels_;  ///< That the finder is turned to.
  bool is_empty_ = true;
  std::vector<Burial> burials_;
  std::vector<Hit> starts_;
  // For each point that may be enclosed.
  std::vector<float> widths_;
  std::vector<std::uint32_t> seeds_, indices_;
  std::vector<int> samples_;  ///< Or texels.
  Rows enclosed_, stopped_;
};

}  // namespace motu::inline MOTU_TARGET
