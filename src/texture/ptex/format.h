// The records of a Ptex file, as they lie on disk.
#pragma once
#include <algorithm>
#include <bit>
#include <numeric>

#include "motu/ptex.h"

namespace motu::ptex {

static_assert(std::endian::native == std::endian::little && sizeof(PtexFace) == 20);

/// The sections follow it in the order of their sizes here, with `gap_bytes` after the small metadata.
struct Header {
  std::array<char, 4> magic{'P', 't', 'e', 'x'};
  std::uint32_t major_version = 1, mesh_type = 0, data_type = 0;
  std::int32_t alpha_channel = -1;
  std::uint16_t channels = 0, levels = 0;
  std::uint32_t faces = 0;
  std::uint32_t extension_bytes = 0, face_table_bytes = 0, mean_table_bytes = 0, level_table_bytes = 0;
  std::uint32_t minor_version = 4;
  std::uint64_t level_data_bytes = 0;
  std::uint32_t metadata_bytes = 0, metadata_inflated = 0;
};
static_assert(sizeof(Header) == 64);
constexpr std::size_t gap_bytes = 8;
/// The format has room for 65,535, at which one tile would take gigabytes.
constexpr int max_channels = 256;

struct Extension {
  std::uint16_t u_border = 0, unused = 0, v_border = 0, edge_filter = 0;
  std::uint32_t large_index_bytes = 0, large_index_inflated = 0;
  std::uint64_t large_value_bytes = 0, edit_bytes = 0, edit_offset = 0;
};
static_assert(sizeof(Extension) == 40);

struct LevelEntry {
  std::uint64_t bytes = 0;
  std::uint32_t directory_bytes = 0, faces = 0;
};

enum class Coding : std::uint8_t { constant, planes, delta_planes, tiles };

/// A block's size and coding.
struct Descriptor {
  static constexpr std::uint32_t max_bytes = (1u << 30) - 1;
  std::uint32_t bits = 0;

  std::uint32_t bytes() const { return bits & max_bytes; }
  Coding coding() const { return static_cast<Coding>(bits >> 30); }
};

/// The order in which levels above 0 list their faces: those with the longest short side first.
inline std::vector<std::uint32_t> mip_order(std::span<const PtexFace> faces) {
  std::vector<std::uint32_t> order(faces.size());
  std::iota(order.begin(), order.end(), 0u);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t i) {
    return faces[i].flags & PtexFace::constant ? 1 : int{std::min(faces[i].log_width, faces[i].log_height)};
  });
  return order;
}

/// The channels that alpha scales: those before it, or all after it if it is the first.
inline bool is_premultiplied(const PtexFormat& format, int channel) {
  return format.alpha_channel == 0 ? channel > 0 : channel < format.alpha_channel;
}

}  // namespace motu::ptex
