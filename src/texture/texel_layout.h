// How the pool holds a file's texels.
#pragma once
#include <array>
#include <optional>
#include <span>

#include "texture/components.h"
#include "texture/tile_pool.h"

namespace motu {

/// Components keep the file's type. Integers stay encoded, for a table to decode; floats are held linear and finite.
struct TexelLayout {
  static constexpr int opaque = -1;  ///< A channel that the file lacks, and that is 1 everywhere.
  static constexpr int luma = -2;    ///< The luminance of the first three, as they are encoded.

  TexelType type;
  int channels;              ///< 1 or 3.
  std::array<int, 3> taken;  ///< Which of the file's they are.
  Encoding encoding;
  bool decodes_above_one = true;

  /// Colour is padded to whole words.
  int texel_bytes() const { return channels == 1 ? bytes_of(type) : (3 * bytes_of(type) + 3) / 4 * 4; }
  std::size_t words_for(std::size_t texels) const { return (texels * texel_bytes() + 3) / 4; }

  /// Converts texels that have `file_channels` each. A NaN becomes grey; returns the first texel that had one.
  std::optional<std::size_t> pack(std::span<const std::byte> from, int file_channels, std::byte* to) const;
  /// What stands in for texels that could not be read.
  Words grey(std::size_t texels) const;

  friend bool operator==(const TexelLayout&, const TexelLayout&) = default;
};

/// The linear value of every code that the pool can hold. Empty for `f32`, which needs none.
std::vector<float> decode_table(TexelType type, const Encoding& encoding);

inline std::span<std::byte> bytes_in(Words& words) { return std::as_writable_bytes(std::span(words)); }

}  // namespace motu
