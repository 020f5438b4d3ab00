#pragma once
#include <pxr/base/tf/token.h>
#include <pxr/base/vt/value.h>
#include <pxr/usd/sdf/assetPath.h>

#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "motu/diagnostics.h"
#include "usd/values.h"

namespace motu::usd {

/// A prim's value of that name, or an empty one. A light's inputs have no "inputs:" before them, as in Hydra.
using ParameterLookup = std::function<VtValue(const TfToken& name)>;

/// Reads a prim's values. One of the wrong type or out of range throws `Error`, without the prim's name.
class Parameters {
 public:
  static constexpr double any_size = std::numeric_limits<float>::max();

  explicit Parameters(ParameterLookup lookup) : lookup_(std::move(lookup)) {}

  bool has(const char* name) const { return !value(name).IsEmpty(); }
  VtValue value(const char* name) const { return lookup_(TfToken(name)); }

  double number(const char* name, double otherwise, double low = -any_size, double high = any_size) const;
  /// Any number but 0 is true.
  std::optional<bool> flag(const char* name) const;
  Rgb color(const char* name, const Rgb& otherwise) const;
  /// Of a token or a string.
  std::string text(const char* name, const std::string& otherwise = {}) const;
  SdfAssetPath asset(const char* name) const;

 private:
  ParameterLookup lookup_;
};

}  // namespace motu::usd
