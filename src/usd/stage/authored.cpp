#include "usd/stage/authored.h"

#include <pxr/usd/usdGeom/tokens.h>

namespace motu::usd {
namespace {

constexpr std::string_view indices_suffix = ":indices";

Interpolation interpolation_of(const UsdAttribute& attribute, Interpolation otherwise) {
  const auto& tokens = *UsdGeomTokens;
  TfToken name;
  attribute.GetMetadata(tokens.interpolation, &name);
  return name == tokens.constant      ? Interpolation::constant
         : name == tokens.uniform     ? Interpolation::uniform
         : name == tokens.varying     ? Interpolation::varying
         : name == tokens.vertex      ? Interpolation::vertex
         : name == tokens.faceVarying ? Interpolation::face_varying
                                      : otherwise;
}

}  // namespace

Primvar Authored::primvar(std::string_view name, UsdTimeCode time) const {
  Primvar primvar;
  for (const TfToken& property : names_) {
    std::string_view rest = property.GetString();
    if (!rest.starts_with(primvar_prefix) || !rest.substr(primvar_prefix.size()).starts_with(name)) continue;
    rest.remove_prefix(primvar_prefix.size() + name.size());
    if (rest == indices_suffix) primvar.indices = value(property, time).GetWithDefault<VtIntArray>();
    if (!rest.empty()) continue;
    primvar.values = value(property, time);
    primvar.interpolation = interpolation_of(prim_.GetAttribute(property), Interpolation::constant);
  }
  return primvar;
}

Primvar Authored::primvar_or_attribute(const TfToken& name, UsdTimeCode time) const {
  if (Primvar found = primvar(name.GetString(), time); !found.empty() || !has(name)) return found;
  const VtValue values = value(name, time);
  // The schemas' default is one for each vertex, but a lone value is common, and Hydra takes it for all.
  return {values,
          {},
          interpolation_of(prim_.GetAttribute(name),
                           values.GetArraySize() == 1 ? Interpolation::constant : Interpolation::vertex)};
}

std::vector<std::string_view> Authored::primvar_names() const {
  std::vector<std::string_view> found;
  for (const TfToken& property : names_) {
    const std::string_view name = property.GetString();
    if (name.starts_with(primvar_prefix) && !name.ends_with(indices_suffix))
      found.push_back(name.substr(primvar_prefix.size()));
  }
  return found;
}

}  // namespace motu::usd
