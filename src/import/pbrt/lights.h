#pragma once
#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "import/pbrt/controls.h"
#include "import/pbrt/textures.h"

namespace motu::pbrt {

struct AreaLight {
  Emission emission;
  /// If not 0, what each triangle, patch or other shape emits in all, as a multiple of the radiance.
  float power = 0;

  Emission over(double area) const;
};

/// The textures of goniometric and projection lights: by image, whether it is read as in v3, and whether as grey.
using LightProfiles = std::map<std::tuple<const Image*, bool, bool>, TextureId>;

/// Reads `LightSource` and `AreaLightSource`.
class Lights {
 public:
  Lights(Context& context, Colors& colors, Textures& textures, Controls& controls)
      : context_(context), colors_(colors), textures_(textures), controls_(controls) {}

  void add(std::string_view kind, const Parameters& parameters, ColorSpace space, const Transform& world_from_light);
  /// None if it emits nothing.
  std::optional<AreaLight> read_area_light(std::string_view kind, const Parameters& parameters, ColorSpace space);

 private:
  Context& context_;
  Colors& colors_;
  Textures& textures_;
  Controls& controls_;
  LightProfiles profiles_;
};

}  // namespace motu::pbrt
