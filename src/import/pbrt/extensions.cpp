#include "import/pbrt/extensions.h"

namespace motu::pbrt {
namespace {

/// Kinds of statement, as bits.
constexpr unsigned shape = 1, instance = 2, light = 4, area_light = 8, material = 16, transform = 32;

struct Extension {
  std::string_view name;
  Types types;
  unsigned owners;
};

constexpr Extension extensions[] = {{"camera", type::boolean, shape | instance | light | area_light},
                                    {"shadow", type::boolean, shape | instance | light | area_light},
                                    {"bounce", type::boolean, shape | instance | light | area_light},
                                    {"litby", type::string, shape | instance},
                                    {"channels", type::string, light | area_light},
                                    {"backdrop", type::string, light},
                                    {"backdropscale", type::color, light},
                                    {"smooth", type::boolean, light},
                                    {"tint", type::texture, area_light},
                                    {"passshadows", type::boolean, material},
                                    {"distribution", type::string, material},
                                    {"keys", type::real, transform},
                                    {"name", type::string, shape},
                                    {"keyP", type::triple, shape},
                                    {"keyN", type::triple, shape},
                                    {"keyfiles", type::string, shape},
                                    {"widths", type::real, shape},
                                    {"subdivide", type::integer, shape},
                                    {"boundary", type::string, shape},
                                    {"creases", type::integer, shape},
                                    {"creasesharpness", type::real, shape},
                                    {"corners", type::integer, shape},
                                    {"cornersharpness", type::real, shape},
                                    {"displacement", type::texture, shape},
                                    {"displacementscale", type::real, shape},
                                    {"displacementoffset", type::real, shape},
                                    {"edgelength", type::real, shape}};

unsigned kind_of(const Statement& statement) {
  switch (statement.directive) {
    case Directive::shape:
      return shape;
    case Directive::object_instance:
      return instance;
    case Directive::light_source:
      return light;
    case Directive::area_light_source:
      return area_light;
    case Directive::material:
    case Directive::make_named_material:
      return material;
    case Directive::transform:
    case Directive::concat_transform:
    case Directive::translate:
    case Directive::rotate:
    case Directive::scale:
    case Directive::look_at:
      return transform;
    case Directive::attribute: {
      const std::string& target = statement.names[0];
      return target == "shape" ? shape : target == "light" ? light | area_light : target == "material" ? material : 0;
    }
    default:
      return 0;
  }
}

}  // namespace

void check_extension(const Statement& statement, const Parameter& parameter) {
  const unsigned kind = kind_of(statement);
  for (const Extension& extension : extensions) {
    if (!(extension.owners & kind) || extension.name != parameter.name) continue;
    if (extension.types & parameter.type) return;
    throw Error(parameter.place, "\"{}\" has the type {}; expected {}", parameter.name, name_of_type(parameter.type),
                name_of_type(extension.types));
  }
  std::string known;
  for (const Extension& extension : extensions)
    if (extension.owners & kind) known.append(known.empty() ? "" : ", ").append(extension.name);
  throw Error(parameter.place, "#motu gives {} the parameter {:?}; expected {}", statement.keyword, parameter.name,
              known.empty() ? "it after a shape, instance, light, material or transform" : "one of " + known);
}

}  // namespace motu::pbrt
