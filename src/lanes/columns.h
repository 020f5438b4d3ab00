#pragma once
#include <cstring>

#include "lanes/lanes.h"

namespace motu::inline MOTU_TARGET {

/// An array of `Pack`, a struct of `Float`, `Int` and `UInt`, held as one column for each of its words.
/// It views memory that has a vector's room to spare at the end of each column.
template <class Pack>
struct Columns {
  static constexpr int words = sizeof(Pack) / (std::size_t{4} * lane_count);

  float* data;
  std::ptrdiff_t stride;

  MOTU_FN float* column(int word) const { return data + word * stride; }

  MOTU_FN Pack load_from(int first) const {
    return assemble([&](int word) { return load(column(word) + first); });
  }
  MOTU_FN Pack gather_from(Int index, Mask active) const {
    return assemble([&](int word) { return gather(column(word), index, active); });
  }
  /// Stores the active lanes side by side.
  MOTU_FN void append_at(int first, const Pack& pack, Mask active) const {
    Float lanes[words];
    std::memcpy(static_cast<void*>(lanes), &pack, sizeof pack);
    MOTU_UNROLL
    for (int word = 0; word < words; ++word) store_active(column(word) + first, lanes[word], active);
  }

  /// The inverse of `gather_from`, for rows that differ.
  MOTU_FN void scatter_to(Int index, const Pack& pack, Mask active) const {
    std::int32_t rows[lane_count];
    float values[words * lane_count];
    store_active(rows, index, active);
    Columns{values, lane_count}.append_at(0, pack, active);
    for (int lane = 0; lane < count(active); ++lane)
      for (int word = 0; word < words; ++word)
        std::memcpy(column(word) + rows[lane], &values[word * lane_count + lane], 4);
  }

  // Columns that a scene has no use for have no data.
  MOTU_FN Columns from_row(int row) const { return {data ? data + row : nullptr, stride}; }
  MOTU_FN Pack gather_or(const Pack& otherwise, Int index, Mask active) const {
    return data ? gather_from(index, active) : otherwise;
  }
  MOTU_FN void append_if_kept(int first, const Pack& pack, Mask active) const {
    if (data) append_at(first, pack, active);
  }

 private:
  template <class Read>
  MOTU_FN static Pack assemble(const Read& read) {
    Float lanes[words];
    MOTU_UNROLL
    for (int word = 0; word < words; ++word) lanes[word] = read(word);
    Pack pack;
    std::memcpy(static_cast<void*>(&pack), lanes, sizeof pack);
    return pack;
  }
};

}  // namespace motu::inline MOTU_TARGET
