#include "render/atlas/surfaces.h"

#include <map>
#include <numbers>

#include "scene/scene_data.h"
#include "scene/written_instance.h"

namespace motu {
namespace {

constexpr std::size_t most_facets = std::size_t{1} << 27;

Transform placed_by(const Pose& pose) { return {pose.outward, pose.position}; }

/// The inverse of what the surface stage makes of a hit.
Vec3d point_of_revolution(const RevolutionRecord& shape, double u, double v) {
  const double span = double{shape.last} - shape.first;
  const double along = shape.profile == Revolution::Profile::circle
                           ? std::cos(std::lerp(std::acos(double{shape.first}), std::acos(double{shape.last}), v))
                           : shape.first + span * v;
  const double share = (along - shape.first) / span;
  const double radius =
      shape.quadric.is_disk ? along : std::sqrt(std::max((shape.a * along + shape.b) * along + shape.c, 0.));
  const double angle =
      std::atan2(shape.start.y + shape.drift.y * share, shape.start.x + shape.drift.x * share) + u * shape.turn;
  return {radius * std::cos(angle), radius * std::sin(angle), shape.quadric.is_disk ? 0 : along};
}

}  // namespace

/// Goes down the trees as a ray would that met every box, but only into the instances that hold a part.
class Surfaces::Walker {
 public:
  Walker(const GeometryView& geometry, float time, Surfaces& to) : geometry_(geometry), to_(to) {
    for (SurfacePart& part : to.parts_) parts_[{part.instance, part.shape}] = &part;
    hit_.object = geometry.world;
    hit_.time = time;
    enter(geometry.root, 0, Transform::translate(geometry.anchor));
  }

 private:
  /// One visit to an object.
  struct Stay {
    std::uint64_t instance;
    Transform world_from_object;
    bool has_parts;
    std::optional<std::uint32_t> way;
  };

  bool has_parts(std::uint64_t first_instance, std::uint64_t count) const {
    const auto next = parts_.lower_bound({first_instance, 0});
    return next != parts_.end() && next->first.first - first_instance < count;
  }

  void enter(Ref start, std::uint64_t instance, const Transform& world_from_object) {
    Stay stay{instance, world_from_object, has_parts(instance, 1)};
    visit(start, stay);
  }

  void visit(Ref ref, Stay& stay) {
    if (kind_of(ref) == Kind::quads) {
      if (stay.has_parts) take_quads(ref, stay);
      return;
    }
    const WrittenInstance written(hit_.object, ref);
    if (written.instance) {
      const int segments = static_cast<int>(written.segments.size());
      return follow(segments ? written.segments[SegmentTime(hit_.time, segments).index].instance : *written.instance,
                    stay);
    }
    const std::byte* record = hit_.object + byte_offset(ref);
    if (kind_of(ref) == Kind::tagged && static_cast<RecordTag>(*record) == RecordTag::quadric && stay.has_parts)
      take(record, Hit::Form::quadric, 0, stay);
    const WrittenChildren children(hit_.object, ref);
    for (int i = 0; i < children.count(); ++i) visit(children.ref(i), stay);
  }

  void follow(const Instance& instance, const Stay& outer) {
    const std::byte* parent = hit_.object;
    hit_.path[hit_.depth++] = &instance;
    const std::uint64_t id = hit_.instance_id(geometry_);
    const bool is_numbered = !instance.placement.edited && instance.index != Instance::local_frame;
    if (!is_numbered ||
        (has_parts(id, reinterpret_cast<const ObjectHeader*>(parent)->id_stride) && !geometry_.edits.hides(id))) {
      hit_.object = geometry_.object(instance);
      enter(instance.start, id, outer.world_from_object * placed_by(hit_.pose(hit_.depth - 1)));
    }
    hit_.object = parent;
    --hit_.depth;
  }

  void take_quads(Ref ref, Stay& stay) {
    const std::byte* record = hit_.object + byte_offset(ref);
    const auto& leaf = *reinterpret_cast<const QuadLeaf*>(record);
    for (int quad = 0; quad < leaf.quad_count; ++quad) {
      const int second = quad + QuadLeaf::max_quads;
      take(record, Hit::Form::triangle, quad, stay);
      if (leaf.corner(second, 1) != leaf.corner(second, 2)) take(record, Hit::Form::triangle, second, stay);
    }
  }

  void take(const std::byte* leaf, Hit::Form form, int element, Stay& stay) {
    hit_.leaf = leaf;
    hit_.form = form;
    hit_.element = static_cast<std::uint8_t>(element);
    const Shape shape = hit_.shape(geometry_);
    const auto part = parts_.find({stay.instance, shape.id});
    if (part == parts_.end() || shape.visibility == 0) return;
    if (++facets_ > most_facets)
      throw Error("the shapes to bake have over {} triangles, which is the limit", most_facets);
    if (!stay.way) {
      stay.way = to_.ways_.size();
      to_.ways_.push_back({hit_, stay.world_from_object});
    }
    part->second->record = shape;
    part->second->facets.push_back({leaf, *stay.way, hit_.primitive(), form, hit_.element});
  }

  const GeometryView& geometry_;
  Surfaces& to_;
  std::map<std::pair<std::uint64_t, std::uint32_t>, SurfacePart*> parts_;
  Hit hit_{};
  std::size_t facets_ = 0;
};

std::string SurfacePart::title() const {
  const std::string own = name.empty() ? fmt::format("shape {}", shape) : fmt::format("\"{}\"", name);
  return copy == 0 ? own : fmt::format("copy {} of {}", copy, own);
}

Surfaces::Surfaces(const Scene& scene, const Bake& bake, float time) {
  for (const PlacedShape& placed : choose_shapes(scene, bake)) {
    const PackedScene* home = scene.data().home_of_shape(placed.shape);
    parts_.push_back({placed, {}, home ? home->directory.bake_uvs_of(placed.shape) : std::span<const Vec2f>()});
  }
  const Walker walker(scene.data().view.geometry, time, *this);
  for (SurfacePart& part : parts_) {
    // A sliver is in several leaves.
    std::ranges::stable_sort(part.facets, {}, &Facet::primitive);
    part.facets.erase(std::ranges::unique(part.facets, {}, &Facet::primitive).begin(), part.facets.end());
  }
  std::erase_if(parts_, [](const SurfacePart& part) { return part.facets.empty(); });
  if (parts_.empty()) throw Error("there is nothing to bake; expected a mesh or a quadric that some ray can see");
}

Vec3d Surfaces::place_on(const Hit& hit, double a, double b) {
  a = std::clamp(a, 0., 1.);
  if (hit.form == Hit::Form::triangle) {
    b = std::clamp(b, 0., 1 - a);
    return {1 - a - b, a, b};
  }
  b = std::clamp(b, 0., 1.);
  if (hit.quadric().is_revolution) return point_of_revolution(hit.revolution(), a, b);
  constexpr double pi = std::numbers::pi;
  const bool is_disk = hit.quadric().is_disk;
  const double radius = is_disk ? 1 - b : std::sin(pi * b);
  return {radius * std::cos(2 * pi * a), radius * std::sin(2 * pi * a), is_disk ? 0 : -std::cos(pi * b)};
}

Vec3d Surfaces::position(const Facet& facet, double a, double b) const {
  const Hit hit = hit_of(facet);
  const Vec3d at = place_on(hit, a, b);
  Vec3d local{0, 0, 0};
  if (facet.is_quadric()) {
    local = placed_by(Pose(hit.quadric().placement)).point(at);
  } else {
    for (int k = 0; k < 3; ++k) local += hit.quads().vertex(hit.quads().corner(hit.element, k)).as<double>() * at[k];
  }
  return ways_[facet.way].world_from_object.point(local);
}

std::pair<double, double> Surfaces::lengths(const Facet& facet) const {
  const int steps = facet.is_quadric() ? 8 : 1;
  const double across = facet.is_quadric() ? 0.5 : 0, step = 1. / steps;
  std::pair<double, double> sums;
  for (int i = 0; i < steps; ++i) {
    sums.first += length(position(facet, (i + 1) * step, across) - position(facet, i * step, across));
    sums.second += length(position(facet, across, (i + 1) * step) - position(facet, across, i * step));
  }
  return sums;
}

double Surfaces::area(const Facet& facet) const {
  if (facet.is_quadric()) return lengths(facet).first * lengths(facet).second;
  const Vec3d first = position(facet, 0, 0);
  return length(cross(position(facet, 1, 0) - first, position(facet, 0, 1) - first)) / 2;
}

}  // namespace motu
