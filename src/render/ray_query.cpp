#include "motu/ray_query.h"

#include "render/targets.h"
#include "scene/scene_data.h"

namespace motu {
namespace {

void check_sizes(std::size_t rays, std::size_t results) {
  if (rays != results) throw Error("there are {} rays and room for {} results; expected as many", rays, results);
}

}  // namespace

struct RayQuery::State {
  Scene scene;
  std::unique_ptr<RayTracer> tracer;
};

RayQuery::RayQuery(const Scene& scene, Target target)
    : state_(std::make_unique<State>(scene, load_kernels(target).make_ray_tracer(scene.data().view.geometry))) {}

RayQuery::~RayQuery() = default;

void RayQuery::intersect(std::span<const Ray> rays, std::span<RayHit> hits) {
  check_sizes(rays.size(), hits.size());
  state_->tracer->intersect(rays, hits.data());
}

void RayQuery::occluded(std::span<const Ray> rays, std::span<std::uint8_t> blocked) {
  check_sizes(rays.size(), blocked.size());
  state_->tracer->occluded(rays, blocked.data());
}

}  // namespace motu
