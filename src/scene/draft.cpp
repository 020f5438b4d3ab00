#include "scene/draft.h"

#include <utility>

#include "motu/error.h"
#include "scene/frames.h"

namespace motu {

void PackedTotals::add(const PackedTotals& other) {
  bytes.nodes += other.bytes.nodes;
  bytes.geometry += other.bytes.geometry;
  bytes.attributes += other.bytes.attributes;
  bytes.instances += other.bytes.instances;
  has_tags |= other.has_tags;
  deforms |= other.deforms;
  moves |= other.moves;
}

void add_counts(const SceneSummary::Counts& own, double times, SceneSummary::Counts& counts) {
  using Counts = SceneSummary::Counts;
  for (const auto count : {&Counts::shapes, &Counts::triangles, &Counts::quads, &Counts::spheres, &Counts::disks,
                           &Counts::revolutions, &Counts::curve_segments, &Counts::instances}) {
    counts.*count += times * own.*count;
  }
}

void DraftParts::add_instance(std::uint32_t object, bool may_round, std::span<const Transform> instance_keys,
                              const InstanceControls& controls) {
  if (instances.size() >= max_object_lines) throw Error("one object has over 2^28 instances, which is the limit");
  const auto [place, is_new] = content_places.try_emplace(object, contents.size());
  if (is_new) contents.push_back({object});
  ++contents[place->second].instances;
  const bool is_plain = may_round && instance_keys.size() == 1 && controls == InstanceControls{};
  DraftInstance instance{instance_keys[0].linear.as<float>(), place->second, !is_plain, instance_keys[0].translation};
  if (!is_plain) instance.linear.x.x = std::bit_cast<float>(static_cast<std::uint32_t>(extras.size()));
  instances.push_back(instance);
  if (is_plain) return;
  extras.push_back({controls, keys.size(), static_cast<int>(instance_keys.size())});
  for (const Transform& key : instance_keys) keys.push_back(key);
}

Bounds DraftParts::unit_bounds(const DraftQuadric& quadric) const {
  if (quadric.revolution == DraftQuadric::whole) {
    const double depth = quadric.is_disk ? 0 : 1;
    return {{-1, -1, -depth}, {1, 1, depth}};
  }
  const UnitRevolution& unit = revolutions[quadric.revolution];
  constexpr double rounding = 0x1p-22;  // Of the numbers in its record.
  const double widest = std::sqrt(unit.widest * unit.widest + 8 * rounding), margin = quadric.is_disk ? 0 : rounding;
  return {{-widest, -widest, std::min(unit.from.z, unit.to.z) - margin},
          {widest, widest, std::max(unit.from.z, unit.to.z) + margin}};
}

void DraftObject::close() {
  if (std::exchange(closed, true)) return;
  const auto include = [&](const Bounds& part, bool seen) {
    bounds.grow(part);
    if (seen) seen_bounds.grow(part);
  };
  for (const DraftMesh& mesh : meshes) include(mesh.bounds, geometry.shapes[mesh.shape].visibility);
  for (const DraftQuadric& quadric : quadrics) {
    include(unit_bounds(quadric).under(quadric.transform), geometry.shapes[quadric.shape].visibility);
    ++(quadric.revolution != DraftQuadric::whole ? counts.revolutions
       : quadric.is_disk                         ? counts.disks
                                                 : counts.spheres);
  }
  include(curve_bounds, true);
  is_centred = instances.empty() && anchor_of(*this) == Vec3d{0, 0, 0};
  counts.shapes = static_cast<double>(geometry.shapes.size());
  counts.quads = static_cast<double>(
      std::ranges::count_if(geometry.quads, [](const Quad& quad) { return quad.vertices[2] != quad.vertices[3]; }));
  counts.triangles = counts.quads + static_cast<double>(geometry.quads.size());
  counts.curve_segments = static_cast<double>(curves.size());
}

std::uint32_t add_local_frame(Drafts& drafts, DraftObject& parent, const Transform& placement) {
  const auto place = static_cast<std::uint32_t>(drafts.size());
  DraftObject& frame = drafts.emplace_back("", parent.id);
  frame.local_frame = true;
  frame.uses = parent.uses;
  parent.add_instance(place, false, {&placement, 1});
  return place;
}

}  // namespace motu
