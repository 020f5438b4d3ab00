// The directives of pbrt files, which the two dialects share.
#pragma once
#include <cstdint>
#include <string_view>

namespace motu::pbrt {

enum class Directive : std::uint8_t {
  accelerator,
  active_transform,
  area_light_source,
  attribute,
  attribute_begin,
  attribute_end,
  camera,
  color_space,
  concat_transform,
  coord_sys_transform,
  coordinate_system,
  film,
  identity,
  import,
  include,
  integrator,
  light_source,
  look_at,
  make_named_material,
  make_named_medium,
  material,
  medium_interface,
  named_material,
  object_begin,
  object_end,
  object_instance,
  option,
  pixel_filter,
  reverse_orientation,
  rotate,
  sampler,
  scale,
  shape,
  texture,
  transform,
  transform_begin,
  transform_end,
  transform_times,
  translate,
  world_begin,
  world_end,
  import_end,  ///< Follows the last statement of an imported file.
};

/// Where a directive may stand, relative to `WorldBegin`.
enum class Block : std::uint8_t { any, options, world };

struct Syntax {
  std::string_view keyword;
  Directive directive;
  Block block;
  int names = 0, numbers = 0;
  bool has_parameters = false;
};

/// Searched in order, so those that large scenes repeat come first.
inline constexpr Syntax grammar[] = {
    {"AttributeBegin", Directive::attribute_begin, Block::world},
    {"AttributeEnd", Directive::attribute_end, Block::world},
    {"ConcatTransform", Directive::concat_transform, Block::any, 0, 16},
    {"ObjectInstance", Directive::object_instance, Block::world, 1},
    {"Transform", Directive::transform, Block::any, 0, 16},
    {"Translate", Directive::translate, Block::any, 0, 3},
    {"Rotate", Directive::rotate, Block::any, 0, 4},
    {"Scale", Directive::scale, Block::any, 0, 3},
    {"Shape", Directive::shape, Block::world, 1, 0, true},
    {"NamedMaterial", Directive::named_material, Block::world, 1},
    {"Texture", Directive::texture, Block::world, 3, 0, true},
    {"Material", Directive::material, Block::world, 1, 0, true},
    {"TransformBegin", Directive::transform_begin, Block::world},
    {"TransformEnd", Directive::transform_end, Block::world},
    {"Accelerator", Directive::accelerator, Block::options, 1, 0, true},
    {"ActiveTransform", Directive::active_transform, Block::any},
    {"AreaLightSource", Directive::area_light_source, Block::world, 1, 0, true},
    {"Attribute", Directive::attribute, Block::any, 1, 0, true},
    {"Camera", Directive::camera, Block::options, 1, 0, true},
    {"ColorSpace", Directive::color_space, Block::any, 1},
    {"CoordSysTransform", Directive::coord_sys_transform, Block::any, 1},
    {"CoordinateSystem", Directive::coordinate_system, Block::any, 1},
    {"Film", Directive::film, Block::options, 1, 0, true},
    {"Identity", Directive::identity, Block::any},
    {"Import", Directive::import, Block::any, 1},
    {"Include", Directive::include, Block::any, 1},
    {"Integrator", Directive::integrator, Block::options, 1, 0, true},
    {"LightSource", Directive::light_source, Block::world, 1, 0, true},
    {"LookAt", Directive::look_at, Block::any, 0, 9},
    {"MakeNamedMaterial", Directive::make_named_material, Block::world, 1, 0, true},
    {"MakeNamedMedium", Directive::make_named_medium, Block::any, 1, 0, true},
    {"MediumInterface", Directive::medium_interface, Block::any, 1},
    {"ObjectBegin", Directive::object_begin, Block::world, 1},
    {"ObjectEnd", Directive::object_end, Block::world},
    {"Option", Directive::option, Block::any, 1},
    {"PixelFilter", Directive::pixel_filter, Block::options, 1, 0, true},
    {"ReverseOrientation", Directive::reverse_orientation, Block::world},
    {"Sampler", Directive::sampler, Block::options, 1, 0, true},
    {"TransformTimes", Directive::transform_times, Block::options, 0, 2},
    {"WorldBegin", Directive::world_begin, Block::options},
    {"WorldEnd", Directive::world_end, Block::world},
};

}  // namespace motu::pbrt
