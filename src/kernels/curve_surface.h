// The point, normal and coordinates of a hit on a curve.
#pragma once
#include "kernels/local_surface.h"
#include "packed/material_records.h"

namespace motu::inline MOTU_TARGET {

/// One segment at one time, in double.
class PosedSegment {
 public:
  MOTU_FN PosedSegment(const CurveSegment& segment, float time) : segment_(segment) {
    const SegmentTime when(time, segment.style.keys > 1 ? segment.style.keys - 1 : 1);
    const auto point_at = [&](int i) {
      const auto key = [&](int k) {
        const float* p = segment.point(i, k);
        return Vec3d{p[0], p[1], p[2]};
      };
      if (segment.style.keys == 1) return key(0);
      return between_keys(key(when.index), key(when.index + 1), when);
    };
    axis = segment.hermite(point_at, [](const Vec3d& p) { return p; });
  }

  MOTU_FN double radius(double t) const {
    if (!segment_.style.has(CurveStyle::point_radii)) return segment_.radius_at(t);
    return segment_.hermite([&](int i) { return double{segment_.point(i, 0)[3]}; }, [](double r) { return r; }).at(t);
  }

  /// Not zero where control points repeat.
  MOTU_FN Vec3d tangent(double t) const { return axis.tangent(t * (1 - 0x1p-15) + 0x1p-16); }

  /// Of a ribbon; about unit length, and not square to the tangent.
  MOTU_FN Vec3d normal(double t) const {
    const Vec3d first = unpack(segment_.normal(0)), second = unpack(segment_.normal(1));
    const double bulge = slerp_bulge(dot(first, second)), s = 1 - t;
    return first * (s * (1 + bulge * (1 - s * s))) + second * (t * (1 + bulge * (1 - t * t)));
  }

  Hermite<Vec3d> axis;

 private:
  /// As `decode_octahedral`, which takes whole lanes.
  MOTU_FN static Vec3d unpack(std::uint32_t bits) {
    const double x = (bits & 0xffff) - 32768., y = (bits >> 16) - 32768., z = 32767 - ::fabs(x) - ::fabs(y);
    const double fold = z < 0 ? -z : 0;
    return normalize(Vec3d{x - ::copysign(fold, x), y - ::copysign(fold, y), z});
  }

  CurveSegment segment_;
};

/// The unit vector along cross(facing, tangent), or any that is square to `facing` if those two are parallel.
MOTU_FN Vec3d sideways(const Vec3d& facing, const Vec3d& tangent) {
  const Vec3d side = cross(facing, tangent);
  if (dot(side, side) > 0) return normalize(side);
  return normalize(cross(facing, ::fabs(facing.x) > ::fabs(facing.y) ? Vec3d{0, 1, 0} : Vec3d{1, 0, 0}));
}

MOTU_FN LocalSurface read_curve(const Hit& hit) {
  const auto at = std::bit_cast<CurveCrossing>(hit.at);
  const CurveSegment segment = hit.curves().segment_of(hit.object, hit.element);
  const CurveStyle style = segment.style;
  const PosedSegment posed(segment, at.time);
  const double t = at.along, radius = posed.radius(t), across = at.across;
  const Vec3d ray = at.ray.as<double>(), tangent = posed.tangent(t);

  LocalSurface surface{};
  surface.dpdu = tangent;
  Vec3d side{};  // From the axis to the edge.
  if (style.has(CurveStyle::ribbon)) {
    const auto edge = [&](double s) { return sideways(posed.normal(s), posed.tangent(s)) * posed.radius(s); };
    side = edge(t);
    // Where it twists, the surface leans away from the axis's plane.
    const double step = t < 0.5 ? 0x1p-12 : -0x1p-12;
    surface.normal = normalize(cross(tangent + (edge(t + step) - side) * (across / step), side));
    surface.rounding = ::fabs(radius) / 32;
  } else {
    const Vec3d outward = sideways(ray, tangent);
    side = outward * radius;
    surface.normal = sideways(outward, tangent);  // Against the ray.
    if (style.has(CurveStyle::narrowed)) {
      const Vec3d normal = posed.normal(t);
      side *= ::fmin(::fabs(dot(normal, normalize(ray))), 1.);
      surface.normal = -sideways(sideways(normal, tangent), tangent);
    } else if (style.has(CurveStyle::round)) {
      const double angle = across * (style.has(CurveStyle::hollow) ? -1.5707963267948966 : 1.5707963267948966);
      surface.normal = surface.normal * ::cos(angle) + outward * ::sin(angle);
    }
    // The strip will turn to face the next ray, and so fill a tube. That ray starts beyond a plane that touches it.
    surface.rounding = radius * (1 + 1. / 32) + ::fabs(across * dot(side, surface.normal));
  }
  surface.point = posed.axis.at(t) + side * across;
  if (!(dot(surface.normal, surface.normal) > 0.5)) surface.normal = -normalize(ray);  // At a cusp.
  // The tracer solves in floats, from the ray's origin; it blends keys in the object's coordinates.
  const Vec3d extent = absolute(posed.axis.start_tangent) + absolute(posed.axis.end_tangent) +
                       absolute(posed.axis.end - posed.axis.start);
  surface.rounding += 0x1p-19 * dot(extent, {1, 1, 1});
  if (style.keys > 1) surface.rounding += 0x1p-21 * dot(absolute(surface.point), {1, 1, 1});

  const double sense = style.has(CurveStyle::mirrored) ? -1 : 1;
  surface.uv = {static_cast<float>(segment.u_at(t)), static_cast<float>(0.5 + 0.5 * sense * across)};
  surface.dpdu *= segment.run().strand_segments();
  surface.dpdv = side * (2 * sense);
  return surface;
}

/// How far along its unit normal a ray must start from a curve, for `HairMaterial::clearance`. Both are in the world.
MOTU_FN float hair_clearance(const MaterialTable& table, int material, const LocalSurface& surface,
                             const Vec3f& normal) {
  if (table.shaders[table.shader_index(material, false)].type != MaterialType::hair) return 0;
  const double widths = table.materials[material].constants[slot::clearance];
  return static_cast<float>(widths * length(surface.dpdv) * dot(absolute(normal.as<double>()), {1, 1, 1}));
}

}  // namespace motu::inline MOTU_TARGET
