#pragma once
#include <functional>
#include <vector>

#include "motu/transform.h"
#include "usd/shot/moment.h"

namespace motu::usd {

/// Sets `keys` to evenly spaced values of `at(offset from the frame)`: `least` of them, or as many more as it takes for
/// motu's blend of the keys to follow it. USD blends each operation of a transform by itself, so a wheel may turn
/// several times between two samples, and a child swings about its parent's pivot.
///
/// One key is left if all are equal, or if they cannot be blended because some are flat or only some mirror.
void follow_arcs(const Shutter& shutter, std::size_t least, const std::function<Transform(double)>& at,
                 std::vector<Transform>& keys);

/// Whether all can be inverted, and all or none mirror.
bool can_blend(std::span<const Transform> keys);

/// Whether it stands at a scale of zero, which is a common way to hide something.
inline bool is_collapsed(std::span<const Transform> keys) {
  return keys.size() == 1 && keys[0].linear == Matrix3<double>{} * 0.;
}

}  // namespace motu::usd
