#pragma once
#include "import/pbrt/light_images.h"
#include "import/pbrt/lights.h"

namespace motu::pbrt {

/// Reads the parameters of one light.
struct LightReader {
  const Parameters& p;
  Context& context;
  Colors& colors;
  Rgb white;  ///< The colour of a light that gives none.

  /// "scale", which is a colour in v3 and a number in v4.
  Rgb scale() const;
  /// The named colour times that.
  Rgb scaled(std::string_view name) const;
  /// "power" or "illuminance"; 0 if there is none, or in v3, which has neither.
  float target(std::string_view name) const { return context.v3() ? 0 : std::max(p.number(name, 0), 0.f); }
  /// The factor that makes a light of strength `nominal()` meet the named target, if there is one.
  float factor_for(std::string_view name, const std::function<double()>& nominal) const;
  float factor_for(std::string_view name, double nominal) const {
    return factor_for(name, [&] { return nominal; });
  }
  /// Whether its image is v3's "mapname", and not v4's "filename".
  bool has_v3_image() const { return context.v3() || p.has("mapname"); }
  /// Null if it names none.
  const Parameter* image_file() const;

  Light point(const Transform& world_from_light) const;
  Light spot(const Transform& world_from_light) const;
  Light distant(const Transform& world_from_light) const;

  // In profile_lights.cpp.
  Light goniometric(const Transform& world_from_light, LightProfiles& profiles) const;
  Light projection(const Transform& world_from_light, LightProfiles& profiles) const;

  // In skies.cpp.
  Light infinite(const Transform& world_from_light) const;
  /// What the camera sees in place of a sky.
  std::optional<EnvironmentLight> backdrop(const Transform& world_from_light) const;
};

/// Whether v4's image of all directions is lat-long, and not equal-area. Throws `Error` if it has the shape of neither.
bool is_lat_long(const LightImage& map, const Parameter& file);

}  // namespace motu::pbrt
