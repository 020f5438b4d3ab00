#include "scene/instance_parts.h"

#include <tbb/parallel_for.h>

#include <queue>

#include "bvh/quantise.h"
#include "scene/frames.h"

namespace motu {
namespace {

bool keeps_axes(const Matrix3<double>& linear) {
  const auto is_on_an_axis = [](const Vec3d& v) { return dot(absolute(v), {1, 1, 1}) < 1.01 * length(v); };
  return is_on_an_axis(linear.x) && is_on_an_axis(linear.y) && is_on_an_axis(linear.z);
}

}  // namespace

InstanceParts::InstanceParts(const Drafts& drafts, DraftObject& parent, const std::byte* block)
    : parent_(parent), block_(block) {
  for (const DraftContent& content : parent.contents) {
    const DraftObject& object = drafts[content.object];
    add_part(object, object.packed.start, object.packed.box);
    parts_.back().uses = content.instances;
  }
  open_largest();
  tbb::parallel_for(std::size_t{0}, parts_.size(), [&](std::size_t i) {
    InstancePart& part = parts_[i];
    if (part.box.empty()) return;
    part.silhouette.emplace(block + part.object->packed.line * line_bytes, part.start, part.box, part.uses);
  });
}

void InstanceParts::add_part(const DraftObject& object, Ref start, const Box& box) {
  parts_.push_back({&object, start, box});
  if (box.empty() || !(box.area() > 0)) return;
  const WrittenChildren children(block_ + object.packed.line * line_bytes, start);
  parts_.back().children = children.count();
  for (int i = 0; i < children.count(); ++i) parts_.back().overlap += children.box(i).area() / box.area();
}

float InstanceParts::gain_of_opening(std::size_t i) const {
  if (!is_kept(i)) return 0;
  const DraftInstance& instance = instance_at(i);
  const InstancePart& part = parts_[instance.content];
  // With more than two keys, each leaf would need every segment.
  if (part.children == 0 || parent_.extra_of(instance.extra()).keys > 2) return 0;
  // With more overlap, a ray would enter several children where it entered the whole once. An object that is placed
  // once, and keeps its boxes there, is worth that: it is an element of a set, and others lie in it.
  const Matrix3<double> linear = parent_.key_of(instance).linear;
  const bool is_element = part.object->uses == 1 && keeps_axes(linear);
  const float appeal = ((is_element ? 8 : 1.6f) - part.overlap) / static_cast<float>(part.children);
  if (!(appeal > 0)) return 0;
  const Bounds bounds = bounds_of(part.box).under({linear});
  return appeal * Box{Float4{}, to_float4((bounds.upper - bounds.lower).as<float>())}.area();
}

/// The gains and places of the `count` instances that would gain most, and perhaps of some more.
std::vector<std::pair<float, std::uint32_t>> InstanceParts::most_to_gain(std::size_t count) const {
  PagedVector<float> gains(size());
  tbb::parallel_for(std::size_t{0}, size(), [&](std::size_t i) { gains[i] = gain_of_opening(i); });
  float least = 0;
  if (constexpr int shift = 19; gains.size() > 1 << 16) {
    std::vector<std::size_t> histogram(1 << (31 - shift));
    for (const float gain : gains) ++histogram[std::bit_cast<std::uint32_t>(std::abs(gain)) >> shift];
    std::uint32_t bin = histogram.size();
    for (std::size_t above = 0; bin > 0 && above < count;) above += histogram[--bin];
    least = std::bit_cast<float>(bin << shift);
  }
  std::vector<std::pair<float, std::uint32_t>> most;
  for (std::uint32_t i = 0; i < gains.size(); ++i) {
    if (gains[i] > 0 && gains[i] >= least) most.emplace_back(gains[i], i);
  }
  return most;
}

/// Replaces the largest parts by their children, while the allowance of extra leaves lasts.
void InstanceParts::open_largest() {
  const std::size_t whole = size();
  const bool is_world = parent_.is_world;
  // The share is what 80 bytes an instance leave room for. If the world has few, all may be opened.
  auto spare = static_cast<std::int64_t>(whole / 28 + (is_world ? std::min<std::size_t>(node_width * whole, 1000) : 0));
  // A set's elements are merged far down.
  double placed_once = 0;
  for (const InstancePart& part : parts_) {
    const SceneSummary::Counts& counts = part.object->counts;
    if (part.object->uses == 1) placed_once += counts.triangles / 2 + counts.instances + counts.curve_segments;
  }
  spare += static_cast<std::int64_t>(std::min(placed_once / 64, 400'000.));
  if (spare == 0) return;
  std::priority_queue largest(std::less<>(), most_to_gain(spare));
  while (spare > 0 && !largest.empty() && largest.top().first > 0) {
    const std::uint32_t place = largest.top().second;
    largest.pop();
    DraftInstance& instance = place < whole ? parent_.instances[place] : opened_[place - whole].instance;
    Opened child{instance, place < whole ? place : opened_[place - whole].index};
    const std::uint32_t part = instance.content;
    instance.content = DraftInstance::gone;
    const DraftObject& object = *parts_[part].object;
    const WrittenChildren children(block_ + object.packed.line * line_bytes, parts_[part].start);
    --parts_[part].uses;
    if (parts_[part].first_child == 0) {
      parts_[part].first_child = static_cast<std::uint32_t>(parts_.size());
      for (int i = 0; i < children.count(); ++i) add_part(object, children.ref(i), children.box(i));
    }
    for (int i = 0; i < children.count(); ++i) {
      child.instance.content = parts_[part].first_child + i;
      ++parts_[child.instance.content].uses;
      opened_.push_back(child);
      largest.emplace(gain_of_opening(size() - 1), size() - 1);
    }
    spare -= children.count() - 1;
  }
}

bool InstanceParts::is_kept(std::size_t i) const {
  const DraftInstance& instance = instance_at(i);
  return instance.content != DraftInstance::gone && !parts_[instance.content].box.empty() &&
         parent_.extra_of(instance.extra()).controls.visibility.any();
}

Vec3f InstanceParts::centre(std::size_t i) const {
  const DraftInstance& instance = instance_at(i);
  const InstancePart& part = parts_[instance.content];
  const Vec3d own = part.object->anchor + to_vec3((part.box.lower + part.box.upper) * 0.5f).as<double>();
  return (parent_.key_of(instance).point(own) - parent_.anchor).as<float>();
}

PlacedPart InstanceParts::take(std::size_t i) const {
  const DraftInstance& instance = instance_at(i);
  const std::size_t whole = parent_.instances.size();
  return {place(instance.content, instance.extra(), parent_.key_of(instance)), instance.content, instance.extra(),
          i < whole ? static_cast<std::uint32_t>(i) : opened_[i - whole].index};
}

Placement InstanceParts::place(std::uint32_t part, std::uint32_t extra, const Transform& transform) const {
  const InstanceExtra own = parent_.extra_of(extra);
  Placement placement =
      make_placement({transform.linear, transform.point(parts_[part].object->anchor)}, parent_.anchor);
  placement.visibility = ray_kinds_of(own.controls.visibility);
  placement.moves = own.keys > 1;
  placement.relinks = own.controls.lit_by.has_value();
  return placement;
}

}  // namespace motu
