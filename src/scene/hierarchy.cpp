#include "scene/hierarchy.h"

#include <ranges>

namespace motu {
namespace {

class Walk {
 public:
  Walk(Drafts& drafts, Diagnostics& diagnostics)
      : drafts_(drafts), diagnostics_(diagnostics), heights_(drafts.size(), unseen) {}

  /// Returns how many levels of instances the object holds.
  int visit(std::uint32_t id, int depth) {
    DraftObject& object = drafts_[id];
    if (heights_[id] == open) throw Error("the object \"{}\" contains an instance of itself", object.name);
    if (depth + std::max(heights_[id], 0) > max_instance_depth) {
      throw Error("instances are nested more than {} deep at the object \"{}\"", max_instance_depth, object.name);
    }
    if (heights_[id] != unseen) return heights_[id];
    heights_[id] = open;

    for (const DraftMesh& mesh : object.meshes) object.bounds.grow(mesh.bounds);
    for (const DraftPlacement& sphere : object.spheres)
      object.bounds.grow(Bounds{{-1, -1, -1}, {1, 1, 1}}.under(sphere.transform));
    int height = 0;
    std::erase_if(object.instances, [&](const DraftPlacement& instance) {
      height = std::max(height, 1 + visit(instance.content, depth + 1));
      if (drafts_[instance.content].bounds.empty()) return true;
      const Bounds bounds = drafts_[instance.content].bounds.under(instance.transform);
      if (!in_range(bounds.lower) || !in_range(bounds.upper)) {
        diagnostics_.report(
            Finding::fallback, {},
            "an instance of \"" + drafts_[instance.content].name + "\" reaches beyond 1e12 and was left out");
        return true;
      }
      object.bounds.grow(bounds);
      return false;
    });
    order.push_back(id);
    return heights_[id] = height;
  }

  std::vector<std::uint32_t> order;

 private:
  static constexpr int unseen = -1, open = -2;

  Drafts& drafts_;
  Diagnostics& diagnostics_;
  std::vector<int> heights_;
};

void add_counts(const DraftObject& object, double times, SceneSummary::Counts& counts) {
  const auto& quads = object.geometry.quads;
  const auto pairs =
      static_cast<double>(std::ranges::count_if(quads, [](const Quad& q) { return q.vertices[2] != q.vertices[3]; }));
  counts.shapes += times * static_cast<double>(object.geometry.shapes.size());
  counts.triangles += times * (static_cast<double>(quads.size()) + pairs);
  counts.quads += times * pairs;
  counts.spheres += times * static_cast<double>(object.spheres.size());
  counts.instances += times * static_cast<double>(object.instances.size());
}

}  // namespace

std::vector<std::uint32_t> resolve_hierarchy(Drafts& drafts, Diagnostics& diagnostics, SceneSummary& summary) {
  Walk walk(drafts, diagnostics);
  walk.visit(0, 0);
  drafts[0].uses = 1;
  for (const std::uint32_t id : walk.order | std::views::reverse) {
    const DraftObject& object = drafts[id];
    if (object.uses == 0) continue;
    for (const DraftPlacement& instance : object.instances) drafts[instance.content].uses += object.uses;
    add_counts(object, 1, summary.unique);
    add_counts(object, object.uses, summary.instanced);
  }
  std::erase_if(walk.order, [&](std::uint32_t id) { return drafts[id].uses == 0; });
  return std::move(walk.order);
}

}  // namespace motu
