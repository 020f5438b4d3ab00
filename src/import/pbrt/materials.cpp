#include "import/pbrt/materials.h"

#include <algorithm>

namespace motu::pbrt {

Materials::Materials(Context& context, Colors& colors, Textures& textures)
    : context_(context), colors_(colors), textures_(textures) {
  define(context.v3() ? "matte" : "diffuse", {});
}

int Materials::define(const std::string& kind, Parameters parameters, const std::string& name) {
  textures_.bind(parameters);
  const auto [known, is_new] =
      by_fingerprint_.try_emplace(name + '"' + kind + '"' + parameters.fingerprint(), definitions_.size());
  if (is_new) definitions_.push_back({name, kind, std::move(parameters)});
  return known->second;
}

void Materials::define_named(const std::string& name, Parameters parameters) {
  const Parameter* given = parameters.find("type", type::string);
  if (!given) throw Error(parameters.place, "the material {:?} has no type; expected \"string type\"", name);
  const std::string kind = given->text();
  if (context_.v3()) return names_.define(name, define(kind, std::move(parameters), name));
  Definition& definition = definitions_[*find(parameters.place, name)];
  if (definition.kind)
    throw Error(parameters.place, "the material {:?} is defined again; pbrt-v4 expects each name once", name);
  definition = {name, kind, std::move(parameters)};
}

std::optional<int> Materials::find(const Place& place, const std::string& name) {
  if (const int number = names_.find(name); number != ScopedNames::none) return number;
  if (context_.v3()) {
    context_.mistake(place, "the material {:?} is not defined; expected MakeNamedMaterial before this", name);
    return {};
  }
  const int number = static_cast<int>(definitions_.size());
  definitions_.push_back({.name = name, .parameters = {place}});
  names_.define(name, number);
  return number;
}

int Materials::overridden(int number, const Parameters& shape) {
  Parameters merged{shape.place};
  for (const Parameter& parameter : shape.list) {
    if (parameter.used || parameter.wanted || (parameter.size() != 1 && !(parameter.type & type::color))) continue;
    merged.list.push_back(parameter);
    parameter.used = true;
  }
  if (merged.list.empty()) return number;
  const Definition& base = definitions_[number];
  const std::size_t overrides = merged.list.size();
  merged.list.reserve(overrides + base.parameters.list.size());
  const std::span<const Parameter> own(merged.list.data(), overrides);
  for (const Parameter& parameter : base.parameters.list)
    if (std::ranges::find(own, parameter.name, &Parameter::name) == own.end()) merged.list.push_back(parameter);
  return define(*base.kind, std::move(merged), base.name);  // Binds the material's textures afresh, as v3 does.
}

bool Materials::is_defined(int number) {
  const Definition& definition = definitions_[number];
  return definition.created || (definition.kind && textures_.are_defined(definition.parameters));
}

const Materials::Created& Materials::create(int number) {
  Definition& definition = definitions_[number];
  if (definition.created) return *definition.created;
  const Place& place = definition.parameters.place;
  if (!definition.kind)
    context_.mistake(place, "the material {:?} is not defined; expected MakeNamedMaterial", definition.name);
  MaterialTraits traits;
  const Material material =
      read_material(definition.kind.value_or("diffuse"), definition.parameters, context_, colors_, textures_, traits);
  const MaterialId id =
      context_.send(place, [&](SceneSink& sink) { return sink.add_material(material, definition.name); });
  return definition.created.emplace(Created{id, traits});
}

}  // namespace motu::pbrt
