// The plants, stones and ground that the generated sets are composed of.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "motu/settings.h"
#include "scenes/modelling.h"

namespace motu::bench {

/// Variants of one kind of thing. Each grows from its origin along +y.
using Species = std::vector<ObjectId>;

/// Where and how a species is strewn over the ground.
struct Scatter {
  int count;
  double radius;        ///< Of the disc about the site that is covered.
  double clearing = 0;  ///< The radius that is left free in the middle.
  double smallest, largest;
  double lean = 0.1;   ///< The `spread` of `Random::around`; above 1, things lie any way up.
  bool lying = false;  ///< They lean from a level direction, not from +y.
  double lift = 0;     ///< The most that they rest above the ground, as on a heap.
};

/// Builds a set around `site`. Every instance is placed in the world itself, so that the peers, which have one level
/// of instancing, hold no more of them than motu.
class Landscape {
 public:
  /// `density` multiplies the number of instances.
  Landscape(SceneSink& sink, double density, const Vec3d& site = {0, 0, 0})
      : sink_(sink), density_(density), site_(site) {}

  Species broadleaf_trees();  ///< 12 m tall, of about 135,000 quads each.
  Species conifers();         ///< 9 m tall, of about 120,000 quads each.
  Species ferns();            ///< 1 m across.
  Species tufts();            ///< Of grass, 1 m tall; these and the rest are meant to be scaled.
  Species blades();
  Species twigs();
  Species leaves(const Rgb& color);
  Species seedlings();
  Species stones(int steps);  ///< 1 m across, of 6 `steps` squared quads each.

  /// Rolling ground out to the horizon, finest within `radius` of the site.
  void add_ground(double radius, const Rgb& color);
  void scatter(const Species& species, const Scatter& how);
  /// Bushes 1 m tall, of 1,215 leaves that are each an instance.
  void scatter_bushes(const Scatter& how);

  /// `from` and `to` are relative to the site, with y measured from the ground.
  Camera camera(const std::string& name, const Vec3d& from, const Vec3d& to, double fov_degrees) const;

 private:
  /// `model(body, wood)` draws one variant.
  Species make_species(const std::string& name, int variants, const Rgb& color,
                       const std::function<void(Model&, Model&)>& model);
  /// Forks in three, `levels` times over, and hands the last twigs to `foliage`.
  void grow(Model& wood, const Arc& limb, double radius, int levels, const std::function<void(const Arc&)>& foliage);
  void for_each_place(const Scatter& how, const std::function<void(const Transform&)>& place);
  /// A vector of length `width`, at a right angle to `direction` and more or less level.
  Vec3d across(const Vec3d& direction, double width, double twist);
  Transform pose(const Vec3d& position, const Vec3d& axis, double size, double twist);

  SceneSink& sink_;
  double density_;
  Vec3d site_;
  Random random_;
};

}  // namespace motu::bench
