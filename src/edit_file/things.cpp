#include "edit_file/things.h"

#include <array>

namespace motu::edit_file {
namespace {

constexpr Field lit_by_field{"lit_by", "Lit by channels", "A light must have one of these to light it"};

/// False if it is hidden altogether.
bool edit_visibility(Fields& fields, Visibility& visibility) {
  fields.group("Visibility");
  bool is_visible = true;
  fields.flag({"visible", "Visible"}, is_visible);
  fields.flag({"seen_by_camera", "Seen by the camera"}, visibility.camera);
  fields.flag({"seen_by_shadows", "Blocks light"}, visibility.shadow);
  fields.flag({"seen_by_bounces", "Seen by bounces", "In reflections, through glass and in indirect light"},
              visibility.bounce);
  if (!is_visible) visibility = invisible;
  return is_visible;
}

/// Takes a motion along, rigidly, with the placement that stands for it.
void carry(std::vector<Transform>& keys, const Transform& from, const Transform& to) {
  const Transform change = to * from.inverse();
  for (Transform& key : keys) key = change * key;
}

ShapeThing new_lamp(ShapeThing::Form form) {
  // Lamps are often put where the camera is, and then must not fill its view.
  return {.form = form, .visibility = {.camera = false}, .emission = Emission{}, .placement = Placement()};
}

}  // namespace

void CameraThing::edit(Fields& fields) {
  fields.group("Lens");
  fields.number({"fov", "Field of view", "Degrees"}, camera.fov_degrees, {1e-6, 179.999999, 5, 120});
  fields.choice({"fov_axis", "Measured along"}, camera.fov_axis, {"shorter", "horizontal"});
  fields.number({"lens_radius", "Lens radius"}, camera.lens_radius, {0, max_coordinate, 0, 1});
  fields.number({"focus_distance", "Focus distance"}, camera.focus_distance, {1e-12, 1e38, 0.1, 1e6, true});

  double half_size = camera.orthographic.value_or(0);
  if (fields.number({"orthographic", "Orthographic half size", "0 for perspective"}, half_size,
                    {0, max_coordinate, 0, 100}))
    camera.orthographic = half_size > 0 ? std::optional(half_size) : std::nullopt;
  if (!camera.orthographic) fields.hide_last();
  fields.choice({"panorama", "Panorama"}, camera.panorama, {"none", "equirectangular", "equal_area"});
  if (camera.panorama == Camera::Panorama::none) fields.hide_last();

  std::array<double, 2> planes{camera.near_clip, std::min(camera.far_clip, farthest_clip)};
  if (fields.vector({"clipping", "Clipping", "The near and the far plane"}, planes, 0.1)) {
    camera.near_clip = planes[0];
    camera.far_clip = planes[1];
  }
  if (camera.near_clip == 0 && std::isinf(camera.far_clip)) fields.hide_last();
  fields.number({"exposure_scale", "Exposure scale"}, camera.exposure_scale, {0, 1e30, 1e-3, 1e3, true});
  if (camera.exposure_scale == 1) fields.hide_last();

  std::array<double, 2> shutter{camera.shutter_open, camera.shutter_close};
  fields.vector({"shutter", "Shutter", "When it opens and closes"}, shutter, 0.01);
  camera.shutter_open = std::min(shutter[0], shutter[1]);
  camera.shutter_close = shutter[1];

  const Camera::Window own = camera.window.value_or(Camera::Window{-1, 1, -1, 1});
  std::array<double, 4> sides{own.left, own.right, own.bottom, own.top};
  if (fields.vector({"window", "Screen window", "Left, right, bottom and top"}, sides, 0.01))
    camera.window = {sides[0], sides[1], sides[2], sides[3]};
  if (!camera.window) fields.hide_last();

  if (!placement.edit(fields)) return;
  carry(camera.later_keys, camera.world_from_camera, placement.transform());
  camera.world_from_camera = placement.transform();
}

void ShapeThing::edit(Fields& fields) {
  if (emission) {
    fields.group("Light");
    edit_glow(fields, emission->radiance, 1e4);
    fields.flag({"two_sided", "Two-sided"}, emission->two_sided);
  }
  if (form == Form::scenes_own) {
    fields.group("Look");
    // A material that was chosen should show, and so should a colour.
    const bool has_new_material = fields.material({"material", "Material"}, material);
    ColorInput own = color.value_or(ColorInput{{0.5f, 0.5f, 0.5f}});
    bool has_own = fields.color({"surface_color", "Own colour", "Takes the place of the material's colour"}, own) ||
                   (color && !has_new_material);
    fields.flag({"has_own_color", "Use own colour"}, has_own);
    fields.color({"tint", "Tint", "Multiplies its own colour"}, tint);
    if (!has_own) fields.hide_last();
    color = has_own ? std::optional(own) : std::nullopt;
  }
  if (placement) placement->edit(fields);
  if (emission) edit_light_controls(fields, emission->controls);
  if (!edit_visibility(fields, visibility) && emission) emission->radiance = {0, 0, 0};
  if (form == Form::scenes_own) fields.channels(lit_by_field, lit_by);
}

Transform ShapeThing::transform() const {
  if (!placement || placement->transform() == Transform{}) return {};
  const Transform& local = placement->transform();
  return {local.linear, local.translation + (centre - local.linear * centre)};
}

void InstanceThing::edit(Fields& fields) {
  const Transform own = placement.transform();
  if (placement.edit(fields)) {
    if (keys.size() == 1) {
      keys[0] = placement.transform();
    } else {
      carry(keys, own, placement.transform());
    }
  }
  edit_visibility(fields, controls.visibility);
  LightChannels channels = controls.lit_by.value_or(default_channels);
  if (fields.channels(lit_by_field, channels)) controls.lit_by = channels;
}

void edit_thing(Thing& thing, Fields& fields) {
  std::visit([&](auto& each) { each.edit(fields); }, thing);
}

const Placement* placement_of(const Thing& thing) {
  return std::visit(Overloads{[](const MaterialThing&) -> const Placement* { return nullptr; },
                              [](const TextureThing&) -> const Placement* { return nullptr; },
                              [](const ShapeThing& t) { return t.placement ? &*t.placement : nullptr; },
                              [](const LightThing& t) {
                                const auto* sky = std::get_if<EnvironmentLight>(&t.light);
                                return sky && !sky->map && t.file.empty() ? nullptr : &t.placement;
                              },
                              [](const auto& t) { return &t.placement; }},
                    thing);
}

std::span<const std::string_view> new_thing_kinds() {
  static constexpr std::string_view kinds[] = {"point",    "spot",    "distant", "sky",     "quad",  "disk", "sphere",
                                               "material", "checker", "mix",     "product", "image", "ptex", "camera"};
  return kinds;
}

Thing new_thing(std::string_view kind) {
  constexpr ColorInput black{{0, 0, 0}}, white{{1, 1, 1}};
  if (kind == "point") return LightThing(PointLight{});
  if (kind == "spot") return LightThing(SpotLight{});
  if (kind == "distant") return LightThing(DistantLight{});
  if (kind == "sky") return LightThing(EnvironmentLight{});
  if (kind == "quad") return new_lamp(ShapeThing::Form::quad);
  if (kind == "disk") return new_lamp(ShapeThing::Form::disk);
  if (kind == "sphere") return new_lamp(ShapeThing::Form::sphere);
  if (kind == "material") return MaterialThing{PrincipledMaterial{}};
  if (kind == "checker") return TextureThing{CheckerTexture{white, black}};
  if (kind == "mix") return TextureThing{MixTexture{black, white}};
  if (kind == "product") return TextureThing{ProductTexture{white, white}};
  if (kind == "image") return TextureThing{ImageTexture{}};
  if (kind == "ptex") return TextureThing{PtexTexture{}};
  return CameraThing(Camera{});
}

std::vector<Thing> possible_things(Target::Kind kind) {
  std::vector<Thing> things;
  switch (kind) {
    case Target::Kind::camera:
      return {new_thing("camera")};
    case Target::Kind::light:
      return {new_thing("spot"), new_thing("distant"), LightThing(EnvironmentLight{.map = std::make_shared<Image>()})};
    case Target::Kind::material:
      for (const Material& material : one_material_of_each_kind()) things.emplace_back(MaterialThing{material});
      return things;
    case Target::Kind::texture:
      return {new_thing("image"),
              new_thing("ptex"),
              new_thing("mix"),
              new_thing("checker"),
              TextureThing{MatrixTexture{}},
              TextureThing{MathTexture{}},
              TextureThing{UdimTexture{}},
              TextureThing{BilinearTexture{}},
              TextureThing{DotsTexture{}},
              TextureThing{SolidTexture{}},
              TextureThing{FacingTexture{}},
              TextureThing{ProjectedTexture{}}};
    case Target::Kind::shape:
      return {ShapeThing{.emission = Emission{}, .placement = Placement({}, {.position_key = "offset"})}};
    case Target::Kind::instance:
      return {InstanceThing(ObjectId::world, {Transform{}}, {})};
    default:
      return things;
  }
}

}  // namespace motu::edit_file
