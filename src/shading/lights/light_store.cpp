#include "shading/lights/light_store.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "motu/error.h"
#include "shading/lights/ball_map.h"
#include "shading/lights/light_bounds.h"

namespace motu {
namespace {

using Flag = LocalLightRecord::Flag;

/// For coordinates and colours alike: floats can still square and multiply them.
constexpr double max_magnitude = 1e18;
/// Gathers count words in 31 bits, and a light may have 20 in one table.
constexpr std::size_t max_local_lights = std::size_t{1} << 26, max_triangle_keys = std::size_t{1} << 27;

bool is_in_range(const Vec3d& v) { return length(v) <= max_magnitude; }
bool is_black(const Rgb& color) { return color == Rgb{0, 0, 0}; }

void check_color(std::string_view light, const char* name, const Rgb& color) {
  for (const float channel : {color.x, color.y, color.z})
    if (!(channel >= 0 && channel <= static_cast<float>(max_magnitude)))
      throw Error("{} light's {} is [{} {} {}]; expected values from 0 to {:g}", light, name, color.x, color.y, color.z,
                  max_magnitude);
}

void check_range(const char* name, float value, float low, float high) {
  if (!(value >= low && value <= high))
    throw Error("a light's {} is {}; expected {:g} to {:g}", name, value, low, high);
}

void check_shadows(const Shadows& shadows) {
  for (const float channel : {shadows.color.x, shadows.color.y, shadows.color.z})
    check_range("shadow colour", channel, 0, 1);
  check_range("shadow distance", shadows.distance, 0, std::numeric_limits<float>::infinity());
  check_range("shadow falloff", shadows.falloff, 0, max_magnitude);
  check_range("shadow gamma", shadows.gamma, 1e-6f, 1e6f);
}

void check_shaping(const Shaping& shaping) {
  if (!shaping.changes_light()) return;
  check_range("cone angle", shaping.cone_degrees, 0, 180);
  check_range("cone softness", shaping.softness, 0, 1);
  check_range("focus", shaping.focus, 0, max_magnitude);
  check_color("a shaped", "focus tint", shaping.focus_tint);
  if (!(BallMap(shaping.parent_from_beam.as<double>()).condition() < 1e6))
    throw Error("a shaped light's transform is nearly singular or not finite; expected one that can be inverted");
}

ShapingRecord record_of(const Shaping& shaping) {
  const BallMap map(shaping.parent_from_beam.as<double>());
  return {map.inverse.as<float>(),
          normalize(map.forward.z).as<float>(),
          shaping.cone_degrees,
          shaping.softness,
          shaping.focus,
          shaping.focus_tint,
          static_cast<std::int32_t>(shaping.profile),
          static_cast<std::int32_t>(shaping.layout)};
}

/// For a table that has an entry for each of `count` emitters, once any `is_needed`.
template <class T>
void set_beside(std::vector<T>& table, std::size_t count, std::int32_t emitter, const T& entry, bool is_needed) {
  if (!is_needed && table.empty()) return;
  table.resize(count);
  table[emitter] = entry;
}

/// Likewise, for the emitters from `first` on.
template <class T>
void append_beside(std::vector<T>& table, std::size_t count, std::int32_t first, const std::vector<T>& entries) {
  if (entries.empty() && table.empty()) return;
  table.resize(count);
  std::ranges::copy(entries, table.begin() + first);
}

double versine_of(double degrees) { return 2 * std::pow(std::sin(degrees * std::numbers::pi / 360), 2); }

constexpr int shape_kinds = Flag::triangle | Flag::disk | Flag::sphere;
/// Those that `shape_flags` gives.
constexpr int emitter_flags =
    Flag::emits_front | Flag::emits_back | Flag::found_by_rays | Flag::textured | Flag::shadowless;

void set_position(LocalLightRecord& light, const Vec3d& position) {
  light.coarse = position.as<float>();
  light.fine = (position - light.coarse.as<double>()).as<float>();
}

/// Returns the index of the first that was added.
template <class T>
std::int32_t append_all(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
  return static_cast<std::int32_t>(to.size() - from.size());
}

}  // namespace

Emission emission_of(const LightTable& lights, std::int32_t index) {
  const EmitterRecord& emitter = lights.emitters[index];
  const Visibility visibility{(emitter.rules & shows_to_camera) != 0, (emitter.rules & casts_shadows) != 0,
                              (emitter.rules & shows_in_mirrors) != 0};
  Emission emission{
      emitter.radiance, emitter.two_sided != 0, TextureId{emitter.texture}, {visibility, emitter.channels}};
  emission.ghost = emitter.rules & is_ghost;
  if (lights.has_styled_emitters) emission.controls.shadows = lights.shadows[index];
  if (emitter.rules & is_shaped) {
    const ShapingRecord& own = lights.shapings[index];
    emission.shaping = {own.beam_from_parent.as<double>().inverse().as<float>(),
                        own.cone_degrees,
                        own.softness,
                        own.focus,
                        own.focus_tint,
                        TextureId{own.profile},
                        Shaping::Layout{own.layout}};
  }
  return emission;
}

LightStore::LightStore(const LightTable& table, const Sources& sources)
    : emitters_(table.emitters, table.emitters + sources.emitters),
      shapings_(table.shapings, table.shapings + (table.has_shaping ? sources.emitters : 0)),
      shadows_(table.shadows, table.shadows + (table.has_styled_emitters ? sources.emitters : 0)),
      local_(table.local, table.local + table.first_placement),
      flats_(table.flats, table.flats + sources.flats),
      triangle_keys_(table.triangle_keys, table.triangle_keys + sources.triangle_keys),
      mappings_(table.mappings, table.mappings + sources.mappings),
      spheres_(table.spheres, table.spheres + sources.spheres),
      spots_(table.spots, table.spots + sources.spots),
      objects_(sources.objects.copy()),
      noted_(table) {
  for (LocalLightRecord& light : local_) {
    light.node = -1;
    light.share = 0;
    if (!(light.flags & shape_kinds)) emitters_[light.emitter].radiance = {0, 0, 0};
  }
}

LightStore::Sources LightStore::sources() const {
  return {emitters_.size(), flats_.size(), triangle_keys_.size(), mappings_.size(), spheres_.size(),
          spots_.size(),    objects_,      hierarchy_.sources()};
}

void LightStore::add(const Light& light) {
  std::visit(
      [this](const auto& kind) {
        check_shadows(kind.controls.shadows);
        add_kind(kind);
        noted_.note_controls(kind.controls);
      },
      light);
}

void LightStore::add_point(const char* kind, const Vec3d& position, const Emission& emission, int flags,
                           std::size_t shape) {
  check_color(kind, "intensity", emission.radiance);
  check_shaping(emission.shaping);
  if (!is_in_range(position))
    throw Error("{} light is at [{} {} {}]; expected a place within {:g} of the origin", kind, position.x, position.y,
                position.z, max_magnitude);
  add_local(static_cast<std::int32_t>(emitters_.size()), position,
            flags | (emission.controls.visibility.shadow ? 0 : Flag::shadowless), shape);
  add_emitter(emission);
}

void LightStore::add_kind(const PointLight& light) {
  add_point("a point", light.position,
            {.radiance = light.intensity, .controls = light.controls, .shaping = light.shaping}, 0, 0);
}

void LightStore::add_kind(const SpotLight& light) {
  if (!(light.inner_degrees >= 0 && light.inner_degrees <= light.outer_degrees && light.outer_degrees <= 180))
    throw Error("a spot light's inner and outer angles are {} and {} degrees; expected 0 <= inner <= outer <= 180",
                light.inner_degrees, light.outer_degrees);
  const BallMap map(light.world_from_light);
  if (!(map.condition() < 1e4))
    throw Error("a spot light's transform is nearly singular or not finite; expected one that can be inverted");
  add_point("a spot", light.position, {.radiance = light.intensity, .controls = light.controls}, Flag::spot,
            spots_.size());
  const double outer = versine_of(light.outer_degrees), fade = outer - versine_of(light.inner_degrees);
  spots_.push_back({map.inverse.as<float>(), static_cast<float>(outer), static_cast<float>(1 / std::max(fade, 1e-30)),
                    light.falloff == SpotLight::Falloff::fourth_power});
}

void LightStore::add_kind(const DistantLight& light) {
  check_color("a distant", "irradiance", light.irradiance);
  const Vec3d& d = light.towards_light;
  if (!std::isnormal(length(d)))
    throw Error("a distant light's direction is [{} {} {}]; expected a finite one that is not zero", d.x, d.y, d.z);
  check_range("angle", light.angle_degrees, 0, 360);
  DistantLightRecord& sun = distant_.emplace_back(DistantLightRecord{.towards_light = normalize(d).as<float>(),
                                                                     .irradiance = light.irradiance,
                                                                     .rules = rules_of(light.controls),
                                                                     .channels = light.controls.channels,
                                                                     .shadows = light.controls.shadows});
  // A float's direction cannot tell the inside of a narrower disk from the outside.
  constexpr double least_versine = 1e-10;
  const double radius = light.angle_degrees / 2., sine = std::sin(std::min(radius, 90.) * std::numbers::pi / 180);
  if (versine_of(radius) < least_versine) return;
  sun.versine = static_cast<float>(versine_of(radius));
  sun.reach = radius > 90 ? 2 : static_cast<float>(sine);
  sun.radiance = (light.irradiance.as<double>() / (std::numbers::pi * sine * sine)).as<float>();
}

void LightStore::add_kind(const EnvironmentLight& light) {
  check_color("an environment", "scale", light.scale);
  sky_.add(light);
  ++environment_count_;
}

std::int32_t LightStore::add_emitter(const Emission& emission) {
  check_color("an area", "radiance", emission.radiance);
  check_shadows(emission.controls.shadows);
  check_shaping(emission.shaping);
  const auto emitter = static_cast<std::int32_t>(emitters_.size());
  emitters_.push_back({.hittable = true, .texture = static_cast<std::int32_t>(emission.texture), .alpha_texture = -1});
  set_look(emitter, emission);
  noted_.has_textures |= emission.texture != TextureId::none;
  return emitter;
}

void LightStore::set_look(std::int32_t emitter, const Emission& emission) {
  const LightControls& controls = emission.controls;
  const bool shaped = emission.shaping.changes_light();
  EmitterRecord& record = emitters_.at(emitter);
  record.radiance = emission.radiance;
  record.rules = rules_of(controls) | (emission.ghost ? is_ghost : 0) | (shaped ? is_shaped : 0);
  record.channels = controls.channels;
  record.two_sided = emission.two_sided;
  set_beside(shapings_, emitters_.size(), emitter, shaped ? record_of(emission.shaping) : ShapingRecord{}, shaped);
  set_beside(shadows_, emitters_.size(), emitter, controls.shadows, controls.shadows != Shadows{});
  noted_.note_controls(controls);
  noted_.has_ghosts |= emission.ghost;
}

void LightStore::describe_surface(std::int32_t emitter, bool hittable, std::int32_t alpha_texture) {
  emitters_.at(emitter).hittable = hittable;
  emitters_.at(emitter).alpha_texture = alpha_texture;
}

bool LightStore::is_textured(std::int32_t emitter) const {
  return emitters_.at(emitter).texture >= 0 || emitters_.at(emitter).alpha_texture >= 0;
}

bool LightStore::is_found_by_rays(std::int32_t emitter) const {
  return emitters_.at(emitter).hittable && (emitters_.at(emitter).rules & has_true_shadows);
}

int LightStore::shape_flags(std::int32_t emitter, bool reversed) const {
  const EmitterRecord& record = emitters_.at(emitter);
  const int sides = record.two_sided ? Flag::emits_front | Flag::emits_back
                    : reversed       ? Flag::emits_back
                                     : Flag::emits_front;
  return sides | (is_found_by_rays(emitter) ? Flag::found_by_rays : 0) | (is_textured(emitter) ? Flag::textured : 0) |
         (record.rules & casts_shadows ? 0 : Flag::shadowless) | (reversed ? Flag::reversed : 0);
}

void LightStore::set_emitter(std::int32_t emitter, std::int32_t first_light, const Emission& emission, bool hittable) {
  set_look(emitter, emission);
  emitters_[emitter].hittable = hittable;
  if (first_light < 0) return;
  const auto [first, end] = lights_of_shape(first_light);
  for (LocalLightRecord& light : std::span(local_).subspan(first, end - first))
    light.flags = (light.flags & ~emitter_flags) | shape_flags(emitter, light.flags & Flag::reversed);
}

void LightStore::set_textures(std::int32_t emitter, TextureId texture, TextureId alpha) {
  emitters_.at(emitter).texture = static_cast<std::int32_t>(texture);
  emitters_.at(emitter).alpha_texture = static_cast<std::int32_t>(alpha);
}

LightStore::Range LightStore::lights_of_shape(std::int32_t first_light) const {
  std::int32_t end = first_light;
  while (end < next() && local_[end].emitter == local_[first_light].emitter) ++end;
  return {first_light, end};
}

std::int32_t LightStore::make_object(Range lights, const Vec3d& origin) {
  for (std::int32_t i = lights.first; origin != Vec3d{0, 0, 0} && i < lights.end; ++i)
    set_position(local_[i], local_[i].coarse.as<double>() + local_[i].fine.as<double>() - origin);
  objects_.push_back(lights);
  return static_cast<std::int32_t>(objects_.size());
}

LightStore::Offsets LightStore::add_shapes(const LightStore& shapes) {
  const std::int32_t emitter = append_all(emitters_, shapes.emitters_), flat = append_all(flats_, shapes.flats_),
                     key = append_all(triangle_keys_, shapes.triangle_keys_),
                     mapping = append_all(mappings_, shapes.mappings_), sphere = append_all(spheres_, shapes.spheres_),
                     first = next();
  append_beside(shapings_, emitters_.size(), emitter, shapes.shapings_);
  append_beside(shadows_, emitters_.size(), emitter, shapes.shadows_);
  for (const LocalLightRecord& light : shapes.local_) {
    const std::int32_t shape = light.flags & Flag::deforms ? key : light.flags & Flag::sphere ? sphere : flat;
    add_local(emitter + light.emitter, light.coarse.as<double>() + light.fine.as<double>(), light.flags,
              shape + light.shape);
    local_.back().mapping = mapping + light.mapping;
  }
  noted_.has_textures |= shapes.noted_.has_textures;
  return {0, first, emitter};
}

LightStore::Offsets LightStore::add_object(const LightStore& shapes, const Vec3d& origin) {
  Offsets offsets = add_shapes(shapes);
  offsets.object = make_object({offsets.light, next()}, origin);
  return offsets;
}

std::int32_t LightStore::add_local(std::int32_t emitter, const Vec3d& position, int flags, std::size_t shape) {
  if (local_.size() == max_local_lights)
    throw Error("too many points, triangles and other shapes emit light; expected at most {}", max_local_lights);
  local_.push_back({.flags = flags, .emitter = emitter, .shape = static_cast<std::int32_t>(shape), .node = -1});
  set_position(local_.back(), position);
  return static_cast<std::int32_t>(local_.size() - 1);
}

void LightStore::map_last(const LightMappingRecord& mapping) {
  if (!(local_.back().flags & Flag::textured)) return;
  local_.back().mapping = static_cast<std::int32_t>(mappings_.size());
  mappings_.push_back(mapping);
}

std::int32_t LightStore::add_flat(std::int32_t emitter, const Vec3d& origin, const Vec3d& edge1, const Vec3d& edge2,
                                  int flags) {
  const Vec3d normal = cross(edge1, edge2);
  const double area = length(normal) * (flags & Flag::disk ? std::numbers::pi : 0.5);
  const bool usable =
      is_in_range(origin) && is_in_range(edge1) && is_in_range(edge2) && area >= std::numeric_limits<float>::min();
  const std::int32_t index = add_local(emitter, usable ? origin : Vec3d{}, flags, flats_.size());
  FlatLightRecord& flat = flats_.emplace_back();
  if (usable) flat = {edge1.as<float>(), edge2.as<float>(), normalize(normal).as<float>(), static_cast<float>(area)};
  return index;
}

std::int32_t LightStore::add_triangle(std::int32_t emitter, const std::array<Vec3d, 3>& corners,
                                      const LightMappingRecord& mapping) {
  const auto& [a, b, c] = corners;
  const std::int32_t index = add_flat(emitter, a, b - a, c - a, Flag::triangle | shape_flags(emitter, false));
  map_last(mapping);
  return index;
}

std::int32_t LightStore::add_triangle(std::int32_t emitter, const Vec3d& origin,
                                      std::span<const TriangleKeyRecord> keys, const LightMappingRecord& mapping) {
  if (triangle_keys_.size() + keys.size() > max_triangle_keys)
    throw Error("the emitting triangles that deform have too many keys; expected at most {} in all", max_triangle_keys);
  const int flags = Flag::triangle | Flag::deforms | shape_flags(emitter, false) |
                    static_cast<int>(keys.size()) << LocalLightRecord::keys_shift;
  const std::int32_t index = add_local(emitter, origin, flags, triangle_keys_.size());
  triangle_keys_.insert(triangle_keys_.end(), keys.begin(), keys.end());
  map_last(mapping);
  return index;
}

std::int32_t LightStore::add_disk(std::int32_t emitter, const Transform& from_unit_disk, bool reversed) {
  const auto& [linear, centre] = from_unit_disk;
  const bool mirrored = linear.determinant() < 0;
  return add_flat(emitter, centre, linear.x, linear.y, Flag::disk | shape_flags(emitter, reversed != mirrored));
}

std::int32_t LightStore::add_sphere(std::int32_t emitter, const Transform& from_unit_sphere, bool reversed) {
  const BallMap map(from_unit_sphere.linear);
  const Vec3d& centre = from_unit_sphere.translation;
  const bool usable = is_in_range(centre) && map.scale * map.condition() <= max_magnitude;
  const bool deformed = usable && (!map.is_round() || is_textured(emitter));
  const int flags = Flag::sphere | (deformed ? Flag::ellipsoid : 0) | shape_flags(emitter, reversed);
  const std::int32_t index = add_local(emitter, usable ? centre : Vec3d{}, flags, spheres_.size());
  const float radius = usable ? static_cast<float>(map.scale) : 0;
  if (deformed) {
    spheres_.push_back({radius, static_cast<float>(map.condition()), map.forward.as<float>(), map.inverse.as<float>()});
  } else {
    spheres_.push_back({radius, 1});
  }
  return index;
}

void LightStore::finish(const TextureTable& textures, LightHierarchy hierarchy, const Vec3d& anchor,
                        const EditView& edits) {
  sky_.finish();
  const LightTable records = table();
  std::vector<LightCluster> objects(1);
  for (const auto& [first, end] : objects_)
    objects.push_back(forest_.add_object(bound_lights(records, textures, first, end, false), local_));

  std::vector<Range> taken = objects_;
  std::ranges::sort(taken, {}, [](const Range& range) { return std::pair(range.first, range.end); });
  taken.push_back({next(), next()});
  std::vector<LightLeaf> world;
  std::int32_t start = 0;
  for (const auto& [first, end] : taken) {
    if (start < first) append_all(world, bound_lights(records, textures, start, first, true));
    start = end;
  }

  hierarchy_ = std::move(hierarchy);
  hierarchy_.expand(anchor, objects, edits, [&](const LightPlacement& placed) {
    const std::int32_t light =
        add_local(placed.object, placed.origin, placed.hittable ? Flag::found_by_rays : 0, placed.frame);
    ++placement_count_;
    if (placed.bounds.flux > 0) world.push_back({placed.bounds, light});
  });
  forest_.add_world(std::move(world), local_);
}

LightTable LightStore::table() const {
  const LightTreeTable tree = forest_.table();
  const bool any_distant =
      std::ranges::any_of(distant_, [](const auto& light) { return light.channels && !is_black(light.irradiance); });
  LightTable table{.distant = distant_.data(),
                   .distant_count = static_cast<std::int32_t>(distant_.size()),
                   .emitters = emitters_.data(),
                   .shapings = shapings_.data(),
                   .shadows = shadows_.data(),
                   .local = local_.data(),
                   .flats = flats_.data(),
                   .triangle_keys = triangle_keys_.data(),
                   .mappings = mappings_.data(),
                   .spheres = spheres_.data(),
                   .spots = spots_.data(),
                   .first_placement = static_cast<std::int32_t>(local_.size() - placement_count_),
                   .tree = tree,
                   .samples = {any_distant, false, tree.root_count > 0},
                   .has_linking = noted_.has_linking,
                   .has_controls = noted_.has_controls,
                   .has_motion = !triangle_keys_.empty(),
                   .has_textures = noted_.has_textures,
                   .has_shaping = !shapings_.empty(),
                   .has_ghosts = noted_.has_ghosts,
                   .has_wide_suns = std::ranges::any_of(distant_, [](const auto& light) { return light.versine > 0; }),
                   .has_styled_shadows = noted_.has_styled_shadows,
                   .has_styled_emitters = !shadows_.empty(),
                   .has_shadow_linking = noted_.has_shadow_linking};
  sky_.describe(table);
  hierarchy_.describe(table);
  return table;
}

std::size_t LightStore::bytes() const {
  return bytes_in(distant_, emitters_, shapings_, shadows_, local_, flats_, triangle_keys_, mappings_, spheres_,
                  spots_) +
         hierarchy_.bytes() + forest_.bytes() + sky_.bytes();
}

}  // namespace motu
