#include "kernels/trace.h"

#include "lanes/flush_to_zero.h"

namespace motu::inline MOTU_TARGET {
namespace {

TracedRay queued_ray(const Columns<Position>& origins, const Columns<Vec3>& directions, int i, float limit) {
  const auto three = [&](const auto& columns, int first) {
    return Float4{columns.column(first)[i], columns.column(first + 1)[i], columns.column(first + 2)[i], 0};
  };
  return {to_double4(three(origins, 0)) + to_double4(three(origins, 3)), three(directions, 0), limit};
}

TracedRay users_ray(const Ray& ray) {
  const Double4 origin{ray.origin.x, ray.origin.y, ray.origin.z, 0};
  const Float4 direction = to_float4(ray.direction);
  const float size = max3(abs4(direction));
  const bool usable =
      std::isfinite(dot(ray.origin, {1, 1, 1}) + dot(ray.direction, {1, 1, 1})) && size > 0 && ray.max_distance > 0;
  return usable ? TracedRay{origin, direction, ray.max_distance} : TracedRay{Double4{}, Float4{1, 1, 1, 0}, 0};
}

class QueryTracer final : public RayTracer {
 public:
  explicit QueryTracer(const GeometryView& geometry) : geometry_(geometry), tracer_(geometry) {}

  void intersect(std::span<const Ray> rays, RayHit* hits) override {
    const FlushToZero flush;
    for (std::size_t first = 0; first < rays.size(); first += chunk) {
      const int count = static_cast<int>(std::min(chunk, rays.size() - first));
      tracer_.find_closest(count, [&](int i) { return users_ray(rays[first + i]); }, hits_.data());
      for (int i = 0; i < count; ++i) {
        prefetch_hits(hits_.data(), i, count);
        hits[first + i] = identify(hits_[i]);
      }
    }
  }

  void occluded(std::span<const Ray> rays, std::uint8_t* blocked) override {
    const FlushToZero flush;
    for (std::size_t first = 0; first < rays.size(); first += chunk) {
      const int count = static_cast<int>(std::min(chunk, rays.size() - first));
      tracer_.find_any(count, [&](int i) { return users_ray(rays[first + i]); }, blocked + first);
    }
  }

 private:
  static constexpr std::size_t chunk = 4096;

  RayHit identify(const Hit& hit) const {
    if (!hit.leaf) return {};
    const Shape& shape = hit.shape();
    const std::uint32_t triangle = hit.mesh_triangle().index;
    return {hit.distance, shape.id, triangle, hit.face(shape, triangle), hit.instance_id(geometry_)};
  }

  GeometryView geometry_;
  Tracer tracer_;
  std::vector<Hit> hits_ = std::vector<Hit>(chunk);
};

}  // namespace

bool trace_paths(Tracer& tracer, const PathQueue& paths, int count, Hit* hits) {
  return tracer.find_closest(
      count, [&](int i) { return queued_ray(paths.origin, paths.direction, i, infinity); }, hits);
}

bool trace_shadows(Tracer& tracer, const ShadowQueue& shadows, int count, std::uint8_t* blocked) {
  const auto ray_at = [&](int i) { return queued_ray(shadows.origin, shadows.direction, i, shadows.distance.data[i]); };
  return tracer.find_any(count, ray_at, blocked);
}

std::unique_ptr<RayTracer> make_ray_tracer(const GeometryView& geometry) {
  return std::make_unique<QueryTracer>(geometry);
}

}  // namespace motu::inline MOTU_TARGET
