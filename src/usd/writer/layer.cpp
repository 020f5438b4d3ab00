#include "usd/writer/layer.h"

#include <pxr/base/tf/errorMark.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/usd/sdf/attributeSpec.h>
#include <pxr/usd/sdf/payload.h>
#include <pxr/usd/sdf/primSpec.h>
#include <pxr/usd/sdf/reference.h>
#include <pxr/usd/sdf/relationshipSpec.h>
#include <pxr/usd/sdf/variantSpec.h>

#include "demo/pbrt/files.h"
#include "motu/error.h"

namespace motu::usd_out {

using namespace pxr;

void require(bool has, std::string_view feature) {
  if (!has) throw Error("the island's USD form has no {}", feature);
}

std::string identifier(std::string_view name) { return TfMakeValidIdentifier(std::string(name)); }

VtVec3fArray to_usd(std::span<const Vec3f> vectors) {
  VtVec3fArray array(vectors.size());
  GfVec3f* to = array.data();
  for (const Vec3f& vector : vectors) *to++ = to_usd(vector);
  return array;
}

GfMatrix4d to_usd(const Transform& transform) {
  const auto& [x, y, z] = transform.linear;
  const Vec3d& t = transform.translation;
  return {x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, t.x, t.y, t.z, 1};
}

Prim Prim::define(const char* type, const std::string& name) const {
  const SdfPath child = path_.AppendChild(TfToken(name));
  require(!child.IsEmpty() && !layer_->HasSpec(child), "two prims of one name");
  SdfJustCreatePrimInLayer(SdfLayerHandle(layer_), child);
  layer_->SetField(child, SdfFieldKeys->Specifier, VtValue(SdfSpecifierDef));
  layer_->SetField(child, SdfFieldKeys->TypeName, VtValue(TfToken(type)));
  return {layer_, folder_, child};
}

Prim Prim::variant(const std::string& set, const std::string& name) const {
  return {layer_, folder_, SdfCreateVariantInLayer(SdfLayerHandle(layer_), path_, set, name)->GetPath()};
}

const Prim& Prim::reference(const std::filesystem::path& file, const SdfPath& target) const {
  layer_->GetPrimAtPath(path_)->GetReferenceList().GetPrependedItems().push_back({asset_path(file), target});
  return *this;
}

const Prim& Prim::payload(const std::filesystem::path& file) const {
  layer_->GetPrimAtPath(path_)->GetPayloadList().GetPrependedItems().push_back({asset_path(file)});
  return *this;
}

const Prim& Prim::select(const std::string& set, const std::string& name) const {
  layer_->GetPrimAtPath(path_)->SetVariantSelection(set, name);
  return *this;
}

const Prim& Prim::make_instanceable() const {
  layer_->SetField(path_, SdfFieldKeys->Instanceable, VtValue(true));
  return *this;
}

const Prim& Prim::set_kind(const char* kind) const {
  layer_->SetField(path_, SdfFieldKeys->Kind, VtValue(TfToken(kind)));
  return *this;
}

const Prim& Prim::set_float(const char* name, double value) const {
  return set(name, SdfValueTypeNames->Float, static_cast<float>(value));
}

const Prim& Prim::set_uniform_token(const char* name, const char* value) const {
  return set(name, SdfValueTypeNames->Token, TfToken(value), SdfVariabilityUniform);
}

const Prim& Prim::set_asset(const char* name, const std::filesystem::path& file) const {
  return set(name, SdfValueTypeNames->Asset, SdfAssetPath(asset_path(file)));
}

const Prim& Prim::set_interpolation(const char* name, const char* interpolation) const {
  layer_->SetField(path_.AppendProperty(TfToken(name)), TfToken("interpolation"), VtValue(TfToken(interpolation)));
  return *this;
}

const Prim& Prim::place(const Transform& parent_from_prim) const {
  set("xformOp:transform", SdfValueTypeNames->Matrix4d, to_usd(parent_from_prim));
  return set("xformOpOrder", SdfValueTypeNames->TokenArray, VtTokenArray{TfToken("xformOp:transform")},
             SdfVariabilityUniform);
}

const Prim& Prim::relate(const char* name, const SdfPathVector& targets) const {
  SdfRelationshipSpec::New(layer_->GetPrimAtPath(path_), name, /*custom=*/false)
      ->GetTargetPathList()
      .GetExplicitItems() = targets;
  return *this;
}

const Prim& Prim::bind(const SdfPath& material) const {
  layer_->SetField(path_, TfToken("apiSchemas"), VtValue(SdfTokenListOp::Create({TfToken("MaterialBindingAPI")})));
  return relate("material:binding", {material});
}

SdfPath Prim::declare(const char* name, const SdfValueTypeName& type, SdfVariability variability) const {
  SdfPath attribute = path_.AppendProperty(TfToken(name));
  SdfJustCreatePrimAttributeInLayer(SdfLayerHandle(layer_), attribute, type, variability);
  return attribute;
}

std::string Prim::asset_path(const std::filesystem::path& file) const {
  const std::string relative = file.lexically_relative(*folder_).generic_string();
  return relative.starts_with("../") ? relative : "./" + relative;  // Or USD would take it for a search path.
}

Layer::Layer(std::filesystem::path file, const char* root_type, const std::string& root_name)
    : file_(std::move(file)),
      folder_(file_.parent_path()),
      layer_(SdfLayer::CreateAnonymous()),
      root_(top().define(root_type, root_name)) {
  layer_->SetDefaultPrim(TfToken(root_name));
  set_metadata("upAxis", VtValue(TfToken("Y")));
  set_metadata("metersPerUnit", VtValue(1.0));
}

void Layer::set_metadata(const char* name, const VtValue& value) const {
  layer_->SetField(SdfPath::AbsoluteRootPath(), TfToken(name), value);
}

void Layer::save(const std::filesystem::path& top_folder) const {
  const std::filesystem::path path = top_folder / file_;
  pbrt_out::create_folder(path.parent_path());
  SdfLayer::FileFormatArguments arguments;
  if (file_.extension() == ".usd") arguments["format"] = "usdc";
  TfErrorMark errors;
  if (layer_->Export(path.string(), {}, arguments) && errors.IsClean()) return;
  const std::string reason = errors.IsClean() ? "USD gives no reason" : errors.begin()->GetCommentary();
  errors.Clear();
  throw Error(Location{path}, "cannot write: {}", reason);
}

}  // namespace motu::usd_out
