#include "kernels/trace.h"

#include "lanes/flush_to_zero.h"

namespace motu::inline MOTU_TARGET {
namespace {

TracedRay queued_ray(const QueuedRays& rays, int row) {
  const auto three = [&](const auto& columns, int first) {
    return Float4{columns.column(first)[row], columns.column(first + 1)[row], columns.column(first + 2)[row], 0};
  };
  return {to_double4(three(rays.origin, 0)) + to_double4(three(rays.origin, 3)),
          three(rays.direction, 0),
          rays.limit ? rays.limit[row] : infinity,
          rays.time ? rays.time[row] : 0.5f,
          rays.kind(row),
          rays.marks && (rays.marks[row] & mark::diffused)};
}

TracedRay users_ray(const Ray& ray, std::uint8_t kind) {
  const Double4 origin{ray.origin.x, ray.origin.y, ray.origin.z, 0};
  const Float4 direction = to_float4(ray.direction);
  const float size = max3(abs4(direction));
  const bool usable = std::isfinite(dot(ray.origin, {1, 1, 1}) + dot(ray.direction, {1, 1, 1})) && size > 0 &&
                      ray.max_distance > 0 && !std::isnan(ray.time);
  return usable ? TracedRay{origin, direction, ray.max_distance, std::clamp(ray.time, 0.f, 1.f), kind}
                : TracedRay{Double4{}, Float4{1, 1, 1, 0}, 0, 0, kind};
}

class QueryTracer final : public RayTracer {
 public:
  explicit QueryTracer(const GeometryView& geometry) : geometry_(geometry), tracer_(geometry) {}

  void intersect(std::span<const Ray> rays, RayHit* hits) override {
    const FlushToZero flush;
    for (std::size_t first = 0; first < rays.size(); first += chunk) {
      const int count = static_cast<int>(std::min(chunk, rays.size() - first));
      tracer_.find_closest(count, [&](int i) { return users_ray(rays[first + i], ray_kind::camera); }, hits_.data());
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
      tracer_.find_any(count, [&](int i) { return users_ray(rays[first + i], ray_kind::shadow); }, obstacles_.data());
      for (int i = 0; i < count; ++i) blocked[first + i] = obstacles_[i] != Obstacle::none;
    }
  }

 private:
  static constexpr std::size_t chunk = 4096;

  RayHit identify(const Hit& hit) const {
    if (!hit.leaf) return {};
    const Shape shape = hit.shape(geometry_);
    const std::uint32_t triangle = hit.primitive();
    return {hit.distance, shape.id, triangle, hit.face(shape, triangle) & ~Mesh::subface, hit.instance_id(geometry_)};
  }

  GeometryView geometry_;
  Tracer tracer_;
  std::vector<Hit> hits_ = std::vector<Hit>(chunk);
  std::vector<Obstacle> obstacles_ = std::vector<Obstacle>(chunk);
};

}  // namespace

bool find_hits(Tracer& tracer, const QueuedRays& rays, int count, const std::int32_t* rows, const Hit* after,
               Hit* hits) {
  const auto ray_at = [=](int i) {
    const int row = rows ? rows[i] : i;
    TracedRay ray = queued_ray(rays, row);
    if (after) ray.after = after + row;
    return ray;
  };
  return tracer.find_closest(count, ray_at, hits);
}

bool find_obstacles(Tracer& tracer, const QueuedRays& rays, int count, Obstacle* obstacles) {
  tracer.not_cast_by = rays.not_cast_by;
  return tracer.find_any(count, [=](int i) { return queued_ray(rays, i); }, obstacles);
}

std::unique_ptr<RayTracer> make_ray_tracer(const GeometryView& geometry) {
  return std::make_unique<QueryTracer>(geometry);
}

}  // namespace motu::inline MOTU_TARGET
