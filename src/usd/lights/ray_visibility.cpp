#include "usd/lights/ray_visibility.h"

namespace motu::usd {

const TfTokenVector& ray_visibility_primvars() {
  // For each kind of ray, motu's and then RenderMan's.
  static const TfTokenVector names{TfToken("motu:visibility:camera"), TfToken("ri:attributes:visibility:camera"),
                                   TfToken("motu:visibility:shadow"), TfToken("ri:attributes:visibility:transmission"),
                                   TfToken("motu:visibility:bounce"), TfToken("ri:attributes:visibility:indirect")};
  return names;
}

Visibility ray_visibility(const ParameterLookup& primvars, Visibility otherwise) {
  // A constant primvar may be an array of one value.
  const Parameters values([&](const TfToken& name) {
    VtValue value = primvars(name);
    if (value.GetArraySize() != 1) return value;
    if (value.IsHolding<VtIntArray>()) return VtValue(value.UncheckedGet<VtIntArray>()[0]);
    return value.IsHolding<VtBoolArray>() ? VtValue(value.UncheckedGet<VtBoolArray>()[0]) : value;
  });
  const auto sees = [&](std::size_t kind, bool unless_said) {
    const TfTokenVector& names = ray_visibility_primvars();
    const std::optional<bool> own = values.flag(names[2 * kind].GetText());
    return own ? *own : values.flag(names[2 * kind + 1].GetText()).value_or(unless_said);
  };
  return {sees(0, otherwise.camera), sees(1, otherwise.shadow), sees(2, otherwise.bounce)};
}

}  // namespace motu::usd
