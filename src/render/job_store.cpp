#include "render/job_store.h"

#include <bit>

#include "motu/outline.h"
#include "render/film.h"

namespace motu {
namespace {

/// Whether some shape has the medium of that number within it.
bool is_bounded(const Scene& scene, std::uint32_t medium) {
  const Outline outline(scene);
  for (std::size_t shape = 0; medium != 0 && shape < outline.shape_count(); ++shape) {
    if (!outline.has(static_cast<ShapeId>(shape))) continue;
    const MediumBoundary media = outline.shape(static_cast<ShapeId>(shape)).appearance.media;
    if (media.front != media.back && number_of(media.back) == medium) return true;
  }
  return false;
}

/// The frame goes through SplitMix64's finaliser (Steele et al. 2014), which keeps 0. Adding it would give frame 2 of
/// seed 1 the noise of frame 1 of seed 2.
std::uint32_t seed_of(const RenderSettings& settings) {
  auto bits = std::bit_cast<std::uint64_t>(settings.frame_number.value_or(0) + 0.0);  // -0 becomes 0.
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return settings.seed ^ static_cast<std::uint32_t>(bits ^ bits >> 31);
}

}  // namespace

const Job& JobStore::make(const Scene& scene, const RenderSettings& settings) {
  constexpr int max_bounces = 4096;  // A path between perfect mirrors never fades, so "no limit" must still end.
  camera_.emplace(settings.camera, settings.width, settings.height);
  if (!filter_ || filter_->first != settings.filter) filter_.emplace(settings.filter, settings.filter);
  scene.data().textures->set_memory_limit(settings.texture_memory);
  job_ = {scene.data().view,
          camera_->record(),
          filter_->second.table(),
          seed_of(settings),
          std::min(settings.max_depth, max_bounces),
          settings.transparent,
          settings.integrator == Integrator::whitted,
          needs_details(settings),
          settings.texture_footprint,
          settings.integrator == Integrator::occlusion ? settings.occlusion_distance : 0,
          settings.regularize,
          settings.force_diffuse};
  job_.scene.lights.by_power = settings.light_selection == LightSelection::power;
  if (settings.lod && job_.scene.geometry.stand_ins.slot_count > 0) job_.lod_bias = settings.lod_bias;
  texels_.reset();
  if (const std::optional<Bake>& bake = settings.bake) {
    job_.texels = &texels_.emplace(Atlas::of(scene, settings), settings.window());
    // A texel with no boundary above it is in the camera's medium only if that fills the world.
    if (is_bounded(scene, job_.scene.media.of_cameras)) job_.scene.media.of_cameras = 0;
    job_.only_indirect = bake->mode == Bake::Mode::indirect;
    job_.bends_normals = bake->mode == Bake::Mode::bent_normal;
    job_.occlusion_distance = bake->measures_light() ? 0 : settings.occlusion_distance;
    if (bake->mode == Bake::Mode::direct) job_.max_depth = std::min(job_.max_depth, 1);
  }
  if (job_.occlusion_distance > 0)  // A ray that leaves the scene finds nothing.
    job_.scene.lights.has_environment = job_.scene.lights.has_wide_suns = false;
  if (settings.grey) job_.scene.materials = grey_.emplace(scene.data().materials->grey()).table();
  return job_;
}

}  // namespace motu
