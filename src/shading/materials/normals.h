// Shading normals, and what keeps them from losing light or showing the facets under them.
//
// A hit has three normals: the geometry's; the smooth one, from vertex normals; and the BSDF's, which adds relief.
// Each disagrees with the one before about a wedge of directions along the horizon.
//
// - The viewer is kept out of both wedges, by leaning the normals.
// - Relief's wedge is squeezed into a band above the smooth horizon. That is a change of variables, so it keeps the
//   energy and the MIS weights of any lobe, and light fades out towards the horizon.
// - The smooth normal's wedge is lit from the curved surface that the vertex normals describe (Hanika 2021, "Hacking
//   the shadow terminator"). A bounce into it is folded back out of the geometry.
//
// pbrt does otherwise in relief's wedge, and its pictures show it where bumps are steep. `WedgeRule` has its ways.
#pragma once
#include "math/octahedral.h"
#include "shading/materials/bsdf.h"

namespace motu::inline MOTU_TARGET {

/// The triangle under a hit, in its mesh's space: of plain numbers, or of lanes.
template <class F, class U>
struct SmoothTriangle {
  U normals[3];                     ///< Octahedral. Zero if there are none, and then the rest may be anything.
  Vector2<F> weights;               ///< Of the last two corners.
  Vector3<F> edges[2];              ///< From the first corner to the other two.
  Vector3<F> world_from_normal[3];  ///< The columns of the inverse transpose, at its true scale.
};

/// How light from one direction reaches the BSDF.
struct Incidence {
  Vec3 wi;        ///< In the BSDF's frame.
  Float density;  ///< The solid angle about `wi` for a unit of the light's.
  Mask open;      ///< False where light would leak through the surface.
  Vec3 offset;    ///< From the hit to where the shadow ray starts.

  template <class Bsdf>
  MOTU_FN BsdfValue evaluate(const Bsdf& bsdf, Mask active) const {
    active = active & open;
    const BsdfValue found = bsdf.evaluate(wi, active);
    const Float scale = select(active, density, 0.f);
    return {found.value * scale, found.pdf * scale};
  }
};

/// Where a BSDF's sample leads. Its weight stays as it is.
struct Departure {
  Vec3 direction;  ///< Unit length, in world space.
  Float pdf;       ///< For MIS: infinite where sampling lights cannot find the same light.
};

/// The lanes that do not squeeze relief's wedge into a band.
struct WedgeRule {
  /// Directions in it stand for their opposites. A diffuse lobe then takes light by the size of its cosine, as in v3.
  Mask reverses = false;
  /// Bounces into it go on through the surface.
  Mask leaks = false, mirrors_leak = false;
};

/// All unit length, in world space, and to the front. The viewer is on the same side of all three.
class Normals {
 public:
  Vec3 geometric, smooth;
  Frame frame;  ///< The BSDF's.
  WedgeRule wedge;

  Normals() = default;
  /// `incoming` is the direction of the ray that hit. Vertex normals decide which side is the front.
  MOTU_FN Normals(const Vec3& of_geometry, const SmoothTriangle<Float, UInt>& triangle, const Vec3& incoming)
      : geometric(of_geometry), smooth(of_geometry) {
    const Mask present = (triangle.normals[0] != 0u) & (triangle.normals[1] != 0u) & (triangle.normals[2] != 0u);
    if (any(present)) blend(triangle, incoming, present);
    frame = frame_about(smooth);
  }

  /// Turns the frame about its normal, until x is as near to `tangent` as it can be. That is unit length, or zero.
  MOTU_FN void align(const Vec3& tangent) {
    const Vec3 across = cross(frame.z, tangent);
    const Mask usable = dot(across, across) > 1e-8f;
    frame.y = select(usable, normalize(across), frame.y);
    frame.x = select(usable, cross(frame.y, frame.z), frame.x);
  }

  /// Gives the BSDF a normal of any length, on the front of the smooth one. Lanes where it is not finite keep theirs.
  MOTU_FN void tilt(const Vec3& normal, const Vec3& incoming) {
    const Vec3 unit = normalize(normal), tangent = frame.x;
    frame = frame_about(select(is_unit(unit), leaned(unit, incoming), smooth));
    align(tangent);
    tilted_ = true;
  }

  /// `direction` is towards the light. `clearance` is how far from the geometry a ray must start.
  MOTU_FN Incidence incidence(const Vec3& direction, Float clearance) const {
    const Float side = copysign(1.f, dot(direction, smooth));
    Squeezed seen{direction, 1.f};
    if (tilted_) {
      const Mask behind = wedge.reverses & (side * dot(direction, frame.z) < 0.f);
      seen = unless_plain(Band(*this, direction, side).released(), select(behind, -direction, direction));
    }
    const Vec3 wi = frame.to_local(seen.direction);
    // Steeper rays clear the facets anyway, and from the true surface they keep their contact shadows.
    const Float cosine = side * dot(direction, geometric), lift = bulge(side) * saturate(1.f - 4.f * cosine);
    return {wi, seen.density, Mask((side * wi.z > 0.f) & ((cosine > 0.f) | (lift > 0.f))),
            geometric * (side * clearance) + smooth * (side * lift)};
  }

  MOTU_FN Departure departure(const BsdfSample& sample) const {
    const Float side = copysign(1.f, sample.wi.z);
    Vec3 direction = frame.to_world(sample.wi);
    Float pdf = sample.pdf;
    Mask leaks = false;
    if (tilted_) {
      const Mask in_wedge = side * dot(direction, smooth) < 0.f;
      leaks = in_wedge & ((sample.specular & wedge.mirrors_leak) | ((!sample.specular) & wedge.leaks));
      // A mirror's picture stays undistorted: no light sample has to agree with it.
      const Squeezed moved = unless_plain(Band(*this, direction, side).squeezed(),
                                          select(in_wedge & wedge.reverses, -direction, direction));
      direction = select(sample.specular, direction, moved.direction);
      pdf *= moved.density;
    }
    const Float cosine = dot(direction, geometric);
    const Mask folded = (side * cosine < 0.f) & !leaks;
    return {normalize(select(folded, direction - geometric * (2.f * cosine), direction)),
            select(sample.specular | leaks | (folded & (bulge(side) <= 0.f)), float{infinity}, pdf)};
  }

 private:
  struct Squeezed {
    Vec3 direction;
    Float density;  ///< Solid angle before squeezing, over that after.
  };

  /// The directions that share one's azimuth about the smooth normal. The BSDF's horizon lies `depth_` below the smooth
  /// one there. Heights from `-depth_` to `top_` map to those from 0 to `top_`, by a parabola that joins the identity.
  class Band {
   public:
    MOTU_FN Band(const Normals& normals, const Vec3& direction, Float side)
        : direction_(direction), up_(normals.smooth * side), height_(dot(direction, up_)) {
      const Vec3 flat = direction - up_ * height_;
      outward_ = flat / max(length(flat), 1e-6f);
      const Float along = side * dot(outward_, normals.frame.z), above = dot(normals.smooth, normals.frame.z);
      depth_ = max(along / sqrt(sqr(along) + sqr(above) + 1e-12f), 0.f);
      top_ = min(3.f * depth_, 0.999f);
    }

    MOTU_FN Squeezed squeezed() const {
      const Float drop = top_ - height_;
      const Float share = 2.f * drop / (top_ + safe_sqrt(sqr(top_) + 4.f * depth_ * drop));
      return at(top_ * (1.f - share), share);
    }
    MOTU_FN Squeezed released() const {
      const Float share = 1.f - height_ / top_;
      return at(height_ - depth_ * sqr(share), share);
    }

   private:
    /// `share` is of the way down from the top of the band.
    MOTU_FN Squeezed at(Float height, Float share) const {
      const Mask inside = (height_ < top_) & (depth_ > 1e-5f);
      return {select(inside, up_ * height + outward_ * safe_sqrt(1.f - sqr(height)), direction_),
              select(inside, 1.f + 2.f * share * depth_ / top_, 1.f)};
    }

    Vec3 direction_, up_, outward_;
    Float height_, depth_, top_;
  };

  MOTU_FN Squeezed unless_plain(const Squeezed& banded, const Vec3& plain) const {
    const Mask is_plain = wedge.reverses | wedge.leaks;
    return {select(is_plain, plain, banded.direction), select(is_plain, 1.f, banded.density)};
  }

  static MOTU_FN Mask is_unit(const Vec3& v) { return abs(dot(v, v) - 1.f) < 0.01f; }

  /// Leans `normal` until the viewer is just on the side of it that it is of the geometry.
  MOTU_FN Vec3 leaned(const Vec3& normal, const Vec3& incoming) const {
    const Float side = copysign(1.f, -dot(incoming, geometric));
    const Float shortfall = max(0.01f + side * dot(incoming, normal), 0.f);
    return normalize(normal - incoming * (side * shortfall));
  }

  MOTU_FN void blend(const SmoothTriangle<Float, UInt>& triangle, const Vec3& incoming, Mask present) {
    const Float weights[3] = {1.f - triangle.weights.x - triangle.weights.y, triangle.weights.x, triangle.weights.y};
    const Vec3 to_first = -(triangle.edges[0] * weights[1] + triangle.edges[1] * weights[2]);
    Vec3 local = splat(0.f);
    Float front = 0.f, back = 0.f;
    MOTU_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Vec3 weighted = decode_octahedral(triangle.normals[k]) * weights[k];
      const Float to_tangent_plane = dot(weighted, k == 0 ? to_first : to_first + triangle.edges[k - 1]);
      local += weighted;
      front += max(to_tangent_plane, 0.f);
      back += max(-to_tangent_plane, 0.f);
    }
    const Vec3* columns = triangle.world_from_normal;
    const Vec3 world = Matrix3<Float>{columns[0], columns[1], columns[2]} * local;
    // Heights along a normal shrink by as much as the normal grows.
    const Float scale = 1.f / length(world);
    const Vec3 blended = world * scale;
    const Mask usable = present & is_unit(blended);
    geometric = select(usable & (dot(blended, geometric) < 0.f), -geometric, geometric);
    smooth = select(usable, leaned(blended, incoming), geometric);
    front_bulge_ = select(usable, front * scale, 0.f);
    back_bulge_ = select(usable, back * scale, 0.f);
  }

  MOTU_FN Float bulge(Float side) const { return select(side > 0.f, front_bulge_, back_bulge_); }

  Float front_bulge_ = 0.f, back_bulge_ = 0.f;  ///< How far the curved surface stands off the triangle, in world units.
  bool tilted_ = false;
};

}  // namespace motu::inline MOTU_TARGET
