// What the parts of `TextureStore` share.
#pragma once
#include <cmath>
#include <vector>

#include "motu/error.h"
#include "motu/textures.h"

namespace motu {

inline void check_finite(const char* what, std::initializer_list<float> values) {
  for (const float value : values)
    if (!std::isfinite(value)) throw Error("a texture's {} is {}; expected a finite number", what, value);
}

inline void check_triple(const char* what, const Vec3f& value) { check_finite(what, {value.x, value.y, value.z}); }

inline void check_mapping(const UvMapping& mapping) {
  check_finite("uv scale", {mapping.scale.x, mapping.scale.y});
  check_finite("uv offset", {mapping.offset.x, mapping.offset.y});
  check_finite("uv shear", {mapping.shear.x, mapping.shear.y});
}

template <class T>
std::int32_t count_of(const std::vector<T>& items) {
  return static_cast<std::int32_t>(items.size());
}

}  // namespace motu
