// Lights other than emitting shapes, in world space.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include "motu/image.h"
#include "motu/textures.h"
#include "motu/transform.h"
#include "motu/visibility.h"

namespace motu {

/// Scales a lamp's light by the direction in which it leaves, as UsdLux's ShapingAPI does.
struct Shaping {
  /// Which uv of the profile a direction in the beam's space has.
  enum class Layout : std::int32_t {
    lat_long,    ///< u is the turn from +x towards +y, and v the angle from +z over 180 degrees.
    equal_area,  ///< As for an `EnvironmentLight`, with v from the top row.
    slide,       ///< u and v follow x and y from -1 to 1 on the plane z = 1. No light leaves beside that square.
  };

  /// Into the space of the lamp's parent. The beam is along +z; a stretch bears only on the profile.
  Matrix3<float> parent_from_beam;
  float cone_degrees = 180;  ///< No light leaves further from the axis.
  float softness = 0;        ///< From 0 to 1: the outer share of that angle, over which it fades by a smoothstep.
  /// Blends from `focus_tint` to white by the cosine at the emitting surface, to this power. A point has no surface.
  float focus = 0;
  Rgb focus_tint{0, 0, 0};
  TextureId profile = TextureId::none;  ///< A factor for each direction.
  Layout layout = Layout::lat_long;

  bool changes_light() const {
    return cone_degrees != 180 || softness != 0 || focus != 0 || profile != TextureId::none || layout == Layout::slide;
  }
  friend bool operator==(const Shaping&, const Shaping&) = default;
};

struct PointLight {
  Vec3d position{0, 0, 0};
  Rgb intensity{1, 1, 1};
  LightControls controls;
  Shaping shaping;
};

/// A point that shines along the light's own +z.
struct SpotLight {
  /// How it fades, as a function of the cosine, between the two angles.
  enum class Falloff : std::uint8_t { smoothstep /* pbrt-v4 */, fourth_power /* pbrt-v3 */ };

  Vec3d position{0, 0, 0};
  Matrix3<double> world_from_light;              ///< A stretch makes the cone elliptical.
  Rgb intensity{1, 1, 1};                        ///< On the axis.
  float inner_degrees = 25, outer_degrees = 30;  ///< From the axis, in the light's own space.
  Falloff falloff = Falloff::smoothstep;
  LightControls controls;
};

struct DistantLight {
  Vec3d towards_light{0, 1, 0};  ///< Any length but zero.
  Rgb irradiance{1, 1, 1};       ///< On a surface that faces the light.
  LightControls controls;
  float angle_degrees = 0;  ///< The width of its disk, up to 360. With any, it has soft shadows and rays can see it.
};

/// A window in the world, in the shape of a parallelogram. The cross product of its edges points outdoors.
struct Portal {
  Vec3d corner{0, 0, 0}, edge1{1, 0, 0}, edge2{0, 1, 0};

  friend bool operator==(const Portal&, const Portal&) = default;
};

/// Light from infinitely far away: `scale`, times the map if there is one.
struct EnvironmentLight {
  enum class Mapping : std::uint8_t {
    lat_long,    ///< pbrt-v3's: the top row is +z, and columns run from +x towards +y.
    equal_area,  ///< pbrt-v4's square (Clarberg 2008): the centre is +z.
  };
  Rgb scale{1, 1, 1};
  std::shared_ptr<const Image> map;
  Encoding encoding;
  Mapping mapping = Mapping::lat_long;
  Matrix3<double> world_from_light;
  LightControls controls;
  bool nearest = false;  ///< No interpolation between texels.
  /// If set, only rays that start indoors and leave through it find this sky, and light samples aim there.
  std::optional<Portal> portal;
};

using Light = std::variant<PointLight, SpotLight, DistantLight, EnvironmentLight>;

}  // namespace motu
