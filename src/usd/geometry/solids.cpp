#include "usd/geometry/solids.h"

#include <pxr/imaging/geomUtil/capsuleMeshGenerator.h>
#include <pxr/imaging/geomUtil/coneMeshGenerator.h>
#include <pxr/imaging/geomUtil/cuboidMeshGenerator.h>
#include <pxr/imaging/geomUtil/cylinderMeshGenerator.h>
#include <pxr/imaging/geomUtil/planeMeshGenerator.h>
#include <pxr/imaging/pxOsd/meshTopology.h>
#include <pxr/imaging/pxOsd/tokens.h>

#include "usd/geometry/values_of.h"

namespace motu::usd {
namespace {

// The outline then strays by 0.05% of the radius.
constexpr std::size_t segments_around = 96, segments_in_cap = 24;

/// Takes z to `axis`, and keeps the axes' cyclic order.
GfMatrix4d frame_along(int axis) {
  GfMatrix4d frame(1);
  for (int row = 0; row < 3; ++row) frame.SetRow3(row, GfVec3d::Axis((axis + 1 + row) % 3));
  return frame;
}

MeshData polygons_of(const PxOsdMeshTopology& topology, std::size_t points) {
  return {.face_sizes = topology.GetFaceVertexCounts(),
          .indices = topology.GetFaceVertexIndices(),
          .points = VtVec3fArray(points),
          .scheme = PxOsdOpenSubdivTokens->none};
}

template <class Generator, class... Sizes>
MeshData flat_solid(const GfMatrix4d& frame, Sizes... sizes) {
  MeshData mesh = polygons_of(Generator::GenerateTopology(), Generator::ComputeNumPoints());
  Generator::GeneratePoints(mesh.points.begin(), static_cast<float>(sizes)..., &frame);
  return mesh;
}

template <class Generator, std::size_t... segments, class... Sizes>
MeshData round_solid(const GfMatrix4d& frame, Sizes... sizes) {
  MeshData mesh = polygons_of(Generator::GenerateTopology(segments...), Generator::ComputeNumPoints(segments...));
  VtVec3fArray normals(mesh.points.size());
  Generator::GeneratePoints(mesh.points.begin(), segments..., static_cast<float>(sizes)..., &frame);
  Generator::GenerateNormals(normals.begin(), segments..., static_cast<float>(sizes)..., &frame);
  mesh.normals = {VtValue::Take(normals), {}, Interpolation::vertex};
  return mesh;
}

void add_sphere(double radius, Wardrobe& wardrobe, const Destination& to) {
  const BoundLook& look = wardrobe.bind(Wardrobe::whole, [&](const TfToken& name) -> std::optional<ShapeValue> {
    Primvar primvar = wardrobe.primvar(name);
    if (std::exchange(primvar.interpolation, Interpolation::constant) != Interpolation::constant && !primvar.empty())
      report(to, Finding::fallback, fmt::format("a sphere has the first value of \"{}\" all over", name.GetString()));
    const ValuesOf<Rgb> values(primvar, name.GetString(), {}, to);
    return values.empty() ? std::nullopt : std::optional<ShapeValue>(values[0]);
  });
  if (!wardrobe.wants(Wardrobe::whole, look)) return;
  Appearance appearance = appearance_of(look, Wardrobe::whole, PtexFaces::quads, wardrobe, to);
  drop_displacement(appearance, "a Sphere", to);
  to.sink.add_sphere(to.parent, radius, to.parent_from_shape, appearance);
}

}  // namespace

SolidData read_solid(SolidData::Kind kind, const ParameterLookup& attributes) {
  const Parameters parameters(attributes);
  const auto size = [&](const char* name, double otherwise) { return parameters.number(name, otherwise, 0); };
  const bool is_capsule = kind == SolidData::Kind::capsule;
  try {
    const double radius = size("radius", is_capsule ? 0.5 : 1);
    const std::string axis = parameters.text("axis");
    return {.kind = kind,
            .axis = axis == "X"   ? 0
                    : axis == "Y" ? 1
                                  : 2,
            .height = size(kind == SolidData::Kind::cube ? "size" : "height", is_capsule ? 1 : 2),
            .bottom_radius = size("radiusBottom", radius),
            .top_radius = size("radiusTop", radius),
            .width = size("width", 2),
            .length = size("length", 2)};
  } catch (const Error& error) {
    throw BadArrays("{}", error.what());
  }
}

MeshData mesh_of(const SolidData& solid) {
  const auto& [kind, axis, height, bottom, top, width, length] = solid;
  const GfMatrix4d frame = frame_along(axis);
  switch (kind) {
    case SolidData::Kind::cube:
      return flat_solid<GeomUtilCuboidMeshGenerator>(GfMatrix4d(1), height, height, height);
    case SolidData::Kind::plane:  // Its width is along x, or else z.
      return flat_solid<GeomUtilPlaneMeshGenerator>(frame, axis == 2 ? width : length, axis == 2 ? length : width);
    case SolidData::Kind::cylinder:
      return round_solid<GeomUtilCylinderMeshGenerator, segments_around>(frame, bottom, top, height);
    case SolidData::Kind::cone:
      return round_solid<GeomUtilConeMeshGenerator, segments_around>(frame, bottom, height);
    default:
      return round_solid<GeomUtilCapsuleMeshGenerator, segments_around, segments_in_cap>(frame, bottom, top, height);
  }
}

void add_gprim(const SolidData& solid, Wardrobe& wardrobe, const Destination& to) {
  solid.kind == SolidData::Kind::sphere ? add_sphere(solid.bottom_radius, wardrobe, to)
                                        : add_gprim(mesh_of(solid), wardrobe, to);
}

}  // namespace motu::usd
