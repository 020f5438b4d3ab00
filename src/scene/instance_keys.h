#pragma once
#include <algorithm>
#include <span>

#include "motu/error.h"
#include "motu/motion.h"
#include "scene/frames.h"

namespace motu {

inline bool mirror_alike(std::span<const Transform> keys) {
  const auto mirrors = [](const Transform& key) { return key.linear.determinant() < 0; };
  return std::ranges::all_of(keys.subspan(1), [&](const Transform& key) { return mirrors(key) == mirrors(keys[0]); });
}

/// An instance's keys; only the first if all are equal, and none if one is not placeable. Throws `Error` if they are
/// too many or too few, or only some mirror.
inline std::span<const Transform> usable_keys(std::span<const Transform> keys) {
  if (keys.empty() || keys.size() > max_keys)
    throw Error("the instance has {} keys; expected 1 to {}", keys.size(), max_keys);
  if (!std::ranges::all_of(keys, is_placeable)) return {};
  if (!mirror_alike(keys)) throw Error("some of the instance's keys mirror it and some do not; expected all or none");
  return std::ranges::equal(keys.subspan(1), keys.first(keys.size() - 1)) ? keys.first(1) : keys;
}

}  // namespace motu
