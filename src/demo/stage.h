#pragma once
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "demo/noise.h"
#include "motu/demo.h"

namespace motu::demo {

class Model;

/// How a scale is spent. Every figure in the island's code is given for scale 0.01, where all of these are 1.
struct Detail {
  float density;   ///< In proportion to the scale.
  float fineness;  ///< Its square root: for a count that is multiplied by another that grows.
  float grain;     ///< Its fourth root: for the same, along one axis of a surface.
};

/// `base` times `factor`, rounded, and at least `least`.
inline int scaled(int base, float factor, int least = 1) {
  return std::max(least, static_cast<int>(std::lround(static_cast<double>(base) * factor)));
}

/// Where an instance stands. A model's +y goes to `axis`, and its +x as near to `facing` as that allows.
struct Pose {
  Vec3f position;
  Vec3f facing{1, 0, 0};
  float size = 1;
  Vec3f axis = up;
  float stretch = 1;  ///< Along `axis`, on top of `size`.
};

/// Gives the colour of a texture at (u, v). Called on several threads.
using Painter = std::function<Rgb(float u, float v)>;

/// A square picture with v = 0 at its bottom edge.
std::shared_ptr<const Image> paint(int size, const Painter& painter);

/// What every part of the island is built with: the sink, the level of detail and the seed.
class Stage {
 public:
  Stage(const DemoOptions& options, SceneSink& sink);

  SceneSink& sink() const { return sink_; }
  const Detail& detail() const { return detail_; }
  std::int64_t instances() const { return instances_; }

  /// Each name has a sequence of its own, so that changing one part leaves the others as they were.
  Random random(std::string_view name) const;
  Noise noise(std::string_view name) const { return Noise(random(name).bits()); }

  MaterialId matte(std::string_view name, const Rgb& color);
  MaterialId glossy(std::string_view name, const Rgb& color, float alpha);
  /// A thin leaf, which glows yellower when it is lit from behind.
  MaterialId leafy(std::string_view name, const Rgb& color);
  /// Matte, with a texture of `size` texels a side that follows the level of detail within limits.
  MaterialId painted(std::string_view name, int size, const Painter& painter);

  /// `count` objects called NAME-0, NAME-1 and so on, each modelled by a call of `build`.
  std::vector<ObjectId> variants(std::string_view name, int count, const std::function<void(Model&, Random&)>& build);

  void place(ObjectId object, const Pose& pose);

 private:
  SceneSink& sink_;
  Detail detail_;
  std::uint32_t seed_;
  std::int64_t instances_ = 0;
};

}  // namespace motu::demo
