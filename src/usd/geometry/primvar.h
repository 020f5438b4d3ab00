#pragma once
#include <pxr/base/vt/array.h>
#include <pxr/base/vt/types.h>
#include <pxr/base/vt/value.h>

#include <cstdint>

#include "usd/values.h"

namespace motu::usd {

/// In the order of `HdInterpolation`.
enum class Interpolation : std::uint8_t { constant, uniform, varying, vertex, face_varying };

struct Primvar {
  VtValue values;  ///< An array or one value, of halves, floats or doubles. Empty if there is no such primvar.
  VtIntArray indices;
  Interpolation interpolation = Interpolation::constant;

  bool empty() const { return values.IsEmpty() || (values.IsArrayValued() && values.GetArraySize() == 0); }
  friend bool operator==(const Primvar&, const Primvar&) = default;
};

}  // namespace motu::usd
