// Textures as kernels read them.
#pragma once
#include <cstdint>

#include "motu/vector.h"

namespace motu {

/// One step of a texture graph's program, which works on a stack of colours.
struct TextureStep {
  enum class Op : std::uint8_t {
    constant,     ///< Pushes `value`.
    image,        ///< Pushes a lookup in the image `texture`.
    exact_image,  ///< The same without noise, because it will multiply a noisy value.
    parity,       ///< Pushes 0 or 1 for the square of the checker `texture`.
    product,      ///< Replaces a, b by a * b.
    mix,          ///< Replaces a, b, amount by their blend.
  };
  static constexpr int max_steps = 256, max_nesting = 16;
  /// A mix keeps two values waiting while it works out its third.
  static constexpr int max_stack = 2 * max_nesting + 1;

  Op op;
  std::int32_t texture;
  Rgb value;
};

/// A `TextureId` indexes these.
struct TextureRecord {
  /// `flags` has these in its low byte, and in each further byte one number.
  static constexpr std::uint32_t graph = 1;  ///< Not a plain image: it has steps.
  static constexpr std::uint32_t repeat = 2, black_border = 4;
  static constexpr std::uint32_t nearest = 8, invert = 16;
  static constexpr std::uint32_t average = 32, luminance = 64;
  static constexpr std::uint32_t exact = 128;  ///< `invert` may clamp, so one random texel would have the wrong mean.
  static constexpr int last_level_shift = 8;
  static constexpr int component_bytes_shift = 16;  ///< 1 or 2 for codes to decode; 4 for linear floats.
  static constexpr int texel_bytes_shift = 24;      ///< Equal to a component's if the image is grey.

  std::uint32_t flags;
  Vec2f uv_scale, uv_offset;

  float scale;
  std::uint32_t extent;       ///< (width - 1) | (height - 1) << 16. Each level halves them, rounding down.
  std::int32_t first_level;   ///< In `level_starts`.
  std::int32_t first_decode;  ///< In `decode`.

  std::int32_t first_step, step_count;
};

struct TextureTable {
  const TextureRecord* records = nullptr;
  std::int32_t count = 0;
  const TextureStep* steps = nullptr;
  const std::int32_t* level_starts = nullptr;  ///< In `texels`. A level's top row comes first.
  const std::uint32_t* texels = nullptr;       ///< Little-endian words.
  const float* decode = nullptr;               ///< The linear value of each 8-bit or 16-bit code.
};

}  // namespace motu
