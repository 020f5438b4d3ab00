#include "scene/hierarchy.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <ranges>

namespace motu {
namespace {

/// About all that the instance shows, at any time.
Bounds swept_bounds(const DraftObject& parent, const DraftInstance& instance, const DraftObject& content) {
  const int keys = parent.extra_of(instance.extra()).keys;
  const Transform first = parent.key_of(instance);
  if (keys == 1) return content.bounds.under(first);
  Bounds bounds;
  double reach = 0;  // From the instance's position.
  for (int key = 0; key < keys; ++key) {
    const Transform transform = parent.key_of(instance, key);
    bounds.grow(content.bounds.under(transform));
    if (transform.linear == first.linear) continue;
    for (const Transform& turned : {transform, first}) {
      reach = std::max(reach, content.bounds.under({turned.linear}).reach());
    }
  }
  for (int key = 0; reach > 0 && key < keys; ++key) {
    const Vec3d position = parent.key_of(instance, key).translation, margin{reach, reach, reach};
    bounds.grow({position - margin, position + margin});
  }
  return bounds;
}

/// Of some of an object's instances.
struct Survey {
  Bounds bounds, seen_bounds;
  std::vector<std::size_t> dropped;

  static Survey joined(Survey a, const Survey& b) {
    a.bounds.grow(b.bounds);
    a.seen_bounds.grow(b.seen_bounds);
    a.dropped.insert(a.dropped.end(), b.dropped.begin(), b.dropped.end());
    return a;
  }
};

Survey survey_instances(const Drafts& drafts, const DraftObject& object) {
  std::vector<const DraftObject*> contents;
  contents.reserve(object.contents.size());
  for (const DraftContent& content : object.contents) contents.push_back(&drafts[content.object]);
  const auto over = [&](const tbb::blocked_range<std::size_t>& range, Survey survey) {
    for (std::size_t i = range.begin(); i != range.end(); ++i) {
      const DraftInstance& instance = object.instances[i];
      const DraftObject& content = *contents[instance.content];
      const Bounds bounds = content.bounds.empty() ? Bounds{} : swept_bounds(object, instance, content);
      if (!in_range(bounds.lower) || !in_range(bounds.upper)) {
        survey.dropped.push_back(i);
        continue;
      }
      survey.bounds.grow(bounds);
      if (!content.seen_bounds.empty() && object.extra_of(instance.extra()).controls.visibility.any())
        survey.seen_bounds.grow(bounds);
    }
    return survey;
  };
  return tbb::parallel_reduce(tbb::blocked_range<std::size_t>(0, object.instances.size(), 4096), Survey{}, over,
                              Survey::joined);
}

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

    int height = 0;
    for (const DraftContent& content : object.contents) height = std::max(height, 1 + visit(content.object, depth + 1));
    object.close();
    const Survey survey = survey_instances(drafts_, object);
    object.bounds.grow(survey.bounds);
    object.seen_bounds.grow(survey.seen_bounds);
    for (const std::size_t i : survey.dropped) {
      DraftContent& content = object.contents[object.instances[i].content];
      object.instances[i].content = DraftInstance::gone;
      --content.instances;
      if (const DraftObject& shown = drafts_[content.object]; !shown.bounds.empty()) {
        diagnostics_.report(Finding::fallback, {},
                            "an instance of \"" + shown.name + "\" reaches beyond 1e12 and was left out");
      }
    }
    object.counts.instances = static_cast<double>(object.instances.size() - survey.dropped.size());
    add_counts(object.counts, 1, object.expanded);
    for (const DraftContent& content : object.contents)
      add_counts(drafts_[content.object].expanded, static_cast<double>(content.instances), object.expanded);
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

}  // namespace

std::vector<std::uint32_t> resolve_hierarchy(Drafts& drafts, Diagnostics& diagnostics, SceneSummary& summary) {
  Walk walk(drafts, diagnostics);
  for (std::uint32_t id = 1; id < drafts.size(); ++id) {
    drafts[id].uses = drafts[id].later_uses;
    if (drafts[id].uses > 0) walk.visit(id, 1);
  }
  walk.visit(0, 0);
  summary.instanced = drafts[0].expanded;
  drafts[0].uses = 1;
  for (const std::uint32_t id : walk.order | std::views::reverse) {
    const DraftObject& object = drafts[id];
    if (object.uses == 0) continue;
    for (const DraftContent& content : object.contents)
      drafts[content.object].uses += object.uses * static_cast<double>(content.instances);
    add_counts(object.counts, 1, summary.unique);
  }
  std::erase_if(walk.order, [&](std::uint32_t id) { return drafts[id].uses == 0 || drafts[id].is_foreign; });
  return std::move(walk.order);
}

void number_instances(Drafts& drafts, std::span<const std::uint32_t> order) {
  for (const std::uint32_t id : order) {
    DraftObject& object = drafts[id];
    double most_ids = 1;
    for (const DraftContent& shown : object.contents) {
      const DraftObject& content = drafts[shown.object];
      object.id_stride = std::max(object.id_stride, 1 + content.numbered_instances * content.id_stride);
      most_ids = std::max(most_ids, content.id_count);
    }
    object.numbered_instances = object.instances.size();
    object.id_count = 1 + static_cast<double>(object.numbered_instances) * most_ids;
  }
}

}  // namespace motu
