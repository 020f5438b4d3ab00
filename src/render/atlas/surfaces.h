// The primitives of the shapes that are baked, as they lie in the packed trees.
#pragma once
#include <span>

#include "packed/hit.h"
#include "render/atlas/parts.h"

namespace motu {

/// A triangle, or a whole quadric. Its points have two coordinates: the weights of a triangle's last two stored
/// corners, or a quadric's uvs.
struct Facet {
  const std::byte* leaf;
  std::uint32_t way;        ///< Through the instances to its object.
  std::uint32_t primitive;  ///< In its shape.
  Hit::Form form;
  std::uint8_t element;

  bool is_quadric() const { return form == Hit::Form::quadric; }
};

struct SurfacePart : PlacedShape {
  Shape record;
  std::span<const Vec2f> bake_uvs;
  std::vector<Facet> facets;  ///< In the order of their primitives.

  /// For messages.
  std::string title() const;
};

/// It points into one version of a scene, and does not keep that alive.
class Surfaces {
 public:
  /// As they stand at `time`. Curves are left out. Throws `Error` as `choose_shapes` does, or if that leaves nothing.
  Surfaces(const Scene& scene, const Bake& bake, float time);

  std::span<const SurfacePart> parts() const { return parts_; }

  /// With no point on it.
  Hit hit_of(const Facet& facet) const {
    Hit hit = ways_[facet.way].hit;
    hit.leaf = facet.leaf;
    hit.form = facet.form;
    hit.element = facet.element;
    return hit;
  }
  /// `Hit::at` for a point of the facet.
  static Vec3d place_on(const Hit& hit, double a, double b);
  /// In world space. A mesh that deforms is at its first key.
  Vec3d position(const Facet& facet, double a, double b) const;
  /// In world units: of a triangle's edges from its first corner, or across the middle of a quadric along u and v.
  std::pair<double, double> lengths(const Facet& facet) const;
  double area(const Facet& facet) const;

 private:
  class Walker;
  struct Way {
    Hit hit;
    Transform world_from_object;
  };

  std::vector<Way> ways_;
  std::vector<SurfacePart> parts_;
};

}  // namespace motu
