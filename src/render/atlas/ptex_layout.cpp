#include "render/atlas/ptex_layout.h"

#include <map>
#include <ranges>
#include <utility>

#include "motu/error.h"
#include "render/atlas/uv_layout.h"

namespace motu {
namespace {

constexpr int largest_face = 4096;
constexpr double most_texels = 1 << 28;
constexpr Vec2f square_corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}}, triangle_corners[] = {{0, 0}, {1, 0}, {0, 1}};

struct InFace {
  std::uint32_t face;
  Corners corners;
};

/// One part's facets in its faces.
struct Faces {
  bool are_triangles = false;
  std::vector<InFace> places;
};

/// Finds the faces that the file gave the mesh, and else makes them from the order of its triangles.
class FaceFinder {
 public:
  FaceFinder(const Surfaces& surfaces, const SurfacePart& part)
      : surfaces_(surfaces), part_(part), shape_(part.record) {}

  Faces find() const {
    if (part_.facets[0].is_quadric()) return {false, {{0, uvs_of(surfaces_, part_, part_.facets[0])}}};
    const bool has_ids = shape_.face_ids != Shape::Faces::none;
    if (shape_.face_level != Shape::no_grid) return on_grids(has_ids);
    if (!has_ids) return are_quads() ? as_quads() : as_triangles(false);
    Faces by_uvs = in_faces(
        false, [&](const Facet& facet, const Hit& hit) { return InFace{id_of(hit), uvs_of(surfaces_, part_, facet)}; });
    std::map<std::uint32_t, double> areas;
    bool fit = shape_.uvs != Shape::Uvs::per_triangle;
    for (const auto& [face, corners] : by_uvs.places) {
      areas[face] += std::abs(signed_area(corners));
      for (const Vec2f& corner : corners)
        fit &= std::abs(corner.x - 0.5f) < 0.501f && std::abs(corner.y - 0.5f) < 0.501f;
    }
    if (areas.size() == part_.facets.size()) return as_triangles(true);
    // A quad that has lost a degenerate half covers only the other.
    const double largest = std::ranges::max(areas | std::views::values),
                 smallest = std::ranges::min(areas | std::views::values);
    by_uvs.are_triangles = largest < 0.501;
    if (fit && largest < 1.001 && smallest > 0.499) return by_uvs;
    return are_quads() ? as_quads() : as_triangles(false);
  }

 private:
  template <class Place>
  Faces in_faces(bool are_triangles, const Place& place) const {
    Faces faces{are_triangles};
    for (const Facet& facet : part_.facets) faces.places.push_back(place(facet, surfaces_.hit_of(facet)));
    return faces;
  }
  template <class AtCorner>
  static Corners corners_by(const AtCorner& at_corner) {
    return {at_corner(0), at_corner(1), at_corner(2)};
  }
  std::uint32_t id_of(const Hit& hit) const { return hit.face(shape_, hit.primitive()); }

  Faces on_grids(bool has_ids) const {
    return in_faces(false, [&](const Facet& facet, const Hit& hit) {
      const std::uint32_t face = has_ids ? id_of(hit) : facet.primitive >> (2 * shape_.face_level + 1);
      return InFace{face & ~Mesh::subface, corners_by([&](int k) {
                      return corner_in_face(shape_, facet.primitive, face, (k + hit.mesh_triangle().turn) % 3);
                    })};
    });
  }

  Faces as_triangles(bool by_ids) const {
    return in_faces(true, [&](const Facet& facet, const Hit& hit) {
      return InFace{by_ids ? id_of(hit) : facet.primitive,
                    corners_by([&](int k) { return triangle_corners[(k + hit.mesh_triangle().turn) % 3]; })};
    });
  }

  bool are_quads() const {
    const auto is_in_place = [](const Facet& facet) {
      return facet.primitive % 2 == facet.element / QuadLeaf::max_quads;
    };
    const auto second_halves =
        std::ranges::count_if(part_.facets, [](const Facet& facet) { return facet.primitive % 2; });
    return std::ranges::all_of(part_.facets, is_in_place) && std::cmp_equal(2 * second_halves, part_.facets.size());
  }

  /// Each starts at the first corner of its first triangle.
  Faces as_quads() const {
    return in_faces(false, [&](const Facet& facet, Hit hit) {
      const int half = hit.element / QuadLeaf::max_quads;
      hit.element %= QuadLeaf::max_quads;
      const std::uint32_t first = (3 - hit.mesh_triangle().turn) % 3;
      return InFace{facet.primitive / 2,
                    corners_by([&](int k) { return square_corners[(k + (k ? half : 0) + 4 - first) % 4]; })};
    });
  }

  const Surfaces& surfaces_;
  const SurfacePart& part_;
  const Shape& shape_;
};

/// What is known of a face's size in the world.
struct Extent {
  double area = 0, along_u = 0, along_v = 0;  ///< The lengths are sums over its facets.
  const SurfacePart* part = nullptr;
};

void measure(const Surfaces& surfaces, const Facet& facet, const InFace& place, bool is_triangle,
             PtexLayout::Face& face, Extent& extent) {
  extent.area += surfaces.area(facet);
  if (facet.is_quadric()) {
    std::tie(extent.along_u, extent.along_v) = surfaces.lengths(facet);
    return;
  }
  const Vec3d points[] = {surfaces.position(facet, 0, 0), surfaces.position(facet, 1, 0),
                          surfaces.position(facet, 0, 1)};
  const auto& [o, p, q] = place.corners;
  // The rates along u and v, times the facet's share of the face.
  extent.along_u += length((points[1] - points[0]) * double{q.y - o.y} - (points[2] - points[0]) * double{p.y - o.y});
  extent.along_v += length((points[2] - points[0]) * double{p.x - o.x} - (points[1] - points[0]) * double{q.x - o.x});
  const std::span<const Vec2f> own = is_triangle ? std::span<const Vec2f>(triangle_corners) : square_corners;
  for (int k = 0; k < 3; ++k)
    if (const auto found = std::ranges::find(own, place.corners[k]); found != own.end())
      face.corners[found - own.begin()] = points[k].as<float>();
  face.is_alone = false;
}

void choose_sizes(std::span<const Extent> extents, const Bake::Ptex& size, PtexLayout& layout) {
  double area = 0, texels = 0;
  for (const Extent& extent : extents) area += extent.area;
  const auto power_near = [&](double wanted) {
    if (size.face_size > 0) return size.face_size;
    return 1 << std::lround(std::log2(wanted > 1 ? std::min<double>(wanted, largest_face) : 1));
  };
  for (std::size_t i = 0; i < extents.size(); ++i) {
    const Extent& extent = extents[i];
    if (!extent.part) continue;
    const double side = std::sqrt(size.texels * extent.area / area);
    const double stretch = layout.are_triangles ? 1 : std::sqrt(std::clamp(extent.along_u / extent.along_v, 1e-3, 1e3));
    const PixelBox& box = layout.faces[i].texels = {0, 0, power_near(side * stretch), power_near(side / stretch)};
    texels += 1. * box.width() * box.height();
    layout.width = std::max(layout.width, box.width());
  }
  if (texels > most_texels)
    throw Error("the Ptex faces would have {:.0f} texels; expected at most {:.0f}", texels, most_texels);
  layout.width = std::max(layout.width, static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::sqrt(texels)))));
}

/// Sides are powers of two, so a shelf that is filled from the widest face down has no gap until its height changes.
void fill_shelves(PtexLayout& layout) {
  std::vector<std::uint32_t> order;
  for (std::uint32_t i = 0; i < layout.faces.size(); ++i)
    if (layout.faces[i].texels.width() > 0) order.push_back(i);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t i) {
    return std::pair(layout.faces[i].texels.height(), layout.faces[i].texels.width());
  });
  int x = layout.width;
  for (const std::uint32_t i : order) {
    PixelBox& box = layout.faces[i].texels;
    if (x + box.width() > layout.width || box.height() != layout.height - layout.shelves.back().y0) {
      layout.shelves.push_back({layout.height, layout.height + box.height()});
      layout.height += box.height();
      x = 0;
    }
    PtexLayout::Shelf& shelf = layout.shelves.back();
    shelf.faces.push_back(i);
    box = {x, shelf.y0, x + box.width(), shelf.y1};
    x = box.x1;
  }
}

}  // namespace

PtexLayout lay_out_faces(const Surfaces& surfaces, std::span<const SurfacePart> parts, const Bake::Ptex& size,
                         std::vector<Chart>& charts) {
  if (size.face_size < 0 || size.face_size > largest_face || (size.face_size & (size.face_size - 1)))
    throw Error("the size of a Ptex face is {}; expected a power of two up to {}", size.face_size, largest_face);
  if (!(size.texels >= 1 && size.texels <= most_texels))
    throw Error("the Ptex faces are to have {} texels; expected 1 to {:.0f}", size.texels, most_texels);
  PtexLayout layout;
  std::vector<Faces> all;
  std::vector<Extent> extents;
  for (const SurfacePart& part : parts) {
    const Faces& faces = all.emplace_back(FaceFinder(surfaces, part).find());
    layout.are_triangles = all[0].are_triangles;
    for (std::size_t i = 0; i < part.facets.size(); ++i) {
      const std::uint32_t face = faces.places[i].face;
      if (constexpr std::uint32_t most_faces = 1 << 25; face >= most_faces)
        throw Error("{} has the Ptex face {}; expected less than {}", part.title(), face, most_faces);
      extents.resize(std::max<std::size_t>(extents.size(), face + 1));
      layout.faces.resize(extents.size());
      const SurfacePart* other = std::exchange(extents[face].part, &part);
      if ((other && other != &part) || faces.are_triangles != layout.are_triangles) {
        throw Error("{} and {} are different meshes, and a Ptex file is of one. Give each its own: -o '<object>.ptx'",
                    (other ? *other : parts[0]).title(), part.title());
      }
      measure(surfaces, part.facets[i], faces.places[i], faces.are_triangles, layout.faces[face], extents[face]);
    }
  }
  choose_sizes(extents, size, layout);
  fill_shelves(layout);

  for (std::uint32_t part = 0; part < parts.size(); ++part) {
    for (std::size_t i = 0; i < parts[part].facets.size(); ++i) {
      const InFace& place = all[part].places[i];
      const PixelBox& box = layout.faces[place.face].texels;
      // A triangle's inverted texels are in the other half of its square, mirrored.
      for (int mirrored = 0; mirrored <= int{layout.are_triangles}; ++mirrored) {
        Chart chart{&parts[part].facets[i], {}, part};
        for (int k = 0; k < 3; ++k) {
          const auto [u, v] = mirrored ? Vec2f{1 - place.corners[k].y, 1 - place.corners[k].x} : place.corners[k];
          chart.corners[k] = {static_cast<float>(box.x0 + double{u} * box.width()),
                              static_cast<float>(box.y0 + double{v} * box.height())};
        }
        if (chart.area() > 0) charts.push_back(chart);
      }
    }
  }
  return layout;
}

}  // namespace motu
