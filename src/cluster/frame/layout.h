#pragma once
#include <vector>

#include "motu/image.h"

namespace motu::cluster {

/// How a picture is divided. A *tile* is what a worker is leased. A *region* is a rectangle of tiles that one rank
/// owns. Both are numbered in rows from the top.
struct Layout {
  PixelBox window;
  int tile_side = 0;
  int region_columns = 1, region_rows = 1;

  /// With no more regions than `owners`.
  static Layout of(const PixelBox& window, int workers, int owners);

  int tile_count() const;
  PixelBox tile(int index) const;
  int region_count() const { return region_columns * region_rows; }
  PixelBox region(int index) const;
  int region_of(int tile) const;
  std::vector<int> tiles_of(int region) const;
  /// The pixels that bear on the denoising of a region.
  PixelBox surroundings(int region) const;
};

}  // namespace motu::cluster
