// From Hydra's data to what the translations of src/usd take.
#pragma once
#include <pxr/imaging/hd/material.h>
#include <pxr/imaging/hd/sceneDelegate.h>

#include <map>
#include <variant>

#include "hydra/scene/motion.h"
#include "usd/geometry/gprims.h"
#include "usd/lights/translator.h"

namespace motu::hydra {

using Geometry = std::variant<std::monostate, usd::MeshData, usd::CurveData, usd::PointData, usd::SolidData, usd::Lamp>;
/// But for a mesh's level and a lamp's emission.
bool is_same(const Geometry& a, const Geometry& b);
bool is_same(const Emission& a, const Emission& b);

using Primvars = std::map<TfToken, usd::Primvar>;
/// The sets that lights are linked to, of those that a prim is in. Sorted.
using Categories = std::vector<TfToken>;
Categories joined(Categories categories, const VtTokenArray& more);

/// For `HdRenderDelegate::GetMaterialRenderContexts`. It is only one while `PrimReader::networks` asks for that.
TfTokenVector wanted_material_contexts();

/// Reads one prim as it is now. Any thread may use one, between two syncs.
class PrimReader : public Motion {
 public:
  PrimReader(HdSceneDelegate& delegate, const SdfPath& path, const usd::Shutter& shutter)
      : Motion(delegate.GetRenderIndex(), path, shutter), delegate_(delegate), path_(path) {}

  /// Sets `materials` to that of the whole and then each subset's. Throws `Error` if it cannot be read.
  Geometry geometry(const TfToken& type, SdfPathVector& materials) const;

  /// One that has a value for each instance is given as varying.
  usd::Primvar primvar(const TfToken& name) const;
  TfTokenVector primvar_names() const;
  /// The first that holds texture coordinates.
  usd::Primvar any_uv_set() const;

  VtValue light_parameter(const TfToken& name) const;
  /// Of a material, in the order of `usd::material_contexts`.
  std::vector<HdMaterialNetwork2> networks() const;

 private:
  template <class Data>
  Data with_points(Data data) const;
  usd::MeshData mesh(const HdMeshTopology& topology, SdfPathVector& materials) const;
  /// Of a mesh that UsdImaging has made of one of the basic shapes.
  std::optional<usd::SolidData> solid_behind(const HdMeshTopology& topology) const;

  HdSceneDelegate& delegate_;
  SdfPath path_;
};

}  // namespace motu::hydra
