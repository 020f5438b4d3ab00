// The CPU's wavefront: one thread's queues, and the loop that runs the stages over them.
#include <chrono>

#include "kernels/first_hits.h"
#include "kernels/generate.h"
#include "kernels/journeys.h"
#include "kernels/mix_parts.h"
#include "kernels/occlusion.h"
#include "kernels/restyle.h"
#include "kernels/sample_ring.h"
#include "kernels/shade.h"
#include "kernels/sight.h"
#include "kernels/texel_starts.h"
#include "lanes/flush_to_zero.h"

namespace motu::inline MOTU_TARGET {
namespace {

/// Paths in flight: enough to keep the tracer's slots full, few enough to stay in the L2 cache.
constexpr int capacity = 2048;
/// One for each group of lights, the last ray to the sky, and two in place of the ray that arrived.
constexpr int shadow_capacity = (light_group_count + 3) * capacity;

/// Owns the memory that `Columns` view.
class ColumnStore {
 public:
  template <class... Packs>
  void allocate(int rows, Columns<Packs>&... columns) {
    const int stride = rows + 16;  // A vector's room to spare, which also spreads the columns over the cache's sets.
    ((columns = {take(std::size_t{1} * Columns<Packs>::words * stride), stride}), ...);
  }
  /// Takes all memory back, for the next columns to use.
  void rewind() { used_ = 0; }

 private:
  float* take(std::size_t size) {
    std::vector<float>& block = used_ < blocks_.size() ? blocks_[used_] : blocks_.emplace_back();
    ++used_;
    if (block.size() < size) block.resize(size);
    return block.data();
  }

  std::deque<std::vector<float>> blocks_;
  std::size_t used_ = 0;
};

/// Charges the time since its last call to a stage.
class StageClock {
 public:
  explicit StageClock(WorkDone& done) : done_(done) {}
  void charge(Stage stage) {
    const auto start = std::exchange(last_, std::chrono::steady_clock::now());
    done_.seconds[static_cast<int>(stage)] += std::chrono::duration<double>(last_ - start).count();
  }

 private:
  WorkDone& done_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

class Wavefront final : public PathTracer {
 public:
  explicit Wavefront(const Job& job) { aim(job); }

  void aim(const Job& job) override {
    job_ = job;
    const SceneView& scene = job_.scene;
    sight_.emplace(scene, capacity, shadow_capacity, job.details);
    sight_->tracer.lod_bias = job.lod_bias;
    journeys_.reset();
    if (scene.has_volumes()) journeys_.emplace(job_, capacity);
    texels_.reset();
    if (job.texels) texels_.emplace(job_, *sight_, capacity);
    if (scene.materials.has_mixes && !mix_parts_) mix_parts_.emplace(capacity);
    store_.rewind();
    traced_ = waiting_ = {};
    shadows_ = {};
    for (PathQueue* queue : {&traced_, &waiting_}) {
      store_.allocate(capacity, queue->origin, queue->direction, queue->state, queue->last_normal);
      if (scene.textures.count > 0) store_.allocate(capacity, queue->cone);
      if (scene.moves()) store_.allocate(capacity, queue->time);
      if (scene.links_lights()) store_.allocate(capacity, queue->channels);
      if (scene.has_media) store_.allocate(capacity, queue->media);
      if (scene.has_volumes()) store_.allocate(capacity, queue->volume);
      if (scene.has_subsurface) store_.allocate(capacity, queue->walk);
      if (job.camera.clip_depth < infinity) store_.allocate(capacity, queue->reach);
    }
    store_.allocate(shadow_capacity, shadows_.origin, shadows_.direction, shadows_.distance, shadows_.contribution);
    if (scene.geometry.moves) store_.allocate(shadow_capacity, shadows_.time);
    if (scene.has_veils() && (scene.has_emitting_surfaces || scene.lights.has_wide_suns))
      store_.allocate(shadow_capacity, shadows_.veil_gain);
    if (scene.lights.has_shadow_linking) store_.allocate(shadow_capacity, shadows_.not_cast_by);
    if (scene.media.count > 0) store_.allocate(shadow_capacity, shadows_.immersion);
    if (job.lod_bias > 0) store_.allocate(shadow_capacity, shadows_.history);
    store_.allocate(lane_count, added_, guides_);
  }

  void run(BatchSource& source, WorkDone& done) override {
    const FlushToZero flush;
    StageClock clock(done);
    sight_->tracer.keep_going = [&source] { return source.keep_going(); };
    samples_.reset(job_.details);
    waiting_count_ = shadow_count_ = 0;
    while (refill(source, done) && !samples_.empty()) {
      std::swap(traced_, waiting_);
      const int rows = std::exchange(waiting_count_, 0);
      const int count = texels_ ? first_new_row_ : rows;  // A texel's path starts at a hit.
      clock.charge(Stage::other);
      const auto random = [&](Int index, int layer, const HitLanes& hit, Mask active) {
        return cut_out_random(job_.scene, traced_, index, layer, hit, active);
      };
      // The first-hit cache must get what lies beyond any medium.
      const PathQueue rays =
          journeys_ ? journeys_->plan(traced_, count, source.first_hits ? first_new_row_ : count) : traced_;
      if (!trace_paths(rays, count, random, source.first_hits, done) || source.stop.stop_requested()) return;
      if (journeys_ && !journeys_->follow(traced_, count, *sight_, random, *this)) return;
      add_costs(samples_of(traced_), count);
      clock.charge(Stage::traversal);
      const std::span<const std::int32_t> misses =
          journeys_ ? sort_hits(journeys_->arrived.span()) : sort_hits(std::views::iota(0, count));
      clock.charge(Stage::surface);
      shade_misses(misses);
      clock.charge(Stage::shading);
      sight_->batches.for_each_shader([&](const ShaderRecord& shader, const HitChunk& chunk) {
        if (!source.stop.stop_requested()) shade_hits(shader, chunk, clock);  // It may wait for textures.
      });
      if (journeys_) shade_volumes(clock);
      if (texels_) shade_texels(count, rows, clock);
      if (source.stop.stop_requested() || !sight_->trace_shadows(shadows_, shadow_count_)) return;
      add_costs(words_of(shadows_.contribution.column(3)), shadow_count_);
      clock.charge(Stage::traversal);
      done.rays += shadow_count_;
      add_unblocked();
      samples_.retire(source, samples_of(waiting_), waiting_count_);
    }
    clock.charge(Stage::other);
  }

  bool probe(const PixelBox& pixels, Probe* probes, const std::function<bool()>& keep_going) override {
    const FlushToZero flush;
    sight_->tracer.keep_going = keep_going;
    const int total = pixels.width() * pixels.height();
    for (int first = 0; first < total; first += capacity) {
      const int count = std::min(capacity, total - first);
      for (int row = 0; row < count; row += lane_count) {
        traced_.append_at(row, generate_probe(job_, pixels, lane_index() + (first + row)), first_lanes(count - row));
      }
      const auto half = [](Int, int, const HitLanes&, Mask) { return Float(0.5f); };
      if (!sight_->trace_paths(traced_, count, half)) return false;
      if (journeys_ && !journeys_->pass_hollows(traced_, count, *sight_, half)) return false;
      std::fill_n(probes + first, count, Probe{infinity});
      sight_->batches.sort(std::views::iota(0, count));
      sight_->batches.for_each_shader(
          [&](const ShaderRecord& /*shader*/, const HitChunk& chunk) { read_probes(chunk, probes + first); });
    }
    return true;
  }

  // What the shading stages call.
  void add(const Contribution& contribution, Mask active) {
    added_.append_at(0, contribution, active);
    for (int i = 0; i < count(active); ++i) add_row(added_, i);
  }
  void add(const Guide& guide, Mask active) {
    guides_.append_at(0, guide, active);
    for (int i = 0; i < count(active); ++i) {
      SampleDetail& detail = samples_.detail(words_of(guides_.column(6))[i]);
      detail.albedo = three_of(guides_, 0, i);
      detail.normal = three_of(guides_, 3, i);
    }
  }
  void push(const Shadow& shadow, Mask active) {
    shadows_.append_at(shadow_count_, shadow, active);
    shadow_count_ += count(active);
  }
  void push(const Path& path, Mask active) {
    waiting_.append_at(waiting_count_, path, active);
    waiting_count_ += count(active);
  }
  void push(const Path& path, const Walk& walk, Mask active) {
    waiting_.walk.append_at(waiting_count_, walk, active);
    push(path, active);
  }

 private:
  static const std::int32_t* words_of(const float* column) { return reinterpret_cast<const std::int32_t*>(column); }
  static const std::int32_t* samples_of(const PathQueue& paths) {
    return words_of(paths.state.column(offsetof(PathState, sample) / sizeof(Int)));
  }
  template <class Pack>
  static Vec3f three_of(const Columns<Pack>& columns, int first, int row) {
    return {columns.column(first)[row], columns.column(first + 1)[row], columns.column(first + 2)[row]};
  }

  void add_row(const Columns<Contribution>& from, int row) {
    samples_[words_of(from.column(3))[row]].radiance += three_of(from, 0, row);
  }

  void add_costs(const std::int32_t* samples, int count) {
    for (int row = 0; job_.details && row < count; ++row)
      samples_.detail(samples[row]).cost += static_cast<float>(sight_->steps()[row]);
  }

  template <class Random>
  bool trace_paths(const PathQueue& rays, int count, const Random& random, FirstHits* cache, WorkDone& done) {
    if (!cache) {
      done.rays += count;
      return sight_->trace_paths(rays, count, random);
    }
    Hit* hits = sight_->batches.hits();
    const std::span<std::uint32_t> steps = sight_->steps();
    unknown_.clear();
    for (int row = 0; row < count; ++row)
      if (row < first_new_row_ || !cache->has(pixel_of_row_[row])) unknown_.push_back(row);
    const auto recall = [&] {
      for (int row = first_new_row_; row < count; ++row)
        if (cache->has(pixel_of_row_[row])) cache->get(pixel_of_row_[row], hits[row], steps[row]);
    };
    if (!sight_->trace_paths(rays, count, unknown_.span(), random, recall)) return false;
    for (const int row : unknown_.span().subspan(first_new_row_)) cache->put(pixel_of_row_[row], hits[row], steps[row]);
    done.rays += unknown_.size();
    done.reused_hits += count - unknown_.size();
    return true;
  }

  /// Returns the misses.
  template <class RowRange>
  std::span<const std::int32_t> sort_hits(const RowRange& rows) {
    if (job_.scene.materials.has_mixes) mix_parts_->choose(job_.scene, sight_->batches, traced_, rows);
    return sight_->batches.sort(rows);
  }

  /// False if `keep_going` ended it.
  bool refill(BatchSource& source, WorkDone& work) {
    first_new_row_ = waiting_count_;
    while (waiting_count_ < capacity) {
      const auto paths = samples_.take(source, capacity - waiting_count_);
      if (!paths) break;
      if (texels_) {
        if (!start_texels(*paths, work)) return false;
        continue;
      }
      if (job_.details) std::fill_n(&samples_.detail(paths->first_sample), paths->count, SampleDetail{});
      for (int i = 0; source.first_hits && i < paths->count; ++i)
        pixel_of_row_[waiting_count_ + i] = source.first_hits->pixel(paths->batch.pixels, paths->first + i);
      for (int done = 0; done < paths->count; done += lane_count) {
        const Mask active = first_lanes(paths->count - done);
        const Int offset = lane_index() + done;
        const NewPath made =
            generate_path(job_, paths->batch, offset + paths->first, offset + paths->first_sample, active);
        push(made.path, active);
        float weights[lane_count];
        store(weights, made.weight);
        for (int lane = 0; lane < count(active); ++lane) {
          samples_[paths->first_sample + done + lane] = {{0, 0, 0}, static_cast<std::int16_t>(weights[lane]), 1};
        }
      }
    }
    return true;
  }

  [[gnu::noinline]] bool start_texels(const SampleRing::Unstarted& paths, WorkDone& work) {
    return texels_->add(paths, samples_, waiting_, waiting_count_, traced_, work);
  }

  [[gnu::noinline]] void shade_texels(int first, int end, StageClock& clock) {
    texel_rows_.clear();
    for (int row = first; row < end; ++row) {
      sight_->batches.hits()[row] = texels_->start(row);
      sight_->batches.find_shape(row);
      texel_rows_.push_back(row);
    }
    const ShaderRecord shader = emerging_shader();
    sight_->batches.for_each_chunk(texel_rows_.span(), HitNeeds::of(job_.scene, shader), [&](HitChunk& chunk) {
      for (int pack = 0; pack < chunk.packs(); ++pack) {
        vertices_[pack].index = chunk.rows_of(pack);
        vertices_[pack].active = chunk.active(pack);
        begin_texel(job_.scene, traced_, chunk.lanes[pack], vertices_[pack]);
      }
      clock.charge(Stage::surface);
      job_.occlusion_distance > 0 ? shade_occlusions(chunk, clock) : shade_vertices(shader, chunk, clock);
    });
  }

  void shade_misses(std::span<const std::int32_t> misses) {
    for (std::size_t first = 0; first < misses.size(); first += lane_count) {
      const Mask active = first_lanes(static_cast<int>(misses.size() - first));
      const Int rows = load(&misses[first]);
      const PathState state = traced_.state.gather_from(rows, active);
      const Mask cleared = shade_miss(job_, traced_, rows, state, active, *this);
      std::int32_t places[lane_count];
      store_active(places, state.sample, cleared);
      for (int i = 0; i < count(cleared); ++i) samples_[places[i]].alpha = 0;
    }
  }

  void begin_vertices(const ShaderRecord& shader, const HitChunk& chunk) {
    for (int pack = 0; pack < chunk.packs(); ++pack) {
      vertices_[pack].index = chunk.rows_of(pack);
      vertices_[pack].active = chunk.active(pack);
      begin_vertex(job_.scene, shader, traced_, chunk.lanes[pack], vertices_[pack]);
    }
  }

  void shade_hits(const ShaderRecord& shader, const HitChunk& chunk, StageClock& clock) {
    begin_vertices(shader, chunk);
    clock.charge(Stage::surface);
    if (job_.occlusion_distance > 0) return shade_occlusions(chunk, clock);
    for (int pack = 0; pack < chunk.packs(); ++pack)
      texture_vertex(job_.scene, shader, chunk.lanes[pack], vertices_[pack]);
    if (shader.textured) clock.charge(Stage::texture);
    if (!job_.regularize && !job_.force_diffuse) return shade_vertices(shader, chunk, clock);
    shade_vertices(restyle(job_, shader, std::span(vertices_).first(chunk.packs())), chunk, clock);
  }

  [[gnu::noinline]] void shade_occlusions(const HitChunk& chunk, StageClock& clock) {
    static_assert(occlusion_rays * capacity <= shadow_capacity);
    for (int pack = 0; pack < chunk.packs(); ++pack) shade_occlusion(job_, chunk.lanes[pack], vertices_[pack], *this);
    clock.charge(Stage::shading);
  }

  [[gnu::noinline]] void shade_volumes(StageClock& clock) {
    const std::span<const std::int32_t> scattered = journeys_->scattered.span();
    for (std::size_t first = 0; first < scattered.size(); first += HitChunk::max_hits) {
      points_.rows = &scattered[first];
      points_.count = static_cast<int>(std::min<std::size_t>(HitChunk::max_hits, scattered.size() - first));
      for (int pack = 0; pack < points_.packs(); ++pack) {
        Vertex& vertex = vertices_[pack];
        vertex.index = points_.rows_of(pack);
        vertex.active = points_.active(pack);
        begin_scattering(job_.scene, traced_, journeys_->distance(vertex.index, vertex.active), points_.lanes[pack],
                         vertex);
      }
      shade_vertices(phase_shader(), points_, clock);
    }
    const ShaderRecord shader = emerging_shader();
    sight_->batches.for_each_chunk(journeys_->emerged.span(), HitNeeds::of(job_.scene, shader), [&](HitChunk& chunk) {
      begin_vertices(shader, chunk);
      for (int pack = 0; pack < chunk.packs(); ++pack) emerge(chunk.lanes[pack], vertices_[pack]);
      shade_vertices(shader, chunk, clock);
    });
  }

  [[gnu::noinline]] void shade_vertices(const ShaderRecord& shader, const HitChunk& chunk, StageClock& clock) {
    for (int pack = 0; pack < chunk.packs(); ++pack)
      shade_vertex(job_, shader, traced_, chunk.lanes[pack], vertices_[pack], *this);
    clock.charge(Stage::shading);
  }

  void read_probes(const HitChunk& chunk, Probe* probes) {
    for (int i = 0; i < chunk.count; ++i) {
      const int row = chunk.rows[i];
      const Hit& hit = sight_->batches.hits()[row];
      const Shape& shape = *sight_->batches.shape(row);
      Probe& probe = probes[row] = {job_.camera.depth_of(three_of(traced_.direction, 0, row), hit.distance),
                                    {},
                                    hit.primitive(),
                                    shape.id,
                                    hit.face(shape, hit.primitive()) & ~Mesh::subface,
                                    hit.object_id(),
                                    hit.instance_id(job_.scene.geometry)};
      for (int axis = 0; axis < 3; ++axis) {
        float coordinates[lane_count];
        store(coordinates, chunk.lanes[i / lane_count].place.coarse[axis]);
        probe.position[axis] = coordinates[i % lane_count];
      }
    }
  }

  void add_unblocked() {
    int open = 0;
    for (int i = 0; i < shadow_count_; ++i) {
      unblocked_[open] = i;
      open += sight_->gets_through(i);
    }
    for (int i = 0; i < open; ++i) add_row(shadows_.contribution, unblocked_[i]);
    shadow_count_ = 0;
  }

  Job job_{};
  std::optional<Sight> sight_;
  std::optional<Journeys> journeys_;
  std::optional<TexelStarts> texels_;
  Rows texel_rows_{capacity};
  HitChunk points_;  ///< In media.
  std::optional<MixParts> mix_parts_;
  SampleRing samples_;
  ColumnStore store_;
  PathQueue traced_{}, waiting_{};
  ShadowQueue shadows_{};
  Columns<Contribution> added_{};
  Columns<Guide> guides_{};
  int waiting_count_ = 0, shadow_count_ = 0;
  std::array<int, shadow_capacity> unblocked_{};
  int first_new_row_ = 0;  ///< New paths are the last rows of a queue.
  // For the first-hit cache.
  std::array<int, capacity> pixel_of_row_{};
  Rows unknown_{capacity};
  std::array<Vertex, HitChunk::max_packs> vertices_{};
};

std::unique_ptr<PathTracer> make_path_tracer(const Job& job) { return std::make_unique<Wavefront>(job); }

}  // namespace
}  // namespace motu::inline MOTU_TARGET

const motu::Kernels* motu_kernels() {
  static constexpr motu::Kernels kernels{motu::make_path_tracer, motu::make_ray_tracer};
  return &kernels;
}
