#include "usd/lights/parameters.h"

#include "motu/error.h"

namespace motu::usd {
namespace {

template <class T>
T converted(const char* name, const VtValue& value, const char* expected) {
  const VtValue cast = VtValue::Cast<T>(value);
  if (cast.IsEmpty()) throw Error("{} is of the type {}; expected {}", name, value.GetTypeName(), expected);
  return cast.UncheckedGet<T>();
}

}  // namespace

double Parameters::number(const char* name, double otherwise, double low, double high) const {
  const VtValue given = value(name);
  if (given.IsEmpty()) return otherwise;
  // A float is widened by hand, since VtValue makes an empty value of one that is NaN.
  const double number =
      given.IsHolding<float>() ? given.UncheckedGet<float>() : converted<double>(name, given, "a number");
  if (number >= low && number <= high) return number;
  if (high < any_size) throw Error("{} is {:g}; expected {:g} to {:g}", name, number, low, high);
  if (low > -any_size) throw Error("{} is {:g}; expected a finite number, {:g} or more", name, number, low);
  throw Error("{} is {:g}; expected a finite number", name, number);
}

std::optional<bool> Parameters::flag(const char* name) const {
  if (!has(name)) return {};
  return number(name, 0) != 0;
}

Rgb Parameters::color(const char* name, const Rgb& otherwise) const {
  const VtValue given = value(name);
  if (given.IsEmpty()) return otherwise;
  const Rgb color = from_usd(converted<GfVec3f>(name, given, "a colour"));
  for (const float channel : {color.x, color.y, color.z})
    if (!(channel >= 0 && channel <= any_size))
      throw Error("{} is ({}, {}, {}); expected finite numbers, 0 or more", name, color.x, color.y, color.z);
  return color;
}

std::string Parameters::text(const char* name, const std::string& otherwise) const {
  const VtValue given = value(name);
  return given.IsEmpty() ? otherwise : converted<std::string>(name, given, "a token");
}

SdfAssetPath Parameters::asset(const char* name) const {
  const VtValue given = value(name);
  return given.IsEmpty() ? SdfAssetPath() : converted<SdfAssetPath>(name, given, "an asset");
}

}  // namespace motu::usd
