// What follows from a `Revolution`.
#pragma once
#include <vector>

#include "motu/shapes.h"
#include "motu/transform.h"

namespace motu {

/// The squared distance from the axis, as a function of z: (a z + b) z + c.
struct SquaredRadius {
  double a, b, c;

  double at(double z) const { return (a * z + b) * z + c; }
  double slope(double z) const { return 2 * a * z + b; }
};

/// A `Revolution` in coordinates where it is about a unit in size.
struct UnitRevolution : Revolution {
  /// Throws `Error` if `given` has a number that is not finite, or an angle outside 0 to 360.
  explicit UnitRevolution(const Revolution& given);

  /// It is a ring, which has no `squared_radius`.
  bool is_flat() const { return profile == Profile::line && from.z == to.z; }

  Transform given_from_unit;  ///< Singular if there is no surface.
  SquaredRadius squared_radius{0, 0, 1};
  double widest = 1;  ///< The largest distance from the axis.
};

/// Triangles with their corners on a `Revolution`, and with its normals and uvs. They stray from it by at most 0.03% of
/// its radius if it is straight along v, and otherwise by about 0.25%.
class RevolvedMesh {
 public:
  explicit RevolvedMesh(const Revolution& revolution);

  Mesh view() const { return {positions_, indices_, normals_, uvs_}; }

 private:
  std::vector<Vec3f> positions_, normals_;
  std::vector<Vec2f> uvs_;
  std::vector<std::uint32_t> indices_;
};

/// Of a mesh's first key, after `linear`.
double area_of(const Mesh& mesh, const Matrix3<double>& linear = {});

/// Appends the triangles of a grid whose vertices count from `first`, in rows along u. The front is u cross v.
void append_grid(std::vector<std::uint32_t>& indices, std::uint32_t first, std::uint32_t quads_in_row,
                 std::uint32_t rows_of_quads);

}  // namespace motu
