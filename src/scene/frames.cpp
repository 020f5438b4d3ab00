#include "scene/frames.h"

#include <tbb/parallel_for.h>

#include <map>
#include <optional>
#include <span>
#include <utility>

#include "scene/curve_frames.h"

namespace motu {
namespace {

/// The middle of bounds that lie well away from zero, on a grid so coarse that subtracting it from a float is exact.
Vec3d anchor_for(const Bounds& bounds) {
  Vec3d anchor{0, 0, 0};
  if (bounds.empty() || !std::isnormal(bounds.size())) return anchor;
  const double grid = std::ldexp(1, std::ilogb(bounds.size()));
  for (int axis = 0; axis < 3; ++axis) {
    const double centre = bounds.centre()[axis];
    if (std::abs(centre) > 2 * bounds.size()) anchor[axis] = std::round(centre / grid) * grid;
  }
  return anchor;
}

/// A size, as a power of two, and a place in the grid of that size.
using Cell = std::array<double, 4>;

/// The cell whose frame the mesh needs, if baking would move its vertices by over a thousandth of an edge.
std::optional<Cell> cell_for(const DraftMesh& mesh, const Vec3d& anchor) {
  constexpr double edges_in_a_frame = 0x1p14;
  const Vec3d centre = mesh.bounds.centre() - anchor;
  const double distance = std::max({std::abs(centre.x), std::abs(centre.y), std::abs(centre.z)});
  const bool rounded_already = mesh.transform == Transform{};
  if (rounded_already || distance <= edges_in_a_frame * mesh.mean_edge || distance <= 64 * mesh.bounds.size())
    return {};
  if (!std::isnormal(mesh.mean_edge)) return {};
  // Few sizes, so that neighbours tend to share a frame.
  const double size = std::ldexp(1, std::ilogb(edges_in_a_frame * mesh.mean_edge) & ~3);
  return Cell{size, std::floor(centre.x / size), std::floor(centre.y / size), std::floor(centre.z / size)};
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& from, std::size_t first, std::size_t count) {
  to.insert(to.end(), from.begin() + first, from.begin() + first + count);
}

/// `place` is that of its shape in `to`.
void copy_mesh(DraftMesh mesh, const DraftObject& from, DraftObject& to, std::uint32_t place) {
  const QuadMesh& source = from.geometry;
  QuadMesh& target = to.geometry;
  Shape shape = source.shapes[mesh.shape];
  const auto first_vertex = static_cast<std::uint32_t>(target.positions.size());
  append(target.positions, source.positions, mesh.first_vertex, mesh.vertex_count);
  if (shape.has_normals) {
    target.normals.resize(first_vertex);
    append(target.normals, source.normals, mesh.first_vertex, mesh.vertex_count);
  }
  if (shape.uvs == Shape::Uvs::stored) {
    target.uvs.resize(first_vertex);
    append(target.uvs, source.uvs, mesh.first_vertex, mesh.vertex_count);
  }
  if (shape.has_words()) {
    const std::size_t first = std::exchange(shape.faces, to.face_ids.size() + mesh.tangent_words) - mesh.tangent_words;
    append(to.face_ids, from.face_ids, first, std::size_t{mesh.tangent_words} + mesh.face_count);
  }
  if (const int keys = source.keys(mesh.shape); keys > 1) {
    target.deformations.resize(place);
    target.deformations.push_back({keys, first_vertex, target.later.size()});
    append(target.later, source.later, source.deformations[mesh.shape].first_later,
           std::size_t{mesh.vertex_count} * (keys - 1));
  }
  mesh.shape = place;
  target.shapes.resize(std::max<std::size_t>(target.shapes.size(), place + 1));
  target.shapes[place] = shape;
  append(target.quads, source.quads, std::exchange(mesh.first_quad, target.quads.size()), mesh.quad_count);
  for (Quad& quad : std::span(target.quads).last(mesh.quad_count)) {
    for (std::uint32_t& vertex : quad.vertices) vertex += first_vertex - mesh.first_vertex;
    quad.shape = mesh.shape;
  }
  mesh.first_vertex = first_vertex;
  to.meshes.push_back(mesh);
  to.bounds.grow(mesh.bounds);
}

void bake(DraftObject& object) {
  tbb::parallel_for(std::size_t{0}, object.meshes.size(), [&](std::size_t i) {
    const DraftMesh& mesh = object.meshes[i];
    const Transform transform = Transform::translate(-object.anchor) * mesh.transform;
    if (transform == Transform{}) return;
    for (Vec3f& p : std::span(object.geometry.positions).subspan(mesh.first_vertex, mesh.vertex_count)) {
      p = transform.point(p.as<double>()).as<float>();
    }
    QuadMesh& geometry = object.geometry;
    if (const int keys = geometry.keys(mesh.shape); keys > 1) {
      const std::size_t first = geometry.deformations[mesh.shape].first_later;
      for (KeyVertex& vertex : std::span(geometry.later).subspan(first, std::size_t{mesh.vertex_count} * (keys - 1))) {
        vertex.position = transform.point(vertex.position.as<double>()).as<float>();
      }
    }
  });
}

void move_far_meshes(Drafts& drafts, DraftObject& object) {
  std::map<Cell, std::uint32_t> frames;
  DraftObject rest;
  rest.geometry.shapes = object.geometry.shapes;  // Curves and quadrics keep their places among them.
  for (const DraftMesh& mesh : object.meshes) {
    const std::optional<Cell> cell = cell_for(mesh, object.anchor);
    if (!cell) {
      copy_mesh(mesh, object, rest, mesh.shape);
      continue;
    }
    const auto [frame, is_new] = frames.try_emplace(*cell, drafts.size());
    if (is_new) add_local_frame(drafts, object);
    DraftObject& local = drafts[frame->second];
    copy_mesh(mesh, object, local, static_cast<std::uint32_t>(local.geometry.shapes.size()));
  }
  object.geometry = std::move(rest.geometry);
  object.meshes = std::move(rest.meshes);
  object.face_ids = std::move(rest.face_ids);
  for (const auto& [cell, id] : frames) {
    drafts[id].anchor = anchor_for(drafts[id].bounds);
    bake(drafts[id]);
  }
}

}  // namespace

Vec3d anchor_of(const DraftObject& object) {
  return object.pivots ? Vec3d{0, 0, 0} : anchor_for(object.seen_bounds.empty() ? object.bounds : object.seen_bounds);
}

void settle_frames(Drafts& drafts, std::uint32_t id, std::vector<std::uint32_t>& order) {
  const auto first_frame = static_cast<std::uint32_t>(drafts.size());
  DraftObject& object = drafts[id];
  object.anchor = anchor_of(object);
  if (std::ranges::any_of(object.meshes,
                          [&](const DraftMesh& mesh) { return cell_for(mesh, object.anchor).has_value(); })) {
    move_far_meshes(drafts, object);
  }
  bake(object);
  settle_curves(drafts, id);
  for (std::uint32_t frame = first_frame; frame < drafts.size(); ++frame) order.push_back(frame);
  order.push_back(id);
}

bool is_placeable(const Transform& transform) {
  const Matrix3<double> inverse = transform.linear.inverse();
  const auto moderate = [](const Matrix3<double>& m) { return in_range(m.x) && in_range(m.y) && in_range(m.z); };
  return in_range(transform.translation) && moderate(transform.linear) && moderate(inverse) &&
         moderate(inverse.as<float>().as<double>().inverse());
}

Placement make_placement(const Transform& transform, const Vec3d& anchor) {
  const Vec3d position = transform.translation - anchor;
  Placement placement{
      .inverse = transform.linear.inverse().as<float>(), .coarse = position.as<float>(), .visibility = ray_kind::all};
  for (int axis = 0; axis < 3; ++axis) {
    const float unit = Placement::fine_unit(placement.coarse[axis]);
    const double steps = std::isnormal(unit) ? (position[axis] - placement.coarse[axis]) / unit : 0;
    placement.fine[axis] = static_cast<std::int8_t>(std::clamp(std::round(steps), -128., 127.));
  }
  return placement;
}

Transform transform_of(const Placement& placement) {
  return {placement.inverse.as<double>().inverse(), placement.position()};
}

}  // namespace motu
