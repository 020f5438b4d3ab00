#pragma once
#include <embree4/rtcore.h>

#include <atomic>
#include <cstdint>
#include <span>

#include "motu/ray_query.h"
#include "scenes/flat_scene.h"

namespace motu::bench {

enum class RayKind : std::uint8_t { camera, bounce, shadow };

/// Embree in its robust mode, at high build quality, held to the instruction set of one of motu's targets.
/// It writes a distance for each ray: infinite on a miss, and 0 for a shadow ray that is blocked.
class EmbreeTracer {
 public:
  struct Hit {
    float distance;
    Vec3f normal;  ///< Geometric, in world space, unit length, on either side.
  };

  /// `scene` must outlive the tracer.
  EmbreeTracer(const FlatScene& scene, Target target);
  ~EmbreeTracer();
  EmbreeTracer(const EmbreeTracer&) = delete;
  EmbreeTracer& operator=(const EmbreeTracer&) = delete;

  Hit intersect(const Ray& ray) const;
  void trace_singly(RayKind kind, std::span<const Ray> rays, std::span<float> distances) const;
  /// In packets as wide as the target.
  void trace_packets(RayKind kind, std::span<const Ray> rays, std::span<float> distances) const;

  /// What Embree reports having allocated.
  std::int64_t bytes() const { return bytes_; }

 private:
  RTCScene new_scene() const;
  RTCScene build_object(const std::vector<FlatMesh>& meshes) const;

  const FlatScene& scene_;
  Target target_;
  std::atomic<std::int64_t> bytes_ = 0;
  RTCDevice device_;
  RTCScene world_;
};

}  // namespace motu::bench
