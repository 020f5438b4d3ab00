// The part of a sky that a point sees through a portal, and how to sample just that.
//
// In the angles of a direction about the portal's two edges, the portal is an upright rectangle from wherever it is
// seen (Bitterli et al. 2015). So one table of sums over those angles serves all points.
#pragma once
#include "math/math.h"
#include "packed/light_records.h"

namespace motu::inline MOTU_TARGET {

/// The cell that holds `place`, counted in cells, among `count`. NaN gives some cell.
MOTU_FN Int cell_at(Float place, int count) { return clamp(to_int(place), 0, count - 1); }

/// In cells of the table, for a direction in the portal's space with z above 0.
MOTU_FN Vec2 portal_place(const PortalRecord& portal, const Vec3& direction) {
  const auto along = [&](Float side) {
    return (atan2(side, direction.z) * inv_pi + 0.5f) * static_cast<float>(portal.cells);
  };
  return {along(direction.x), along(direction.y)};
}

/// The unit direction in the world.
MOTU_FN Vec3 portal_direction(const PortalRecord& portal, const Vec2& place) {
  const float step = pi / static_cast<float>(portal.cells);
  const Float a = place.x * step - pi / 2, b = place.y * step - pi / 2, cos_a = cos(a), cos_b = cos(b);
  return normalize(portal.world_from_portal.as<Float>() * Vec3{sin(a) * cos_b, cos_a * sin(b), cos_a * cos_b});
}

/// Whether a sky's own texels are what shows, each in one colour.
MOTU_FN bool shows_texels(const SkyRecord& sky) { return sky.nearest && sky.portal.cells == 0; }

/// Behind a portal, `nearest` means what it does in pbrt-v4: the sky is constant over each cell of a grid, of the map's
/// size, in the portal's angles. Returns the direction in the world of the middle of such a cell.
[[gnu::noinline]] MOTU_FN Vec3 middle_of_portal_texel(const SkyRecord& sky, const Vec3& world_direction) {
  const PortalRecord& portal = sky.portal;
  const Vec2 place = portal_place(portal, portal.portal_from_world.as<Float>() * world_direction);
  const auto middle = [&](Float along, int texels) {
    const float size = static_cast<float>(portal.cells) / static_cast<float>(texels);
    return (to_float(cell_at(along / size, texels)) + 0.5f) * size;
  };
  return portal_direction(portal, {middle(place.x, sky.width), middle(place.y, sky.height)});
}

/// Where a sky's map is looked up for a ray in this unit direction.
MOTU_FN Vec3 lookup_direction(const SkyRecord& sky, const Vec3& world_direction) {
  return sky.nearest && sky.portal.cells > 0 ? middle_of_portal_texel(sky, world_direction) : world_direction;
}

/// The solid angle of a unit of the table's area, about a direction that has unit length in the world and is given in
/// the portal's space.
MOTU_FN Float portal_steradians(const PortalRecord& portal, const Vec3& direction) {
  const float step = pi / static_cast<float>(portal.cells);
  const Float depth = sqr(direction.z);
  return (step * step * portal.world_from_portal.determinant()) * (sqr(direction.x) + depth) *
         (sqr(direction.y) + depth) / direction.z;
}

/// From a point to the portal's corner, in the portal's space. The point is indoors if z is above 0.
MOTU_FN Vec3 portal_corner(const PortalRecord& portal, const Position& from) {
  return portal.portal_from_world.as<Float>() * (Position{broadcast(portal.coarse), broadcast(portal.fine)} - from);
}

/// Both are in the portal's space.
MOTU_FN Mask leaves_through(const PortalRecord& portal, const Vec3& corner, const Vec3& direction) {
  const Vec3 crossing = direction * (corner.z / direction.z) - corner;
  return (corner.z > 0.f) & (direction.z > 0.f) & (crossing.x >= 0.f) & (crossing.x <= portal.size.x) &
         (crossing.y >= 0.f) & (crossing.y <= portal.size.y);
}

/// The rectangle of the table that is seen from one point. Its edges cut through cells.
///
/// The sums are whole numbers, and are subtracted before they are rounded, so that a sun outside the rectangle takes no
/// precision from the sky within it.
class PortalWindow {
 public:
  /// `corner` is from `portal_corner`, and indoors in the active lanes.
  MOTU_FN PortalWindow(const EnvironmentTable& table, const PortalRecord& portal, const Vec3& corner, Mask active)
      : PortalWindow(table, portal, portal_place(portal, corner),
                     portal_place(portal, corner + broadcast({portal.size.x, portal.size.y, 0})), active) {}

  /// A place in the table, in proportion to its weights.
  MOTU_FN Vec2 sample(const Vec2& u) const {
    const Float x = across_.invert(u.x, [&](Int edge) { return left_of(edge); });
    const Int column = cell_at(x, cells_);
    const UInt first = strip(column, down_.first);
    return {x, down_.invert(u.y, [&](Int edge) { return to_float(as_int(strip(column, edge) - first)); })};
  }

  /// Of `sample`, at a place within the rectangle.
  MOTU_FN Float density(const Vec2& place) const {
    const Int column = cell_at(place.x, cells_), row = cell_at(place.y, cells_);
    const Vec2 ends = across_.ends([&](Int edge) { return left_of(edge); });
    return to_float(as_int(strip(column, row + 1) - strip(column, row))) / (ends.y - ends.x);
  }

 private:
  /// The rectangle along one axis. Its functions take the weight from the edge `first` to any later edge.
  struct Span {
    Float low, high;
    Int first, last;  ///< The cells that hold those.

    /// The weights up to `low` and to `high`.
    template <class Weight>
    MOTU_FN Vec2 ends(const Weight& up_to) const {
      return {(low - to_float(first)) * up_to(first + 1), lerp(up_to(last), up_to(last + 1), high - to_float(last))};
    }

    template <class Weight>
    MOTU_FN Float invert(Float u, const Weight& up_to) const {
      const Vec2 range = ends(up_to);
      const Float target = lerp(range.x, range.y, u);
      Int cell = first, bound = last;
      for (Mask open = cell < bound; any(open); open = cell < bound) {
        const Int middle = (cell + bound + 1) >> 1;
        const Mask reached = up_to(middle) <= target;
        cell = select(open & reached, middle, cell);
        bound = select(open & !reached, middle - 1, bound);
      }
      const Float before = up_to(cell), weight = up_to(cell + 1) - before;
      return clamp(to_float(cell) + select(weight > 0.f, (target - before) / weight, 0.f), low, high);
    }
  };

  MOTU_FN PortalWindow(const EnvironmentTable& table, const PortalRecord& portal, const Vec2& low, const Vec2& high,
                       Mask active)
      : sums_(table.guides + portal.sums),
        cells_(portal.cells),
        active_(active),
        across_(span(low.x, high.x)),
        down_(span(low.y, high.y)),
        rows_{down_.first, down_.first + 1, down_.last, down_.last + 1} {
    for (int k = 0; k < 4; ++k) left_sums_[k] = sum(across_.first, rows_[k]);
  }

  MOTU_FN Span span(Float low, Float high) const {
    const Int first = cell_at(low, cells_);
    return {low, high, first, select(active_, cell_at(high, cells_), first)};
  }

  /// Of the cells before both edges.
  MOTU_FN UInt sum(Int column, Int row) const { return gather(sums_, row * (cells_ + 1) + column, active_); }
  /// Of one column's cells before an edge.
  MOTU_FN UInt strip(Int column, Int row) const { return sum(column + 1, row) - sum(column, row); }

  /// The weight between the rectangle's top and bottom, from its first column to an edge.
  MOTU_FN Float left_of(Int edge) const {
    UInt above[4];
    for (int k = 0; k < 4; ++k) above[k] = sum(edge, rows_[k]) - left_sums_[k];
    const auto between = [&](int from, int to) { return to_float(as_int(above[to] - above[from])); };
    return between(0, 2) + (down_.high - to_float(down_.last)) * between(2, 3) -
           (down_.low - to_float(down_.first)) * between(0, 1);
  }

  const std::uint32_t* sums_;
  int cells_;
  Mask active_;
  Span across_, down_;
  Int rows_[4];  ///< The edges of the first row, and of the last.
  UInt left_sums_[4];
};

}  // namespace motu::inline MOTU_TARGET
