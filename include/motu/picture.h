#pragma once
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "motu/aov.h"
#include "motu/image.h"

namespace motu {

/// One `Aov` of a picture: top row first, channels interleaved.
struct Layer {
  std::vector<float> values;                   ///< Unless `is_id`.
  std::vector<std::uint32_t> ids;              ///< If `is_id`. They count from 1, and 0 is a miss.
  std::map<std::uint32_t, std::string> names;  ///< Of each geometry or instance id that occurs.
};

/// Row by row, for row vectors, as in OpenEXR.
using Matrix4f = std::array<float, 16>;
using Metadata = std::map<std::string, std::variant<int, double, std::string, Matrix4f>>;

/// A rendered picture, or the part of one that was cropped.
struct Picture {
  int width = 0, height = 0;  ///< Of the whole frame.
  PixelBox window;            ///< What `rgba`, `noisy` and the layers cover.
  std::vector<float> rgba;    ///< Linear Rec.709, premultiplied, top row first.
  std::vector<float> noisy;   ///< Once denoised, what `rgba` was.
  std::map<Aov, Layer> layers;
  Metadata metadata;
  bool is_diagram = false;  ///< `rgba` holds no light but values for the screen, which no view transform changes.
};

/// The part of `picture` in `window`, which must lie within its own.
Picture cropped(const Picture& picture, const PixelBox& window);

/// The geometric mean, over the pixels that are not black; else 1. Take it of a small picture, which has little noise.
float typical_luminance(const Picture& picture);

/// Copies `part` into `picture`, whose window must hold it. What `picture` lacks is added, with zeros elsewhere.
void paste(const Picture& part, Picture& picture);

}  // namespace motu
