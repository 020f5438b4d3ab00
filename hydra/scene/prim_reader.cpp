#include "hydra/scene/prim_reader.h"

#include <pxr/base/tf/scoped.h>
#include <pxr/imaging/geomUtil/capsuleMeshGenerator.h>
#include <pxr/imaging/geomUtil/coneMeshGenerator.h>
#include <pxr/imaging/geomUtil/cuboidMeshGenerator.h>
#include <pxr/imaging/geomUtil/cylinderMeshGenerator.h>
#include <pxr/imaging/geomUtil/planeMeshGenerator.h>
#include <pxr/imaging/geomUtil/sphereMeshGenerator.h>
#include <pxr/imaging/hd/primvarsSchema.h>
#include <pxr/imaging/hd/tokens.h>

#include <tuple>

#include "usd/looks/translator.h"

namespace motu::hydra {
namespace {

using SolidKind = usd::SolidData::Kind;

thread_local const TfToken* only_material_context = nullptr;

auto fields_of(std::monostate) { return 0; }
auto fields_of(const usd::MeshData& mesh) {
  return std::tie(mesh.face_sizes, mesh.indices, mesh.holes, mesh.points, mesh.keys, mesh.normals, mesh.later_normals,
                  mesh.left_handed, mesh.scheme, mesh.tags, mesh.subsets);
}
auto fields_of(const usd::CurveData& curves) {
  return std::tie(curves.point_counts, curves.indices, curves.points, curves.keys, curves.type, curves.basis,
                  curves.wrap, curves.widths, curves.normals);
}
auto fields_of(const usd::PointData& points) { return std::tie(points.points, points.keys, points.widths); }
auto fields_of(const usd::SolidData& solid) {
  return std::tie(solid.kind, solid.axis, solid.height, solid.bottom_radius, solid.top_radius, solid.width,
                  solid.length);
}

auto fields_of(const Emission& emission) {
  const auto& [radiance, two_sided, texture, controls, shaping, ghost] = emission;
  return std::tie(radiance, two_sided, texture, controls, shaping, ghost);
}

std::optional<SolidKind> solid_of_type(const TfToken& type) {
  const auto& types = *HdPrimTypeTokens;
  if (type == types.cube) return SolidKind::cube;
  if (type == types.sphere) return SolidKind::sphere;
  if (type == types.cylinder || type == types.cylinder_1) return SolidKind::cylinder;
  if (type == types.cone) return SolidKind::cone;
  if (type == types.capsule || type == types.capsule_1) return SolidKind::capsule;
  if (type == types.plane) return SolidKind::plane;
  return {};
}

usd::Interpolation interpolation_named(const TfToken& name) {
  const auto& names = *HdPrimvarSchemaTokens;
  if (name == names.uniform) return usd::Interpolation::uniform;
  if (name == names.varying || name == names.instance) return usd::Interpolation::varying;
  if (name == names.vertex) return usd::Interpolation::vertex;
  if (name == names.faceVarying) return usd::Interpolation::face_varying;
  return usd::Interpolation::constant;
}

TfToken token_in(const HdTokenDataSourceHandle& source) { return source ? source->GetTypedValue(0) : TfToken(); }

}  // namespace

bool is_same(const Geometry& a, const Geometry& b) {
  const auto equals_b = [&]<class Data>(const Data& data) {
    if constexpr (std::same_as<Data, usd::Lamp>) {
      return data.has_shape_of(std::get<Data>(b)) && data.visibility == std::get<Data>(b).visibility;
    } else {
      return fields_of(data) == fields_of(std::get<Data>(b));
    }
  };
  return a.index() == b.index() && std::visit(equals_b, a);
}

bool is_same(const Emission& a, const Emission& b) { return fields_of(a) == fields_of(b); }

Categories joined(Categories categories, const VtTokenArray& more) {
  categories.insert(categories.end(), more.begin(), more.end());
  std::sort(categories.begin(), categories.end());
  categories.erase(std::unique(categories.begin(), categories.end()), categories.end());
  return categories;
}

TfTokenVector wanted_material_contexts() {
  return only_material_context ? TfTokenVector{*only_material_context} : usd::material_contexts();
}

// Hydra gives only the network of the first context that the material has, whether or not motu knows its shaders.
std::vector<HdMaterialNetwork2> PrimReader::networks() const {
  const TfScoped<> restore([] { only_material_context = nullptr; });
  std::vector<HdMaterialNetwork2> networks;
  for (const TfToken& context : usd::material_contexts()) {
    only_material_context = &context;
    const VtValue resource = delegate_.GetMaterialResource(path_);
    if (!resource.IsHolding<HdMaterialNetworkMap>()) continue;
    HdMaterialNetwork2 network = HdConvertToHdMaterialNetwork2(resource.UncheckedGet<HdMaterialNetworkMap>());
    if (!network.terminals.empty()) networks.push_back(std::move(network));
  }
  // A context that the material lacks is given the universal network, which must keep its own place in the order.
  for (std::size_t i = networks.size(); i-- > 0;) {
    const auto own = networks.begin() + static_cast<std::ptrdiff_t>(i);
    if (std::find(own + 1, networks.end(), *own) != networks.end()) networks.erase(own);
  }
  return networks;
}

usd::Primvar PrimReader::primvar(const TfToken& name) const {
  HdPrimvarSchema schema = HdPrimvarsSchema::GetFromParent(source_).GetPrimvar(name);
  const HdSampledDataSourceHandle values = schema.GetIndexedPrimvarValue();
  if (!values) return {};
  const HdIntArrayDataSourceHandle indices = schema.GetIndices();
  return {values->GetValue(0), indices ? indices->GetTypedValue(0) : VtIntArray(),
          interpolation_named(token_in(schema.GetInterpolation()))};
}

TfTokenVector PrimReader::primvar_names() const {
  TfTokenVector names = HdPrimvarsSchema::GetFromParent(source_).GetPrimvarNames();
  std::sort(names.begin(), names.end());
  return names;
}

usd::Primvar PrimReader::any_uv_set() const {
  const HdPrimvarsSchema primvars = HdPrimvarsSchema::GetFromParent(source_);
  for (const TfToken& name : primvar_names())
    if (token_in(primvars.GetPrimvar(name).GetRole()) == HdPrimvarRoleTokens->textureCoordinate) return primvar(name);
  return {};
}

VtValue PrimReader::light_parameter(const TfToken& name) const {
  const VtValue value = delegate_.GetLightParamValue(path_, name);
  const auto [primvar_name, is_primvar] = SdfPath::StripPrefixNamespace(name.GetString(), "primvars");
  return value.IsEmpty() && is_primvar ? primvar(TfToken(primvar_name)).values : value;
}

template <class Data>
Data PrimReader::with_points(Data data) const {
  const Track points = primvar_track(HdTokens->points);
  const std::vector<double> times = key_times({&points, 1});
  data.keys = static_cast<int>(times.size());
  for (const double time : times) {
    const auto key = VtValue::Cast<VtVec3fArray>(points.at(time)).template GetWithDefault<VtVec3fArray>();
    if (data.points.empty()) {
      data.points = key;
    } else {
      data.points.resize(data.points.size() + key.size());
      std::copy_backward(key.begin(), key.end(), data.points.end());
    }
  }
  if constexpr (std::same_as<Data, usd::MeshData>) {
    if (data.keys == 1 || data.normals.empty()) return data;
    const Track normals = primvar_track(HdTokens->normals);
    if (normals.times().empty()) return data;
    data.normals.values = normals.at(times[0]);
    for (const double time : std::span(times).subspan(1)) data.later_normals.push_back(normals.at(time));
  }
  return data;
}

usd::MeshData PrimReader::mesh(const HdMeshTopology& topology, SdfPathVector& materials) const {
  usd::MeshData mesh{.face_sizes = topology.GetFaceVertexCounts(),
                     .indices = topology.GetFaceVertexIndices(),
                     .holes = topology.GetHoleIndices(),
                     .left_handed = topology.GetOrientation() == HdTokens->leftHanded,
                     .scheme = topology.GetScheme()};
  for (const int face : topology.GetInvisibleFaces()) mesh.holes.push_back(face);
  if (mesh.scheme == PxOsdOpenSubdivTokens->none) {
    mesh.normals = primvar(HdTokens->normals);
  } else {
    mesh.tags = delegate_.GetSubdivTags(path_);
  }
  for (const HdGeomSubset& subset : topology.GetGeomSubsets()) {
    mesh.subsets.push_back(subset.indices);
    materials.push_back(subset.materialId);
  }
  return with_points(std::move(mesh));
}

// UsdImagingDelegate gives every basic shape as a coarse mesh, but still answers for the prim's own attributes.
std::optional<usd::SolidData> PrimReader::solid_behind(const HdMeshTopology& topology) const {
  struct StandIn {
    SolidKind kind;
    const char* attribute;  ///< One that no mesh has.
    PxOsdMeshTopology topology;
  };
  static const StandIn stand_ins[] = {
      {SolidKind::cube, "size", GeomUtilCuboidMeshGenerator::GenerateTopology()},
      {SolidKind::sphere, "radius", GeomUtilSphereMeshGenerator::GenerateTopology(10, 10)},
      {SolidKind::cylinder, "axis", GeomUtilCylinderMeshGenerator::GenerateTopology(10)},
      {SolidKind::cone, "axis", GeomUtilConeMeshGenerator::GenerateTopology(10)},
      {SolidKind::capsule, "axis", GeomUtilCapsuleMeshGenerator::GenerateTopology(10, 4)},
      {SolidKind::plane, "axis", GeomUtilPlaneMeshGenerator::GenerateTopology()}};
  const auto attribute = [&](const TfToken& name) { return delegate_.Get(path_, name); };
  for (const auto& [kind, name, coarse] : stand_ins) {
    if (coarse.GetFaceVertexIndices() == topology.GetFaceVertexIndices() && !attribute(TfToken(name)).IsEmpty() &&
        attribute(TfToken("faceVertexCounts")).IsEmpty()) {
      return usd::read_solid(kind, attribute);
    }
  }
  return {};
}

Geometry PrimReader::geometry(const TfToken& type, SdfPathVector& materials) const {
  materials = {delegate_.GetMaterialId(path_)};
  if (type == HdPrimTypeTokens->mesh) {
    const HdMeshTopology topology = delegate_.GetMeshTopology(path_);
    if (const std::optional<usd::SolidData> solid = solid_behind(topology)) return *solid;
    return mesh(topology, materials);
  }
  if (type == HdPrimTypeTokens->basisCurves) {
    const HdBasisCurvesTopology topology = delegate_.GetBasisCurvesTopology(path_);
    return with_points(usd::CurveData{.point_counts = topology.GetCurveVertexCounts(),
                                      .indices = topology.GetCurveIndices(),
                                      .type = topology.GetCurveType(),
                                      .basis = topology.GetCurveBasis(),
                                      .wrap = topology.GetCurveWrap(),
                                      .widths = primvar(HdTokens->widths),
                                      .normals = primvar(HdTokens->normals)});
  }
  if (type == HdPrimTypeTokens->points) return with_points(usd::PointData{.widths = primvar(HdTokens->widths)});
  const std::optional<SolidKind> kind = solid_of_type(type);
  if (!kind) throw Error("a prim of the type \"{}\" is left out", type.GetString());
  // The data of cylinder_1 and capsule_1 lies under the older types' names.
  const TfToken schema(type.GetString().substr(0, type.GetString().find('_')));
  return usd::read_solid(*kind, [&](const TfToken& name) {
    const auto value =
        HdSampledDataSource::Cast(HdContainerDataSource::Get(source_, HdDataSourceLocator(schema, name)));
    return value ? value->GetValue(0) : VtValue();
  });
}

}  // namespace motu::hydra
