// From UsdLux's lights to motu's, for the stage importer and the render delegate alike; see docs/usd-lights.md.
#pragma once
#include <array>
#include <memory>
#include <variant>
#include <vector>

#include "motu/input_log.h"
#include "motu/scene_edit.h"
#include "usd/lights/link_channels.h"
#include "usd/lights/parameters.h"

namespace motu::usd {

struct LightPrim {
  std::string path;
  TfToken type;  ///< The schema's name or Hydra's: "RectLight" or "rectLight".
  /// At mid-shutter. Of an instanced light, into whatever space its area should be measured in.
  Transform world_from_light;
  /// It is also asked for `ray_visibility`'s primvars, with "primvars:" before them, and for a dome's "domeOffset".
  ParameterLookup parameters;
  LightLinks links;
  bool instanced = false;  ///< Or moving. Then a sphere stays one, whatever `treatAsPoint` says.
  /// Some dome lights nothing. The others then hide from the camera, unless their primvars say otherwise.
  bool has_backdrop = false;
};

/// An emitting shape, in its light's own space.
struct Lamp {
  struct Triangles {
    std::vector<Vec3f> positions;
    std::vector<std::uint32_t> indices;
    std::vector<Vec2f> uvs;
    friend bool operator==(const Triangles&, const Triangles&) = default;
  };

  std::variant<Sphere, Disk, Triangles> geometry;
  Emission emission;
  Visibility visibility;

  /// Borrows from the lamp. `black` is a `lamp_material`.
  NewShape shape(MaterialId black, const Transform& parent_from_light = {}) const;
  /// Whether `SceneEdit::set_emission` and `set_visibility` can make this of `other`.
  bool has_shape_of(const Lamp& other) const;
};

inline Material lamp_material() { return DiffuseMaterial{{{0, 0, 0}}}; }

/// Nothing, if it gives no light. A `Light` is in world space.
using TranslatedLight = std::variant<std::monostate, Light, Lamp>;

class LightFiles;

/// Keeps what it has read: an unchanged file gives the same `EnvironmentLight::map` or `TextureId` again, at the cost
/// of a look at its date. So all its results must go to one scene. Use from one thread at a time.
class LightTranslator {
 public:
  using AddTexture = std::function<TextureId(const Texture&)>;

  /// `log` must outlive the translator.
  explicit LightTranslator(InputLog& log = InputLog::ignored());
  ~LightTranslator();

  /// Bad input is reported and never throws.
  TranslatedLight translate(const LightPrim& light, const AddTexture& add_texture, Diagnostics& diagnostics);

  /// Makes a light of a gprim that has LightAPI. `appearance` is what its material gave. `area` is in the world, and is
  /// called only if the light is normalised. `world_from_light` must lead to the shape's parent.
  void make_emit(const LightPrim& light, const std::function<double()>& area, const std::function<MaterialId()>& black,
                 Appearance& appearance, const AddTexture& add_texture, Diagnostics& diagnostics);

 private:
  std::unique_ptr<LightFiles> files_;
};

/// For a stage that has no lights: a sun along the camera's axis, and a dim sky that the camera does not see.
std::array<Light, 2> default_lights(const Transform& world_from_camera);

}  // namespace motu::usd
