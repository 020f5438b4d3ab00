#pragma once
#include <functional>
#include <map>
#include <vector>

#include "demo/noise.h"
#include "motu/scene_sink.h"

namespace motu::demo {

/// The unit vector along cross(a, b); if they are parallel, some unit vector at right angles to `b`.
Vec3f perpendicular(const Vec3f& a, const Vec3f& b);

/// Appends the quads of a grid of vertices, stored row by row from `first`, as pairs of triangles.
void append_grid_indices(std::vector<std::uint32_t>& indices, std::uint32_t first, int columns, int rows);

/// A leaf, petal, needle or blade of grass: a strip that swells from its stalk and comes to a point.
struct Blade {
  Arc midrib;
  Vec3f across;  ///< A unit vector.
  float width;
  float fold = 0;       ///< How far the edges rise over the midrib, in half widths. A folded blade has twice the quads.
  float widest = 0.4f;  ///< Where, as a share of the length.
};

/// One plant, stone or shell under construction: smooth quad meshes, one for each material.
class Model {
 public:
  /// A grid of quads over the unit square.
  void surface(MaterialId material, int columns, int rows, const std::function<Vec3f(float u, float v)>& point);

  /// `radius` is given the share of the length.
  void tube(MaterialId material, const Arc& axis, int sides, int rows, const std::function<float(float)>& radius);
  void branch(MaterialId material, const Arc& axis, int sides, int rows, float first_radius, float last_radius);

  /// A closed surface with `2 * rows` columns. `point` maps the unit sphere to it.
  void ball(MaterialId material, int rows, const std::function<Vec3f(const Vec3f&)>& point);

  void blade(MaterialId material, const Blade& blade, int rows);

  /// The cheapest leaf: one kite-shaped quad, creased along the midrib that runs from `stalk` to `stalk + along`.
  void kite(MaterialId material, const Vec3f& stalk, const Vec3f& along, const Vec3f& normal, float width);

  void add_to(SceneSink& sink, ObjectId object) const;

 private:
  struct Part {
    std::vector<Vec3f> positions, normals;
    std::vector<std::uint32_t> indices;
  };
  std::map<MaterialId, Part> parts_;
};

}  // namespace motu::demo
