#include "usd/looks/color_spaces.h"

#include <pxr/base/gf/colorSpace.h>
#include <pxr/base/tf/stringUtils.h>

#include <map>

#include "usd/values.h"

namespace motu::usd::looks {
namespace {

/// Gives "CURVE_PRIMARIES", as in the names of the Color Interop Forum.
std::string usual_space_name(std::string_view given) {
  static const std::map<std::string, std::string> aliases{{"raw", "lin_rec709"},
                                                          {"data", "lin_rec709"},
                                                          {"none", "lin_rec709"},
                                                          {"identity", "lin_rec709"},
                                                          {"linear", "lin_rec709"},
                                                          {"non-color", "lin_rec709"},
                                                          {"utility - raw", "lin_rec709"},
                                                          {"utility - linear - srgb", "lin_rec709"},
                                                          {"linear rec.709 (srgb)", "lin_rec709"},
                                                          {"lin_srgb", "lin_rec709"},
                                                          {"srgb", "srgb_rec709"},
                                                          {"srgb_texture", "srgb_rec709"},
                                                          {"srgb_tx", "srgb_rec709"},
                                                          {"srgb - texture", "srgb_rec709"},
                                                          {"utility - srgb - texture", "srgb_rec709"},
                                                          {"gamma18", "g18_rec709"},
                                                          {"gamma22", "g22_rec709"},
                                                          {"gamma24", "g24_rec709"},
                                                          {"rec709_display", "g24_rec709"},
                                                          {"acescg", "lin_ap1"},
                                                          {"aces - acescg", "lin_ap1"},
                                                          {"aces2065-1", "lin_ap0"},
                                                          {"adobergb", "g22_adobergb"},
                                                          {"lin_displayp3", "lin_p3d65"},
                                                          {"srgb_displayp3", "srgb_p3d65"}};
  std::string name = TfStringToLowerAscii(std::string(given));
  if (constexpr std::string_view state = "_scene"; name.ends_with(state)) name.resize(name.size() - state.size());
  const auto alias = aliases.find(name);
  return alias == aliases.end() ? name : alias->second;
}

/// USD holds this one for column vectors.
Matrix3<float> xyz_from_space(const TfToken& name) {
  const GfMatrix3f matrix = GfColorSpace(name).GetRGBToXYZ();
  return {from_usd(matrix.GetColumn(0)), from_usd(matrix.GetColumn(1)), from_usd(matrix.GetColumn(2))};
}

}  // namespace

Rgb ColorSpace::convert(const Rgb& stored) const {
  return to_working * Rgb{encoding.to_linear(stored.x), encoding.to_linear(stored.y), encoding.to_linear(stored.z)};
}

std::optional<ColorSpace> find_color_space(std::string_view name) {
  using enum Encoding::Curve;
  static const std::map<std::string, Encoding> curves{
      {"lin", {linear}}, {"srgb", {srgb}}, {"g18", {gamma, 1.8f}}, {"g22", {gamma, 2.2f}}, {"g24", {gamma, 2.4f}}};
  const std::vector<std::string> parts = TfStringSplit(usual_space_name(name), "_");
  if (parts.size() != 2 || !curves.contains(parts[0])) return {};
  ColorSpace space{curves.at(parts[0])};
  if (parts[1] == "rec709") return space;

  const TfToken linear_name("lin_" + parts[1] + "_scene");
  if (!GfColorSpace::IsValid(linear_name)) return {};
  // Not `GfColorSpace::Convert`, which in USD 25.05 does not even keep white.
  space.to_working = xyz_from_space(GfColorSpaceNames->LinearRec709).inverse() * xyz_from_space(linear_name);
  return space;
}

}  // namespace motu::usd::looks
