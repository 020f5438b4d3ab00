#include "motu/progressive.h"
#include "render/job_store.h"
#include "render/targets.h"

namespace motu {

std::optional<Pick> pick(const Scene& scene, const RenderSettings& settings, double x, double y) {
  if (!(x >= 0 && x <= 1 && y >= 0 && y <= 1)) throw Error("the point to pick is {},{}; expected 0 to 1 in each", x, y);
  JobStore jobs;
  Job job = jobs.make(scene, {.width = settings.width,
                              .height = settings.height,
                              .camera = settings.camera,
                              .filter = {Filter::Kind::box},
                              .texture_memory = settings.texture_memory});
  // Every pixel now lies at that point.
  CameraRecord& camera = job.camera;
  camera.top_left = {static_cast<float>(camera.top_left.x + x * settings.width * camera.pixel_step.x),
                     static_cast<float>(camera.top_left.y + y * settings.height * camera.pixel_step.y)};
  camera.pixel_step = {0, 0};
  Probe probe{};
  load_kernels(settings.target.value_or(best_target())).make_path_tracer(job)->probe({0, 0, 1, 1}, &probe, {});
  if (std::isinf(probe.depth)) return {};

  if (camera.is_panorama())
    return Pick{probe.position.as<double>(), probe.depth, probe.instance, probe.shape, probe.primitive, probe.face};

  // From the camera, since the probe's own position is a float and the scene may be far from the origin.
  const Matrix3<double> axes = camera.world_from_camera.as<double>();
  const Vec3d aside = axes * Vec3d{camera.top_left.x, camera.top_left.y, 0};
  const bool parallel = camera.projection == Projection::orthographic;
  const Vec3d towards = parallel ? axes.z : aside + axes.z;
  const Vec3d position = camera.coarse.as<double>() + camera.fine.as<double>() + (parallel ? aside : Vec3d{0, 0, 0}) +
                         towards * (probe.depth / dot(towards, camera.axis.as<double>()));
  return Pick{position, probe.depth, probe.instance, probe.shape, probe.primitive, probe.face};
}

}  // namespace motu
