// All that can be edited. A thing starts as the scene has it, or as a new one of its kind; `edit` then gives it an
// entry's fields. A live edit and a file's entry both go this way, so they cannot disagree.
#pragma once
#include <optional>
#include <variant>

#include "edit_file/placement.h"

namespace motu::edit_file {

constexpr Rgb no_tint{1, 1, 1};

/// Stands for no far plane, since JSON has no infinity.
constexpr double farthest_clip = 1e30;

struct CameraThing {
  Camera camera;
  Placement placement;

  explicit CameraThing(const Camera& own) : camera(own), placement(own.world_from_camera, {}) {}
  void edit(Fields& fields);
};

struct LightThing {
  Light light;
  Placement placement;  ///< For a distant light, +z is the way that its light travels.
  std::string file;     ///< Of a sky's map, if an entry names one.

  explicit LightThing(const Light& own);
  void edit(Fields& fields);
};

struct MaterialThing {
  Material material;
  Rgb tint = no_tint;  ///< Not yet in `material`.
  bool uses_shape_colors = true;

  void edit(Fields& fields);
};

struct TextureThing {
  Texture texture;
  std::string file;  ///< If an entry names one.

  void edit(Fields& fields);
};

struct ShapeThing {
  /// Lamps that edits add are one unit across, and shine along +z.
  enum class Form : std::uint8_t { scenes_own, quad, disk, sphere };

  Form form = Form::scenes_own;
  MaterialId material{};
  std::optional<ColorInput> color;  ///< Its own.
  Rgb tint = no_tint;
  Visibility visibility;
  LightChannels lit_by = default_channels;
  std::optional<Emission> emission;
  std::optional<Placement> placement;  ///< About `centre`, for a shape of the world.
  Vec3d centre{0, 0, 0};

  void edit(Fields& fields);
  /// As in `ShapeFacts`.
  Transform transform() const;
};

struct InstanceThing {
  ObjectId object;
  std::vector<Transform> keys;
  InstanceControls controls;
  Placement placement;  ///< At mid-shutter.

  InstanceThing(ObjectId shown, const std::vector<Transform>& own_keys, const InstanceControls& own_controls)
      : object(shown), keys(own_keys), controls(own_controls), placement(TransformKeys(own_keys).at(0.5), {}) {}
  void edit(Fields& fields);
};

using Thing = std::variant<CameraThing, LightThing, MaterialThing, TextureThing, ShapeThing, InstanceThing>;

void edit_thing(Thing& thing, Fields& fields);
/// Null if it cannot be moved.
const Placement* placement_of(const Thing& thing);

/// What an entry's "add" may be, besides "copy".
std::span<const std::string_view> new_thing_kinds();
Thing new_thing(std::string_view kind);
/// One of each kind of thing that such a target could turn out to be.
std::vector<Thing> possible_things(Target::Kind kind);

std::string_view kind_of(const Light& light);
std::string_view kind_of(const Material& material);
std::string_view kind_of(const Texture& texture);
std::vector<Material> one_material_of_each_kind();
/// The input that `Appearance::color` replaces.
ColorInput& main_color(Material& material);
/// True if a shape's colour multiplies the material's, instead.
bool multiplies_shape_colors(const Material& material);

/// How the file of a texture or a sky is decoded. By default its extension decides.
void edit_encoding(Fields& fields, Encoding& encoding, const std::string& new_file);
/// The fields that lights and lamps share. `strongest` is the end of the intensity's slider.
void edit_glow(Fields& fields, Rgb& glow, double strongest);
void edit_light_controls(Fields& fields, LightControls& controls);

template <class... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloads(Cases...) -> Overloads<Cases...>;

}  // namespace motu::edit_file
