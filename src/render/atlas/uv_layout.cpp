#include "render/atlas/uv_layout.h"

#include "motu/error.h"

namespace motu {
namespace {

constexpr const char* ptex_advice = "Bake to Ptex, which needs no UVs: -o FILE.ptx";

Corners bake_uvs_of(const Surfaces& surfaces, const SurfacePart& part, const Facet& facet) {
  if (part.bake_uvs.empty()) return uvs_of(surfaces, part, facet);
  const auto [triangle, turn] = surfaces.hit_of(facet).mesh_triangle();
  const auto corner = [&](std::uint32_t k) { return part.bake_uvs[std::size_t{3} * triangle + (k + turn) % 3]; };
  return {corner(0), corner(1), corner(2)};
}

/// Calls `visit(facet, uvs, tiles)` for each facet that has an area in them. `tiles` are the unit squares that it
/// reaches.
template <class Visit>
void for_each_mapped(const Surfaces& surfaces, const SurfacePart& part, const Visit& visit) {
  const Shape::Uvs kind = part.record.uvs;
  const bool is_implied = part.bake_uvs.empty() && !part.facets[0].is_quadric() && kind != Shape::Uvs::stored &&
                          !(kind == Shape::Uvs::per_quad && part.facets.size() <= 2);
  bool has_area = false;
  for (std::size_t i = 0; i < part.facets.size() && !is_implied; ++i) {
    const Corners uvs = bake_uvs_of(surfaces, part, part.facets[i]);
    if (!(std::abs(signed_area(uvs)) > 0)) continue;
    has_area = true;
    const auto [left, right] = std::minmax({uvs[0].x, uvs[1].x, uvs[2].x});
    const auto [low, high] = std::minmax({uvs[0].y, uvs[1].y, uvs[2].y});
    constexpr float most_repeats = 8, farthest = 1e6f;
    if (!(right - left <= most_repeats && high - low <= most_repeats && std::abs(left) + std::abs(low) < farthest))
      throw Error("the UVs of {} repeat within one triangle, so they overlap. {}", part.title(), ptex_advice);
    const auto span = [](float from, float to) {
      const float slack = std::min(1e-4f, (to - from) / 4);  // Exporters round a little past the border.
      const auto first = static_cast<int>(std::floor(from + slack));
      return std::pair(first, std::max(static_cast<int>(std::ceil(to - slack)), first + 1));
    };
    const auto [u0, u1] = span(left, right);
    const auto [v0, v1] = span(low, high);
    visit(part.facets[i], uvs, PixelBox{u0, v0, u1, v1});
  }
  if (!has_area) throw Error("{} has no UVs to bake into. {}", part.title(), ptex_advice);
}

/// Looks at a grid of points, which stand a little off any line that a modeller would draw.
void refuse_overlap(std::span<const Chart> charts, std::span<const SurfacePart> parts, int width, int height,
                    bool wraps) {
  constexpr double tolerated_share = 1e-3;
  const int side = std::clamp(std::max(width, height), 128, 1024);
  const Vector2<double> size{1. * width / side, 1. * height / side};
  std::vector<const Chart*> owners(std::size_t{1} * side * side);
  double covered = 0, repeated = 0;
  std::pair<std::uint32_t, std::uint32_t> culprits;
  for (const Chart& chart : charts) {
    const ChartPlane plane(chart);
    plane.for_each_cell({0, 0, side, side}, size, [&](int x, int y) {
      if (plane.depth_at((x + 0.4137) * size.x, (y + 0.5719) * size.y) <= 0) return;
      const Chart* earlier = std::exchange(owners[std::size_t{1} * y * side + x], &chart);
      ++(earlier ? repeated : covered);
      if (earlier) culprits = {earlier->part, chart.part};
    });
    if (repeated > tolerated_share * static_cast<double>(owners.size())) break;
  }
  if (repeated <= tolerated_share * covered) return;
  const SurfacePart &first = parts[culprits.first], &second = parts[culprits.second];
  if (&first == &second) {
    throw Error("the UVs of {} overlap. {}{}", first.title(), ptex_advice,
                wraps ? ". Or give each of their tiles a map: -o 'FILE.<UDIM>.exr'" : "");
  }
  throw Error(
      "the UVs of {} and {} overlap. Give each a map, with -o '<object>.exr'{}. Or bake to Ptex, which needs no "
      "UVs: -o '<object>.ptx'",
      first.title(), second.title(), first.shape == second.shape ? ", or choose one with --copy" : "");
}

}  // namespace

Corners uvs_of(const Surfaces& surfaces, const SurfacePart& part, const Facet& facet) {
  if (facet.is_quadric()) return {{{0, 0}, {1, 0}, {0, 1}}};
  const Hit hit = surfaces.hit_of(facet);
  const std::uint32_t face = hit.face(part.record, facet.primitive);
  return {hit.corner_uv(part.record, face, 0), hit.corner_uv(part.record, face, 1),
          hit.corner_uv(part.record, face, 2)};
}

std::set<int> udim_tiles_of(const Surfaces& surfaces, std::span<const SurfacePart> parts) {
  std::set<int> numbers;
  for (const SurfacePart& part : parts) {
    for_each_mapped(surfaces, part, [&](const Facet&, const Corners&, const PixelBox& tiles) {
      if (tiles.x0 < 0 || tiles.y0 < 0 || tiles.x1 > 10 || tiles.y1 > 899)
        throw Error(
            "{} has UVs in the square at {},{}, which is no UDIM tile; expected u from 0 to 10, and v from 0 up",
            part.title(), tiles.x0 < 0 ? tiles.x0 : tiles.x1 - 1, tiles.y0 < 0 ? tiles.y0 : tiles.y1 - 1);
      for (int v = tiles.y0; v < tiles.y1; ++v)
        for (int u = tiles.x0; u < tiles.x1; ++u) numbers.insert(1001 + u + 10 * v);
    });
  }
  return numbers;
}

std::vector<Chart> lay_out_uvs(const Surfaces& surfaces, std::span<const SurfacePart> parts, std::optional<int> udim,
                               int width, int height) {
  std::vector<Chart> charts;
  bool wraps = false;
  for (std::uint32_t i = 0; i < parts.size(); ++i) {
    for_each_mapped(surfaces, parts[i], [&](const Facet& facet, const Corners& uvs, PixelBox tiles) {
      if (udim) {
        const int u = (*udim - 1001) % 10, v = (*udim - 1001) / 10;
        tiles = intersection(tiles, {u, v, u + 1, v + 1});
      }
      for (int v = tiles.y0; v < tiles.y1; ++v) {
        for (int u = tiles.x0; u < tiles.x1; ++u) {
          Chart chart{&facet, {}, i};
          for (int k = 0; k < 3; ++k)
            chart.corners[k] = {static_cast<float>((double{uvs[k].x} - u) * width),
                                static_cast<float>((v + 1. - uvs[k].y) * height)};
          if (chart.area() > 0) charts.push_back(chart);
          wraps |= !udim && (u != 0 || v != 0);
        }
      }
    });
  }
  refuse_overlap(charts, parts, width, height, wraps);
  return charts;
}

}  // namespace motu
