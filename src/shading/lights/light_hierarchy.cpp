#include "shading/lights/light_hierarchy.h"

#include <cmath>
#include <utility>

#include "math/motion.h"
#include "motu/error.h"
#include "shading/lights/ball_map.h"
#include "shading/lights/light_forest.h"

namespace motu {
namespace {

using Matrix = Matrix3<double>;

constexpr double roundoff = 0x1p-24;
/// Gathers count words in 31 bits.
constexpr std::size_t max_segments = std::size_t{1} << 26;

Matrix absolute(const Matrix& m) { return {absolute(m.x), absolute(m.y), absolute(m.z)}; }
Matrix operator+(const Matrix& a, const Matrix& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
double norm(const Matrix& m) { return std::sqrt(dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z)); }

/// How much a trip into the map's space and back magnifies rounding errors (after Skeel 1979). Scaling the object's own
/// axes adds nothing to it.
double magnification(const Matrix& m) { return norm(absolute(m) * absolute(m.inverse())); }

/// About how much larger the map makes surfaces whose normals are within `normals`.
double area_scale(const Matrix& m, const Bounds& normals) {
  const Matrix cofactors = m.cofactors();
  const Vec3d mean = normals.centre(), spread = normals.half();
  const Vec3d turned = cofactors * mean;
  const double spread_out = norm({cofactors.x * spread.x, cofactors.y * spread.y, cofactors.z * spread.z});
  return std::sqrt((dot(turned, turned) + spread_out * spread_out) / (dot(mean, mean) + dot(spread, spread)));
}

Bounds normals_under(const Matrix& m, const Bounds& normals) {
  const Bounds turned = normals.under({m.inverse().transposed()});
  const double size = length(turned.centre());
  if (!(length(turned.half()) < size)) return LightCluster::all_directions;
  return {turned.lower / size, turned.upper / size};
}

}  // namespace

LightHierarchy::Sweep LightHierarchy::Sweep::operator*(const Sweep& first) const {
  const Transform largest{absolute(first.middle.linear) + first.slack.linear,
                          absolute(first.middle.translation) + first.slack.translation};
  const Transform inner = Transform{absolute(middle.linear)} * first.slack, outer = slack * largest;
  return {middle * first.middle, {inner.linear + outer.linear, inner.translation + outer.translation}};
}

Bounds LightHierarchy::Sweep::of(const Bounds& bounds) const {
  const Bounds placed = bounds.under(middle);
  const Vec3d margin = slack.point(absolute(bounds.centre()) + bounds.half());
  return {placed.lower - margin, placed.upper + margin};
}

/// From the space of one object out to the world.
struct LightHierarchy::Way {
  Sweep whole;
  Transform fixed;          ///< As far as the nearest moving instance, or the world.
  std::int32_t outer = -1;  ///< The frame of that instance.
  Vec3d origin{0, 0, 0};    ///< Of the outermost frame, if there is one.
  double drift = 0, blur = 0;
  std::uint64_t id = 0;  ///< In the expanded hierarchy.
  bool hittable = true, hidden = false;
};

struct LightHierarchy::Visitor {
  std::span<const LightCluster> objects;
  const EditView& edits;
  const std::function<void(const LightPlacement&)>& visit;
};

LightHierarchy::LightHierarchy(const LightTable& table, const Sources& sources)
    : parents_(sources.parents.copy()),
      children_(sources.children.copy()),
      movers_(sources.movers.copy()),
      links_(table.links, table.links + children_.size()),
      segments_(table.segments, table.segments + sources.segments),
      open_parent_(static_cast<std::int32_t>(parents_.size()) - 1) {
  if (parents_.empty()) add_parent(0);
}

std::int32_t LightHierarchy::add_parent(std::int32_t object) { return open_parent_ = add_leaf(object); }

std::int32_t LightHierarchy::add_leaf(std::int32_t object) {
  parents_.push_back({object, object > 0 ? 1 : 0, {static_cast<std::int32_t>(links_.size()), 0}});
  return static_cast<std::int32_t>(parents_.size() - 1);
}

void LightHierarchy::add_instance(const Link& link, std::int32_t content, std::span<const Transform> keys) {
  Parent& parent = parents_[open_parent_];
  links_.push_back({link.index, parent.placements, parents_[content].links});
  parent.placements += parents_[content].placements;
  ++parent.links.count;
  children_.push_back({keys[0], content, keys.size() > 1 ? static_cast<std::int32_t>(movers_.size()) : -1, link});
  if (keys.size() > 1) movers_.push_back(add_segments(keys));
}

void LightHierarchy::reopen(std::int32_t parent) {
  if (std::exchange(open_parent_, parent) == parent) return;
  // A parent's links are in a row, so its own move to the end.
  LightLinks& links = parents_[parent].links;
  const std::int32_t first = std::exchange(links.first, static_cast<std::int32_t>(links_.size()));
  for (std::int32_t i = first; i < first + links.count; ++i) {
    links_.push_back(links_[i]);
    children_.push_back(children_[i]);
  }
}

LightHierarchy::Mover LightHierarchy::add_segments(std::span<const Transform> keys) {
  const std::size_t count = keys.size() - 1;
  if (segments_.size() + count > max_segments)
    throw Error("the moving instances of lights have too many keys; expected at most {} in all", max_segments);
  Mover mover{.first_segment = static_cast<std::int32_t>(segments_.size()),
              .segment_count = static_cast<std::int32_t>(count)};
  const Matrix middle = MotionSegment(keys[count / 2], keys[count / 2 + 1]).at(count % 2 ? 0 : -0.5).linear;
  Bounds path = Bounds::at(keys.back().translation), columns[3];
  for (std::size_t i = 0; i < count; ++i) {
    const MotionSegment segment(keys[i], keys[i + 1]);
    const auto& [velocity, spin, stretch] = segment.motion;
    segments_.push_back({segment.halfway.linear.as<float>(), stretch.as<float>(),
                         (segment.halfway.translation - keys[0].translation).as<float>(), velocity.as<float>(),
                         spin.as<float>()});
    path.grow(Bounds::at(keys[i].translation));
    // A float time is coarser within a segment, the more segments there are.
    mover.travel = std::max(mover.travel, length(velocity) * static_cast<double>(count));
    const double change = length(spin) + norm(stretch);
    if (change > 0) {
      const double condition = std::max(BallMap(keys[i].linear).condition(), BallMap(keys[i + 1].linear).condition());
      mover.drift = std::max(mover.drift, roundoff * condition * (16 + change * static_cast<double>(count)));
    }
    constexpr int steps = 16;
    const double margin = change * std::max(norm(keys[i].linear), norm(keys[i + 1].linear)) / (2 * steps);
    for (int step = 0; step <= (change > 0 ? steps : 0); ++step) {
      const Matrix away = absolute(segment.at(static_cast<double>(step) / steps - 0.5).linear + middle * -1.);
      for (int axis = 0; axis < 3; ++axis)
        columns[axis].grow(Bounds::at((axis == 0   ? away.x
                                       : axis == 1 ? away.y
                                                   : away.z) +
                                      Vec3d{margin, margin, margin}));
    }
  }
  mover.sweep = {{middle, path.centre()}, {{columns[0].upper, columns[1].upper, columns[2].upper}, path.half()}};
  return mover;
}

std::int32_t LightHierarchy::add_frame(const Way& way, const Transform& fixed) {
  frames_.push_back({.linear = fixed.linear.as<float>(),
                     .shift = way.outer < 0 ? Vec3f{0, 0, 0} : fixed.translation.as<float>(),
                     .outer = way.outer,
                     .drift = static_cast<float>(way.drift),
                     .blur = static_cast<float>(way.blur)});
  return static_cast<std::int32_t>(frames_.size() - 1);
}

LightHierarchy::Way LightHierarchy::enter(Way way, const Child& child) {
  const Matrix outer = way.whole.middle.linear;
  // The tracer holds an instance's position to 32 bits.
  way.blur += (way.drift + 0x1p-31) * length(absolute(outer) * absolute(child.transform.translation));
  way.hittable &= child.link.hittable;
  way.id += child.link.id;
  way.whole = way.whole * (child.mover < 0 ? Sweep{child.transform} : movers_[child.mover].sweep);
  way.drift += 6 * roundoff * magnification(way.whole.middle.linear);
  if (child.mover < 0) {
    way.fixed = way.fixed * child.transform;
    return way;
  }
  const Mover& mover = movers_[child.mover];
  const Transform fixed = way.fixed * Transform::translate(child.transform.translation);
  if (way.outer < 0) way.origin = fixed.translation;
  way.outer = add_frame(way, fixed);
  frames_.back().first_segment = mover.first_segment;
  frames_.back().segment_count = mover.segment_count;
  way.fixed = {};
  way.drift += mover.drift * BallMap(outer).condition() / 3;
  way.blur += way.drift * mover.travel * norm(outer);
  return way;
}

void LightHierarchy::walk(const Parent& parent, const Way& way, const Visitor& visitor) {
  if (parent.object > 0) {
    LightCluster bounds = way.hidden ? LightCluster{} : visitor.objects[parent.object];
    if (bounds.flux > 0) {
      const Matrix& linear = way.whole.middle.linear;
      bounds.positions = way.whole.of(bounds.positions);
      bounds.flux *= area_scale(linear, bounds.normals);
      bounds.normals = way.whole.turns() ? LightCluster::all_directions : normals_under(linear, bounds.normals);
    }
    visitor.visit({way.outer < 0 ? way.fixed.translation : way.origin, parent.object, add_frame(way, way.fixed),
                   way.hittable, bounds});
  }
  for (const Child& child : std::span(children_).subspan(parent.links.first, parent.links.count)) {
    Way inner = enter(way, child);
    inner.hidden |= !child.link.edited && visitor.edits.hides(inner.id);
    walk(parents_[child.content], inner, visitor);
  }
}

void LightHierarchy::expand(const Vec3d& anchor, std::span<const LightCluster> objects, const EditView& edits,
                            const std::function<void(const LightPlacement&)>& visit) {
  if (parents_.empty()) return;
  walk(parents_[open_parent_], {{Transform::translate(anchor)}, Transform::translate(anchor)}, {objects, edits, visit});
}

void LightHierarchy::describe(LightTable& table) const {
  table.frames = frames_.data();
  table.segments = segments_.data();
  table.links = links_.data();
  if (!parents_.empty()) table.world_links = parents_[open_parent_].links;
  table.has_motion |= !segments_.empty();
}

std::size_t LightHierarchy::bytes() const { return bytes_in(links_, frames_, segments_); }
std::size_t LightHierarchy::source_bytes() const { return bytes_in(parents_, children_, movers_); }

}  // namespace motu
