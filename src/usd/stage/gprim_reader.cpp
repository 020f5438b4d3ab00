#include "usd/stage/gprim_reader.h"

#include <pxr/usd/usdGeom/subset.h>
#include <pxr/usd/usdGeom/tetMesh.h>
#include <pxr/usd/usdGeom/tokens.h>
#include <pxr/usd/usdShade/tokens.h>

#include "usd/geometry/values_of.h"
#include "usd/lights/stage_lights.h"
#include "usd/shot/changes.h"
#include "usd/stage/skinning.h"

namespace motu::usd {
namespace {

/// Spelling out a path takes as long as reading a small mesh's arrays, and siblings come in a row.
std::string text_of_path(const SdfPath& path) {
  thread_local SdfPath parent;
  thread_local std::string start;
  if (SdfPath own = path.GetParentPath(); own != parent) {
    start = own.IsAbsoluteRootPath() ? "/" : own.GetAsString() + '/';
    parent = std::move(own);
  }
  return start + path.GetName();
}

class GprimReader {
 public:
  GprimReader(Gprim& gprim, const StageView& view) : gprim_(gprim), view_(view) {}

  void read(PrimKind kind) {
    using Solid = SolidData::Kind;
    gprim_.double_sided = get(tokens_.doubleSided, kind == PrimKind::plane);
    switch (kind) {
      case PrimKind::mesh:
        return read_mesh();
      case PrimKind::tet_mesh:
        return read_tet_mesh();
      case PrimKind::basis_curves:
      case PrimKind::hermite_curves:
        return read_curves(kind == PrimKind::hermite_curves);
      case PrimKind::points:
        return read_points();
      case PrimKind::cube:
        return read_solid(Solid::cube);
      case PrimKind::sphere:
        return read_solid(Solid::sphere);
      case PrimKind::cylinder:
        return read_solid(Solid::cylinder);
      case PrimKind::cone:
        return read_solid(Solid::cone);
      case PrimKind::capsule:
        return read_solid(Solid::capsule);
      case PrimKind::plane:
        return read_solid(Solid::plane);
      default:
        return report(Finding::unsupported, fmt::format("prims of the type {}", prim().GetTypeName().GetString()));
    }
  }

 private:
  const UsdPrim& prim() const { return gprim_.authored.prim(); }
  template <class T>
  T get(const TfToken& name, const T& otherwise = {}) const {
    return gprim_.authored.get(name, gprim_.time, otherwise);
  }
  Primvar primvar(const TfToken& name) const { return gprim_.authored.primvar_or_attribute(name, gprim_.time); }
  void report(Finding kind, const std::string& message) { gprim_.findings.report(kind, {gprim_.path}, message); }

  /// It settles when the rest is read.
  PointKeys sample() {
    const Authored& authored = gprim_.authored;
    const bool is_known_still = view_.is_timeless && !gprim_.changes;
    if (!authored.has(tokens_.velocities) &&
        (is_known_still || !prim().GetAttribute(tokens_.points).ValueMightBeTimeVarying()))
      return {.positions = get<VtVec3fArray>(tokens_.points), .time = gprim_.time};
    PointKeys points = sample_points(UsdGeomPointBased(prim()), view_.moment, gprim_.findings);
    gprim_.time = points.time;
    return points;
  }

  template <class Data>
  void keep(Data data) {
    if (gprim_.inherited.skeletons) skin(prim(), *gprim_.inherited.skeletons, view_.moment, data);
    gprim_.data = std::move(data);
  }

  void read_mesh() {
    const PointKeys points = sample();
    MeshData mesh{.face_sizes = get<VtIntArray>(tokens_.faceVertexCounts),
                  .indices = get<VtIntArray>(tokens_.faceVertexIndices),
                  .holes = get<VtIntArray>(tokens_.holeIndices),
                  .points = points.positions,
                  .keys = points.keys,
                  .left_handed = get<TfToken>(tokens_.orientation) == tokens_.leftHanded,
                  .scheme = get(tokens_.subdivisionScheme, tokens_.catmullClark)};
    if (mesh.scheme == tokens_.none) {
      read_normals(points, mesh);
    } else {
      mesh.tags = PxOsdSubdivTags(get<TfToken>(tokens_.interpolateBoundary),
                                  get<TfToken>(tokens_.faceVaryingLinearInterpolation), {},
                                  get<TfToken>(tokens_.triangleSubdivisionRule), get<VtIntArray>(tokens_.creaseIndices),
                                  get<VtIntArray>(tokens_.creaseLengths), get<VtFloatArray>(tokens_.creaseSharpnesses),
                                  get<VtIntArray>(tokens_.cornerIndices), get<VtFloatArray>(tokens_.cornerSharpnesses));
    }
    read_subsets(mesh);
    keep(std::move(mesh));
  }

  void read_normals(const PointKeys& points, MeshData& mesh) const {
    const auto at = [&](double time) { return gprim_.authored.primvar_or_attribute(tokens_.normals, time); };
    mesh.normals = points.key_times.empty() ? primvar(tokens_.normals) : at(points.key_times[0]);
    for (std::size_t key = 1; key < points.key_times.size(); ++key)
      mesh.later_normals.push_back(at(points.key_times[key]).values);
  }

  void read_subsets(MeshData& mesh) {
    for (const UsdPrim& child : children_of(prim())) {
      if (!child.IsA<UsdGeomSubset>()) continue;
      const Authored subset(child);
      if (!subset.has_any(UsdShadeTokens->materialBinding.GetString()) &&
          subset.get<TfToken>(tokens_.familyName, gprim_.time) != UsdShadeTokens->materialBind) {
        continue;
      }
      if (subset.get(tokens_.elementType, gprim_.time, tokens_.face) != tokens_.face) continue;
      mesh.subsets.push_back(subset.get<VtIntArray>(tokens_.indices, gprim_.time));
      gprim_.materials.push_back(
          gprim_.inherited.bindings.then(subset, view_.binding_purposes).material_of(child.GetPath(), gprim_.findings));
    }
  }

  /// Its surface.
  void read_tet_mesh() {
    const PointKeys points = sample();
    auto faces = get<VtVec3iArray>(tokens_.surfaceFaceVertexIndices);
    if (faces.empty()) UsdGeomTetMesh::ComputeSurfaceFaces(UsdGeomTetMesh(prim()), &faces, gprim_.time);
    MeshData mesh{.face_sizes = VtIntArray(faces.size(), 3),
                  .points = points.positions,
                  .keys = points.keys,
                  .left_handed = get<TfToken>(tokens_.orientation) == tokens_.leftHanded,
                  .scheme = tokens_.none};
    for (const GfVec3i& face : faces.AsConst())
      for (int corner = 0; corner < 3; ++corner) mesh.indices.push_back(face[corner]);
    read_normals(points, mesh);
    read_subsets(mesh);
    keep(std::move(mesh));
  }

  void read_curves(bool are_hermite) {
    const PointKeys points = sample();
    CurveData curves{.point_counts = get<VtIntArray>(tokens_.curveVertexCounts),
                     .points = points.positions,
                     .keys = points.keys,
                     .type = get<TfToken>(tokens_.type),
                     .basis = get<TfToken>(tokens_.basis),
                     .wrap = get<TfToken>(tokens_.wrap),
                     .widths = primvar(tokens_.widths),
                     .normals = primvar(tokens_.normals)};
    if (are_hermite) make_bezier(get<VtVec3fArray>(tokens_.tangents), curves);
    keep(std::move(curves));
  }

  /// A Hermite curve's vertices become the ends of Bezier segments.
  static void make_bezier(const VtVec3fArray& tangents, CurveData& curves) {
    const VtVec3fArray points = std::exchange(curves.points, {});
    const VtIntArray counts = curves.point_counts;
    const std::size_t vertices = points_per_key(points, curves.keys);
    std::size_t expected = 0;
    for (int& count : curves.point_counts) {
      if (count < 2 || std::cmp_greater(count, vertices))
        throw BadArrays("\"curveVertexCounts\" holds {}; expected 2 to {}, the number of points", count, vertices);
      expected += std::exchange(count, 3 * count - 2);
    }
    if (vertices != expected || tangents.size() != expected) {
      throw BadArrays("there are {} points and {} tangents; expected {}, the sum of \"curveVertexCounts\"", vertices,
                      tangents.size(), expected);
    }
    for (std::size_t vertex = 0; vertex < points.size();) {
      for (const int count : counts) {
        for (int i = 0; i < count; ++i, ++vertex) {
          const GfVec3f third = tangents[vertex % vertices] / 3;
          if (i > 0) curves.points.push_back(points[vertex] - third);
          curves.points.push_back(points[vertex]);
          if (i + 1 < count) curves.points.push_back(points[vertex] + third);
        }
      }
    }
    for (Primvar* primvar : {&curves.widths, &curves.normals})
      if (primvar->interpolation == Interpolation::vertex) primvar->interpolation = Interpolation::varying;
  }

  void read_points() {
    const PointKeys points = sample();
    keep(PointData{points.positions, points.keys, primvar(tokens_.widths)});
  }

  void read_solid(SolidData::Kind kind) {
    gprim_.data = usd::read_solid(kind, [&](const TfToken& name) { return gprim_.authored.value(name, gprim_.time); });
    if (gprim_.inherited.skeletons) skin(prim(), *gprim_.inherited.skeletons, view_.moment, gprim_.keys);
  }

  Gprim& gprim_;
  const StageView& view_;
  const UsdGeomTokensType& tokens_ = *UsdGeomTokens;
};

}  // namespace

Gprim::Gprim(const UsdPrim& prim, PrimKind kind, const Inherited& outer, const StageView& view)
    : authored(prim), inherited(outer.then_gprim(authored, view)), time(view.moment.frame) {
  if (!inherited.is_visible || !view.draws(inherited.purpose)) return;
  path = text_of_path(prim.GetPath());
  keys = inherited.placing.keys(view.moment, prim);
  is_light = StageLights::is_light(prim);
  changes = view.is_timeless && shape_changes(authored, inherited);
  materials.push_back(inherited.bindings.material_of(prim.GetPath(), findings));
  try {
    GprimReader(*this, view).read(kind);
  } catch (const BadArrays& error) {
    data = {};
    findings.report(Finding::damaged_file, {path}, error.what());
  }
}

std::size_t Gprim::points() const {
  return std::visit(
      [](const auto& shape) -> std::size_t {
        if constexpr (requires { shape.points; }) return shape.points.size();
        return 1;
      },
      data);
}

}  // namespace motu::usd
