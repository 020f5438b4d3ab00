#include "cluster/frame/mosaic.h"

#include <algorithm>
#include <numeric>

#include "motu/image_io.h"
#include "motu/jpeg.h"

namespace motu::cluster {
namespace {

// Markers, from ITU-T T.81, table B.1. Each follows a byte of 0xff.
constexpr unsigned char start_of_frame = 0xc0, first_restart = 0xd0, end_of_image = 0xd9, start_of_scan = 0xda;

int blocks_over(int pixels, bool will_be_enlarged) {
  const int side = jpeg_block_side(will_be_enlarged);
  return (pixels + side - 1) / side;
}

/// The longest run that ends at every region's edge.
int run_blocks(const Layout& layout, bool will_be_enlarged) {
  int blocks = 0;
  for (int column = 0; column < layout.region_columns; ++column)
    blocks = std::gcd(blocks, blocks_over(layout.region(column).width(), will_be_enlarged));
  return blocks;
}

/// Where that segment of the header starts and ends.
std::pair<std::size_t, std::size_t> find_segment(std::string_view jpeg, unsigned char marker) {
  const auto byte = [&](std::size_t at) -> std::size_t { return static_cast<unsigned char>(jpeg.at(at)); };
  for (std::size_t start = 2;;) {
    const std::size_t end = start + 2 + (byte(start + 2) << 8 | byte(start + 3));
    if (byte(start + 1) == marker) return {start, end};
    start = end;
  }
}

/// Takes a run and the marker after it from `scan`. Within a run, 0xff is always followed by 0.
std::string_view take_run(std::string_view& scan) {
  std::size_t end = scan.find('\xff');
  while (scan.at(end + 1) == 0) end = scan.find('\xff', end + 2);
  return std::exchange(scan, scan.substr(end + 2)).substr(0, end);
}

}  // namespace

ViewTransform Looks::of(const ScreenLook& look) {
  const std::lock_guard lock(mutex_);
  if (look.ocio != names_) {
    Diagnostics reported_by_the_viewer;
    display_ = look.ocio ? ocio_view(*look.ocio, reported_by_the_viewer) : nullptr;
    names_ = look.ocio;
  }
  return {look.exposure_stops, display_};
}

std::vector<Rgb> Looks::fingerprint(const ScreenLook& look) {
  if (!look.ocio) return {};
  std::vector<Rgb> colors{{0.01f, 0.01f, 0.01f}, {0.18f, 0.18f, 0.18f}, {4, 4, 4},
                          {0.8f, 0.1f, 0.05f},   {0.05f, 0.6f, 0.1f},   {0.1f, 0.2f, 2}};
  of(look).display(colors);
  return colors;
}

bool Looks::matches(const ScreenLook& look, std::span<const Rgb> other) {
  try {
    return std::ranges::equal(fingerprint(look), other,
                              [](const Rgb& a, const Rgb& b) { return length(a - b) < 1e-3f; });
  } catch (const Error&) {  // This rank's config lacks those names.
    return false;
  }
}

std::string encode_region(const Picture& picture, const ViewTransform& look, const Layout& layout,
                          bool will_be_enlarged) {
  return encode_jpeg(screen_pixels(picture, look, [] { return true; }).value(), will_be_enlarged,
                     run_blocks(layout, will_be_enlarged));
}

std::string join_regions(std::span<const std::string> regions, const Layout& layout, bool will_be_enlarged) {
  // All have the same tables, so the first one's header serves, with the size of the whole.
  std::string whole = regions[0].substr(0, find_segment(regions[0], start_of_scan).second);
  std::size_t at = find_segment(whole, start_of_frame).first + 5;
  for (const int pixels : {layout.window.height(), layout.window.width()})
    for (const int shift : {8, 0}) whole[at++] = static_cast<char>(pixels >> shift);

  std::vector<std::string_view> scans;
  for (const std::string_view region : regions)
    scans.push_back(region.substr(find_segment(region, start_of_scan).second));
  const int blocks_a_run = run_blocks(layout, will_be_enlarged);
  std::vector<int> runs_across(layout.region_columns);
  for (int column = 0; column < layout.region_columns; ++column)
    runs_across[column] = blocks_over(layout.region(column).width(), will_be_enlarged) / blocks_a_run;
  int runs = 0;
  for (int first = 0; first < layout.region_count(); first += layout.region_columns) {
    for (int row = blocks_over(layout.region(first).height(), will_be_enlarged); row > 0; --row) {
      for (int column = 0; column < layout.region_columns; ++column) {
        for (int run = runs_across[column]; run > 0; --run) {
          whole += take_run(scans[first + column]);
          whole += {'\xff', static_cast<char>(first_restart + runs++ % 8)};
        }
      }
    }
  }
  whole.back() = static_cast<char>(end_of_image);
  return whole;
}

}  // namespace motu::cluster
