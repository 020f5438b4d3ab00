#pragma once
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "import/pbrt/shapes.h"

namespace motu::pbrt {

/// One `Shape` statement while it is read: what all kinds of shape have in common.
struct ShapeReader : Shapes {
  std::string_view kind;
  const Parameters& p;
  const Transform& transform;
  const ShapeAttributes& attributes;
  Appearance appearance{.reversed = attributes.reversed};
  MaterialTraits traits;
  std::optional<FloatInput> shadow_alpha;  ///< Where shadow rays find other holes than `appearance.alpha` cuts.

  /// Call after reading the geometry: in v3, the parameters that are left belong to the material.
  void read_appearance();
  /// Puts `first` and then the values of the parameter `name` in `all`, and returns them; just `first` if it is absent.
  std::span<const Vec3f> with_later_keys(std::span<const Vec3f> first, std::string_view name,
                                         std::vector<Vec3f>& all) const;

 private:
  void read_alpha();
};

// These two return false if the shape is of another kind.
bool add_mesh(ShapeReader& shape);
bool add_quadric(ShapeReader& shape);
void add_curve(ShapeReader& shape);

}  // namespace motu::pbrt
