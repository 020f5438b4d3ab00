// The boundary between the library and a target's kernel module. No lane type crosses it.
#pragma once
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include "motu/image.h"
#include "motu/ray_query.h"
#include "packed/camera_records.h"
#include "packed/scene_view.h"

namespace motu {

class FirstHits;
class TexelMap;

/// What stays the same for all paths of a picture.
struct Job {
  SceneView scene;
  CameraRecord camera;
  FilterTable filter;
  std::uint32_t seed;
  int max_depth;
  bool transparent;
  bool whitted;
  bool details;  ///< Each sample comes with a `SampleDetail`.
  // As in `RenderSettings`.
  float texture_footprint = 0.25f;
  float occlusion_distance = 0;  ///< 0 unless the picture is of ambient occlusion.
  bool regularize = false, force_diffuse = false;
  // For a `Bake`.
  TexelMap* texels = nullptr;
  bool only_indirect = false, bends_normals = false;
  float lod_bias = 0;  ///< 0 unless rays are to see stand-ins.
};

/// Paths to trace: pixels in rows from the top, and each pixel's samples together.
struct Batch {
  static constexpr int max_paths = 4096;

  PixelBox pixels;
  int first_sample, sample_count;

  int paths() const { return pixels.width() * pixels.height() * sample_count; }
};

/// What one path found.
struct Sample {
  Rgb radiance;
  std::int16_t weight;  ///< The filter's: 1 or -1. In a bake, -1 says that other geometry encloses the point.
  std::int16_t alpha;   ///< 1 or 0. In a bake, whether the texel is on any surface.
};

/// What one path found besides light.
struct SampleDetail {
  /// These two guide the denoiser: they are of the first surface that is not a mirror or clear glass, or of the sky.
  Rgb albedo;    ///< From 0 to 1.
  Vec3f normal;  ///< For shading, in world space, on the side of the ray; zero for the sky.
  float cost;    ///< Steps of traversal, for all of the path's rays.
};

/// What the ray through the centres of a pixel and the lens meets, at mid-shutter. It stops where alpha is over a half.
struct Probe {
  float depth;  ///< Along the camera's axis, in world units. Infinite on a miss, and then the rest is zero.
  Vec3f position;
  std::uint32_t primitive, shape, face;  ///< As in `RayHit`.
  std::uint32_t object;                  ///< The `ObjectId` that holds the shape.
  std::uint64_t instance;
};

/// One thread's supply of work.
class BatchSource {
 public:
  virtual ~BatchSource() = default;
  virtual std::optional<Batch> next() = 0;
  /// Batches come back in the order in which they were taken. `details` is empty unless the job asks for them.
  virtual void deliver(const Batch& batch, std::span<const Sample> samples, std::span<const SampleDetail> details) = 0;
  /// Asked while rays take very long.
  virtual bool keep_going() = 0;

  /// Looked at between stages, to drop the paths in flight.
  std::stop_token stop;
  /// If set, the job has `details` and every batch just sample 0. Camera rays' hits come from here, or are put here.
  FirstHits* first_hits = nullptr;
};

enum class Stage : std::uint8_t { traversal, surface, texture, shading, other };

struct WorkDone {
  std::uint64_t rays = 0, reused_hits = 0;
  std::array<double, 5> seconds{};  ///< By `Stage`.
};

/// One thread's wavefront.
class PathTracer {
 public:
  virtual ~PathTracer() = default;
  /// Takes on another job, and keeps its large buffers.
  virtual void aim(const Job& job) = 0;
  /// Returns when the source is dry and all that it gave has been delivered; or when told to stop, and then the
  /// batches that are not delivered are lost.
  virtual void run(BatchSource& source, WorkDone& done) = 0;
  /// One for each of up to `Batch::max_paths` pixels, in rows from the top. Returns false if `keep_going` ended it.
  virtual bool probe(const PixelBox& pixels, Probe* probes, const std::function<bool()>& keep_going) = 0;
};

/// One thread's side of `RayQuery`.
class RayTracer {
 public:
  virtual ~RayTracer() = default;
  virtual void intersect(std::span<const Ray> rays, RayHit* hits) = 0;
  virtual void occluded(std::span<const Ray> rays, std::uint8_t* blocked) = 0;
};

struct Kernels {
  std::unique_ptr<PathTracer> (*make_path_tracer)(const Job& job);
  std::unique_ptr<RayTracer> (*make_ray_tracer)(const GeometryView& geometry);
};

}  // namespace motu

/// The one symbol that a module exports.
extern "C" [[gnu::visibility("default")]] const motu::Kernels* motu_kernels();
