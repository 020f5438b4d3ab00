#include "cluster/frame/layout.h"

#include <algorithm>
#include <limits>

#include "motu/render.h"
#include "render/fill_pixels.h"

namespace motu::cluster {
namespace {

/// Regions are made of whole cells, and so keep to the grids of the tiles, the denoiser and JPEG.
constexpr int cell_side = 32;
/// Beyond this the denoiser's borders are nearly all of its work, and each region is more messages for the head.
constexpr int max_regions = 64;

int steps_over(int length, int step) { return (length + step - 1) / step; }

/// Where part `index` of `parts` starts, in pixels from the start of `length`.
int start_of_part(int index, int parts, int length) {
  return std::min(index * steps_over(length, cell_side) / parts * cell_side, length);
}

int part_at(int offset, int parts, int length) {
  return ((offset / cell_side + 1) * parts - 1) / steps_over(length, cell_side);
}

}  // namespace

Layout Layout::of(const PixelBox& window, int workers, int owners) {
  // A tile's samples are added in order, by one worker at a time. So tiles must be many, or the dearest would outlast
  // all the others.
  constexpr int tiles_a_worker = 24, least_side = 8;
  Layout best{window, cell_side};
  while (best.tile_side > least_side && best.tile_count() < tiles_a_worker * workers) best.tile_side /= 2;

  const int regions = std::min(owners, max_regions);
  std::size_t least_work = std::numeric_limits<std::size_t>::max();
  for (Layout layout = best; layout.region_rows <= std::min(regions, steps_over(window.height(), cell_side));
       ++layout.region_rows) {
    layout.region_columns = std::min(regions / layout.region_rows, steps_over(window.width(), cell_side));
    std::size_t work = 0;  // Of the busiest owner.
    for (int region = 0; region < layout.region_count(); ++region)
      work = std::max(work, pixel_count(layout.region(region)) + pixel_count(layout.surroundings(region)));
    if (work >= least_work) continue;
    least_work = work;
    best = layout;
  }
  return best;
}

int Layout::tile_count() const {
  return steps_over(window.width(), tile_side) * steps_over(window.height(), tile_side);
}

PixelBox Layout::tile(int index) const {
  const int columns = steps_over(window.width(), tile_side);
  const int x = window.x0 + index % columns * tile_side, y = window.y0 + index / columns * tile_side;
  return {x, y, std::min(x + tile_side, window.x1), std::min(y + tile_side, window.y1)};
}

PixelBox Layout::region(int index) const {
  const auto x = [&](int column) { return window.x0 + start_of_part(column, region_columns, window.width()); };
  const auto y = [&](int row) { return window.y0 + start_of_part(row, region_rows, window.height()); };
  const int column = index % region_columns, row = index / region_columns;
  return {x(column), y(row), x(column + 1), y(row + 1)};
}

int Layout::region_of(int tile_index) const {
  const PixelBox box = tile(tile_index);
  return part_at(box.y0 - window.y0, region_rows, window.height()) * region_columns +
         part_at(box.x0 - window.x0, region_columns, window.width());
}

std::vector<int> Layout::tiles_of(int region_index) const {
  const PixelBox box = region(region_index);
  const int columns = steps_over(window.width(), tile_side);
  std::vector<int> tiles;
  for (int y = box.y0; y < box.y1; y += tile_side)
    for (int x = box.x0; x < box.x1; x += tile_side)
      tiles.push_back((y - window.y0) / tile_side * columns + (x - window.x0) / tile_side);
  return tiles;
}

PixelBox Layout::surroundings(int region_index) const {
  const PixelBox box = region(region_index);
  constexpr int margin = DenoiserInput::margin;
  return intersection({box.x0 - margin, box.y0 - margin, box.x1 + margin, box.y1 + margin}, window);
}

}  // namespace motu::cluster
