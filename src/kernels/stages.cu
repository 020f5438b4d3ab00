// Every stage function but traversal as a CUDA kernel, one path to a thread. Nothing launches these: compiling them
// keeps the stages, and all the shading that they call, fit for a GPU.
#include "kernels/generate.h"
#include "kernels/occlusion.h"
#include "kernels/shade.h"
#include "kernels/texels.h"
#include "kernels/volume.h"

namespace motu::inline MOTU_TARGET {

/// The stages' output, in queues that all threads append to.
struct DeviceQueues {
  PathQueue paths;
  ShadowQueue shadows;
  Sample* samples;
  SampleDetail* details;
  int *path_count, *shadow_count;

  __device__ void add(const Contribution& contribution, Mask active) {
    if (active) samples[contribution.sample].radiance += contribution.radiance;
  }
  __device__ void add(const Guide& guide, Mask active) {
    if (active) details[guide.sample] = {guide.albedo, guide.normal, details[guide.sample].cost};
  }
  __device__ void push(const Shadow& shadow, Mask active) {
    if (active) shadows.append_at(atomicAdd(shadow_count, 1), shadow, true);
  }
  __device__ void push(const Path& path, Mask active) {
    if (active) paths.append_at(atomicAdd(path_count, 1), path, true);
  }
  __device__ void push(const Path& path, const Walk& walk, Mask active) {
    if (!active) return;
    const int row = atomicAdd(path_count, 1);
    paths.append_at(row, path, true);
    paths.walk.append_at(row, walk, true);
  }
};

__device__ int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__device__ const ShaderRecord& shader_of(const SceneView& scene, const Shape& shape) {
  return scene.materials.shaders[scene.materials.shader_index(shape.material, shape.color_texture >= 0)];
}

__global__ void generate_kernel(Job job, Batch batch, int count, DeviceQueues out) {
  const int i = thread_index();
  if (i >= count) return;
  const NewPath made = generate_path(job, batch, i, i, true);
  out.samples[i] = {{0, 0, 0}, static_cast<std::int16_t>(made.weight), 1};
  out.push(made.path, true);
}

__global__ void shade_kernel(Job job, PathQueue paths, const Hit* hits, int count, DeviceQueues out) {
  const int i = thread_index();
  if (i >= count) return;
  if (!hits[i].leaf) {
    const PathState state = paths.state.load_from(i);
    if (shade_miss(job, paths, i, state, true, out)) out.samples[state.sample].alpha = 0;
    return;
  }
  const Shape shape = hits[i].shape(job.scene.geometry);
  const ShaderRecord& shader = shader_of(job.scene, shape);
  const HitLanes hit = read_hit(job.scene, hits[i], shape, HitNeeds::of(job.scene, shader));
  Vertex vertex{.index = i, .active = true};
  begin_vertex(job.scene, shader, paths, hit, vertex);
  if (job.occlusion_distance > 0) return shade_occlusion(job, hit, vertex, out);
  texture_vertex(job.scene, shader, hit, vertex);
  shade_vertex(job, shader, paths, hit, vertex, out);
}

__global__ void texel_kernel(Job job, Batch batch, PathQueue paths, PathQueue escapes, const Hit* hits,
                             const float* widths, bool* blocked, DeviceQueues out) {
  const int i = thread_index();
  const Sampler sampler = pixel_sample(batch, i, job.seed).sampler;
  paths.append_at(i, texel_path(job, sampler, i, widths[i]), true);
  HitLanes hit = read_hit(job.scene, hits[i], hits[i].shape(job.scene.geometry), HitNeeds::of_sides(job.scene));
  escapes.append_at(i, escape_path(job, hit, sampler), true);
  blocked[i] = blocks_escape(job.scene, hit, escape_direction(sampler, front_of(job.scene, hit), 0), widths[i]);
  Vertex vertex{.index = i, .active = true};
  begin_texel(job.scene, paths, hit, vertex);
  shade_occlusion(job, hit, vertex, out);
}

__global__ void volume_kernel(Job job, PathQueue paths, ShadowQueue shadows, const Hit* hits, Color* kept, int count,
                              DeviceQueues out) {
  const int i = thread_index();
  if (i >= count) return;
  const PathState state = paths.state.load_from(i);
  const float collision = plan_flight(job.scene, paths, i, 0, 0.f, true).collision;
  const Passage passage =
      fly(job, paths, i, state, paths.volume.load_from(i), 0, 0.f, hits[i].distance, collision, true);
  HitLanes hit = read_hit(job.scene, hits[i], hits[i].shape(job.scene.geometry), HitNeeds::of_sides(job.scene));
  Vertex vertex{.index = i, .active = meet_surface(job.scene, paths, i, hit, !passage.scatters, out)};
  turn_walk(paths, i, state, passage.distance, passage.scatters, out);
  begin_scattering(job.scene, paths, passage.distance, hit, vertex);
  kept[i] = dim_shadow(job.scene.media, shadows, i, hits[i].distance, true);
}

__global__ void see_through_kernel(SceneView scene, ShadowQueue shadows, const Hit* hits, Media* media, Color* kept,
                                   int count) {
  const int i = thread_index();
  if (i >= count) return;
  const Shape shape = hits[i].shape(scene.geometry);
  const HitLanes hit = read_hit(scene, hits[i], shape, {true, true, true, true, false, true});
  const Vec3 direction = shadows.direction.load_from(i);
  const bool is_hole = is_cut_out(scene, hit, hash_of(direction, hit), shape.alpha_texture >= 0);
  kept[i] = is_hole ? splat(1.f) : shadow_passage(scene, shader_of(scene, shape), hit, direction, media[i], true);
}

}  // namespace motu::inline MOTU_TARGET
