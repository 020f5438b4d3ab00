#pragma once
#include <optional>
#include <string_view>

#include "motu/image.h"
#include "motu/vector.h"

namespace motu::usd::looks {

struct ColorSpace {
  Encoding encoding;
  Matrix3<float> to_working;  ///< From its linear values to Rec.709, with its white adapted to D65.

  Rgb convert(const Rgb& stored) const;
};

/// By USD's name for it, MaterialX's, or that in the ACES configs of OpenColorIO, in any case.
std::optional<ColorSpace> find_color_space(std::string_view name);

}  // namespace motu::usd::looks
