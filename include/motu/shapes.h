// Meshes and curves, borrowed for the length of one call, and surfaces of revolution.
#pragma once
#include <cstdint>
#include <optional>
#include <span>

#include "motu/vector.h"

namespace motu {

/// Triangles. Give a quad as two triangles in a row: it is stored as one.
/// The front is the side of `normals`, or else that of cross(b - a, c - a), before any transform.
struct Mesh {
  /// A bit of a face id; see `face_level`.
  static constexpr std::uint32_t subface = 1u << 31;

  std::span<const Vec3f> positions;         ///< Every vertex at the first key, then at the second, and so on.
  std::span<const std::uint32_t> indices;   ///< Three for each triangle.
  std::span<const Vec3f> normals;           ///< None, one for each vertex, or one for each position.
  std::span<const Vec2f> uvs;               ///< None, or one for each vertex. None means (0,0), (1,0), (1,1).
  std::span<const std::uint32_t> face_ids;  ///< None, or one for each triangle: its face in a Ptex file.
  int keys = 1;

  /// With none, `uvs` are also the coordinates within Ptex faces. With n, those follow from the order of the triangles:
  /// each face is a grid of 2^n by 2^n quads, in rows from (0,0) along u, and a quad (a, b, c, d) that starts at its
  /// lowest u and v is the triangles (a, b, c) and (a, c, d). Faces whose id has the `subface` bit come last, and have
  /// half as many quads a side. The grid also stands in for missing `uvs`.
  std::optional<int> face_level;

  /// None, or one for each vertex: what stands in for dp/du under a `TangentRule` of pbrt's. Refining drops them.
  std::span<const Vec3f> tangents;

  /// None, or one for each index: a second set of uvs, for baking into. Only a `Cage`'s last through subdivision.
  std::span<const Vec2f> bake_uvs;

  std::size_t vertex_count() const { return positions.size() / keys; }
};

/// What bump maps, normal maps and anisotropic materials take for dp/du and dp/dv on a mesh with normals or tangents.
/// Below, n is the shading normal, and s is the part across n of the blended tangents, or else of the true dp/du.
enum class TangentRule : std::uint8_t {
  of_uvs,   ///< The true ones.
  pbrt_v3,  ///< -s and s x n, both of unit length in the object's space.
  pbrt_v4,  ///< s and n x s.
};

/// The surface that a profile sweeps as it turns about z, from +x towards +y: a cylinder, a cone, a ring, a part of a
/// sphere and so on. u follows the turn, and v the profile; the front is the side of dp/du x dp/dv. So a profile that
/// rises has its front outside, and a ring that runs inwards has it towards +z.
struct Revolution {
  enum class Profile : std::uint8_t {
    line,  ///< If it is level, it sweeps the ring between its ends.
    // These two lie in the plane y = 0. They go through `to`, and start at the height of `from`.
    circle,    ///< About the origin. v is even in the angle.
    parabola,  ///< About z, with its vertex at the origin. v is even in z.
    /// pbrt-v3's hyperboloid, which is symmetric about z = 0 and goes through `to` and 2 `to` - `from`. It has the
    /// line's uvs and normals, and is the line's surface if that is narrowest at z = 0.
    pbrt_hyperbola,
  };

  Profile profile = Profile::line;
  Vec3d from{1, 0, -1}, to{1, 0, 1};  ///< Where v is 0 and 1.
  double degrees = 360;               ///< From 0 to 360.
};

/// Strands of hair, grass or fronds. On a strand, u runs from 0 at the root to 1 at the tip, and v across.
struct Curves {
  enum class Basis : std::uint8_t {
    bezier,   ///< Segments share their end points: 1 + degree * segments points.
    bspline,  ///< Uniform, and short of its end points: degree + segments points.
  };
  enum class Form : std::uint8_t {
    flat,    ///< A strip that faces each ray.
    round,   ///< The same strip, shaded as a cylinder.
    ribbon,  ///< A strip that faces along `normals`.
  };

  Basis basis = Basis::bezier;
  int degree = 3;  ///< 2 or 3.
  Form form = Form::flat;
  std::span<const Vec3f> points;                ///< Every strand at the first key, then at the second, and so on.
  std::span<const std::uint32_t> point_counts;  ///< For each strand.
  /// Full widths: for each strand, that at the root and that at the tip; or one for each point of a key, blended as the
  /// points are.
  std::span<const float> widths;
  std::span<const Vec3f> normals;  ///< Of ribbons: for each strand, one at each end of each segment (segments + 1).
  int keys = 1;

  /// Draws two forms as pbrt does: `round` is shaded as the inside of a cylinder, and `ribbon` is a flat strip whose
  /// width is scaled by the cosine between the ray and the normal. Every strand is then Ptex face 0, where otherwise
  /// strand i is face i.
  bool like_pbrt = false;
};

}  // namespace motu
