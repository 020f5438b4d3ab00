// A facet's place in a map, and which of a grid's cells it reaches.
#pragma once
#include <array>

#include "motu/image.h"
#include "render/atlas/surfaces.h"

namespace motu {

/// Where the facet's points (0,0), (1,0) and (0,1) go.
using Corners = std::array<Vec2f, 3>;

inline double signed_area(const Corners& corners) {
  const auto& [a, b, c] = corners;
  return ((double{b.x} - a.x) * (double{c.y} - a.y) - (double{b.y} - a.y) * (double{c.x} - a.x)) / 2;
}

struct Chart {
  const Facet* facet;
  Corners corners;  ///< In texels, from the map's top left.
  std::uint32_t part;
  float texel_width = 0;  ///< In world units.

  double area() const { return std::abs(signed_area(corners)) * (facet->is_quadric() ? 2 : 1); }
};

/// A chart as functions of the map's coordinates. It must have an area.
class ChartPlane {
 public:
  struct Linear {
    double per_x, per_y, constant;
    double at(double x, double y) const { return per_x * x + per_y * y + constant; }
  };

  explicit ChartPlane(const Chart& chart) : count_(chart.facet->is_quadric() ? 4 : 3) {
    const auto& [o, p, q] = chart.corners;
    const double scale = 0.5 / signed_area(chart.corners);
    const auto through_origin = [&](double per_x, double per_y) {
      return Linear{per_x * scale, per_y * scale, -(per_x * o.x + per_y * o.y) * scale};
    };
    const Linear a = through_origin(double{q.y} - o.y, double{o.x} - q.x),
                 b = through_origin(double{o.y} - p.y, double{p.x} - o.x);
    const Linear both{a.per_x + b.per_x, a.per_y + b.per_y, a.constant + b.constant};
    const auto rest_of = [](const Linear& f) { return Linear{-f.per_x, -f.per_y, 1 - f.constant}; };
    sides_ = {a, b, rest_of(count_ == 3 ? both : a), rest_of(b)};
    const Vec2f last = count_ == 3 ? q : Vec2f{p.x + q.x - o.x, p.y + q.y - o.y};
    std::tie(lower_.x, upper_.x) = std::minmax({o.x, p.x, q.x, last.x});
    std::tie(lower_.y, upper_.y) = std::minmax({o.y, p.y, q.y, last.y});
  }

  /// The chart is where none is negative. The first two are the facet's coordinates.
  std::span<const Linear> sides() const { return std::span(sides_).first(count_); }
  /// Above 0 inside.
  double depth_at(double x, double y) const {
    double least = sides_[0].at(x, y);
    for (const Linear& side : sides().subspan(1)) least = std::min(least, side.at(x, y));
    return least;
  }

  /// Calls `visit(x, y)` for those of `cells` that it may reach, where each is `size` texels.
  template <class Visit>
  void for_each_cell(const PixelBox& cells, const Vector2<double>& size, const Visit& visit) const {
    const auto within = [](double cell, int first, int end) {
      return static_cast<int>(std::clamp<double>(cell, first, end));
    };
    visit_cells({within(std::floor(lower_.x / size.x), cells.x0, cells.x1),
                 within(std::floor(lower_.y / size.y), cells.y0, cells.y1),
                 within(std::ceil(upper_.x / size.x), cells.x0, cells.x1),
                 within(std::ceil(upper_.y / size.y), cells.y0, cells.y1)},
                size, visit);
  }

 private:
  template <class Visit>
  void visit_cells(const PixelBox& box, const Vector2<double>& size, const Visit& visit) const {
    if (box.width() <= 0 || box.height() <= 0) return;
    bool is_inside = true;
    for (const Linear& side : sides()) {
      const auto [left, right] = std::minmax({side.per_x * box.x0 * size.x, side.per_x * box.x1 * size.x});
      const auto [low, high] = std::minmax({side.per_y * box.y0 * size.y, side.per_y * box.y1 * size.y});
      if (right + high + side.constant <= 0) return;
      is_inside &= left + low + side.constant >= 0;
    }
    if (is_inside || (box.width() == 1 && box.height() == 1)) {
      for (int y = box.y0; y < box.y1; ++y)
        for (int x = box.x0; x < box.x1; ++x) visit(x, y);
      return;
    }
    PixelBox first = box, second = box;
    if (box.width() > box.height()) {
      first.x1 = second.x0 = box.x0 + box.width() / 2;
    } else {
      first.y1 = second.y0 = box.y0 + box.height() / 2;
    }
    visit_cells(first, size, visit);
    visit_cells(second, size, visit);
  }

  std::array<Linear, 4> sides_;
  std::size_t count_;
  Vec2f lower_, upper_;
};

}  // namespace motu
