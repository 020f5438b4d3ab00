#include "import/pbrt/materials.h"

#include <algorithm>

namespace motu::pbrt {
namespace {

/// pbrt-v3's guess at whether a shape's parameter is meant for its material.
bool may_override(const Parameter& parameter) {
  if (parameter.is_extension) return false;
  if (parameter.type == type::texture) return !is_one_of(parameter.name, {"alpha", "shadowalpha"});
  const std::size_t width = parameter.type == type::triple ? 3 : parameter.type == type::pair ? 2 : 1;
  return (parameter.type & type::color || parameter.size() == width) &&
         !is_one_of(parameter.name, {"radius", "filename", "type", "scheme"});
}

bool is_override(const Parameter& parameter) { return !parameter.used && !parameter.wanted && may_override(parameter); }

bool is_texture(const Parameter& parameter) { return parameter.type == type::texture; }

}  // namespace

Materials::Materials(Context& context, Colors& colors, Textures& textures)
    : context_(context), colors_(colors), textures_(textures) {
  intern({.kind = context.v3() ? "matte" : "diffuse"});
}

const std::string& Materials::key_of(std::string_view name, std::string_view kind, bool tinted,
                                     const Parameters& parameters) {
  parameters.append_fingerprint(key_.assign(name).append(1, '"').append(kind).append(1, tinted ? '*' : '"'));
  return key_;
}

int Materials::intern(Definition definition, bool by_name) {
  key_of(by_name ? definition.name : "", definition.kind.value_or(""), definition.tinted, definition.parameters);
  if (context_.v3() && definition.kind == "mix")
    append_bytes_of(key_, definition.parts = parts_by_name(definition.parameters));
  const auto [known, is_new] = by_fingerprint_.try_emplace(key_, definitions_.size());
  if (is_new) definitions_.push_back(std::move(definition));
  return known->second;
}

int Materials::define(const std::string& kind, Parameters& parameters, const std::string& name) {
  textures_.bind(parameters);
  const auto known = by_fingerprint_.find(key_of(name, kind, false, parameters));
  return known != by_fingerprint_.end() ? known->second : intern({name, kind, parameters});
}

void Materials::define_named(const std::string& name, Parameters& parameters) {
  const Parameter* given = parameters.find("type", type::string);
  if (!given) context_.mistake(parameters.place, "the material {:?} has no type; expected \"string type\"", name);
  const std::string kind = given ? given->text() : "";  // v3 then has no surface.
  if (context_.v3()) return names_.define(name, define(kind, parameters, name));
  Definition& definition = definitions_[*find(parameters.place, name)];
  if (definition.kind)
    throw Error(parameters.place, "the material {:?} is defined again; pbrt-v4 expects each name once", name);
  definition = {name, kind, parameters};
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
  const Definition& base = definitions_[number];
  // v3 makes the material anew, and so binds its textures afresh, even if its guess was wrong.
  if (std::ranges::none_of(shape.list, is_override) &&
      !(std::ranges::any_of(base.parameters.list, is_texture) && std::ranges::any_of(shape.list, may_override)))
    return number;

  key_.clear();
  append_bytes_of(key_, number);
  for (const Parameter& parameter : base.parameters.list)
    if (is_texture(parameter)) append_bytes_of(key_, textures_.meanings(parameter));
  for (const Parameter& parameter : shape.list)
    if (is_override(parameter)) parameter.append_fingerprint(key_);
  const auto [known, is_new] = overridden_.try_emplace(key_);
  if (is_new) known->second = merge(base, shape);
  for (const Parameter& parameter : shape.list) parameter.used |= is_override(parameter);
  return known->second;
}

int Materials::merge(const Definition& base, const Parameters& shape) {
  Parameters merged{shape.place};
  std::ranges::copy_if(shape.list, std::back_inserter(merged.list), is_override);
  const std::size_t overrides = merged.list.size();
  merged.list.reserve(overrides + base.parameters.list.size());
  const std::span<const Parameter> own(merged.list.data(), overrides);
  for (const Parameter& parameter : base.parameters.list) {
    // A constant stays under a texture, which wins anyway: less its Ptex, the result is then the base itself.
    const auto hides = [&](const Parameter& other) {
      return other.name == parameter.name && (is_texture(parameter) || !is_texture(other));
    };
    if (std::ranges::none_of(own, hides)) merged.list.push_back(parameter);
  }
  textures_.bind(merged);
  return intern({.name = base.name, .kind = base.kind, .parameters = std::move(merged), .is_override = true});
}

bool Materials::is_defined(int number, int& mixes) {
  const Definition& definition = definitions_[number];
  if (!definition.created && definition.kind == "mix" && !context_.v3() && !are_parts_defined(definition, mixes))
    return false;
  return definition.created ||
         (definition.kind &&
          textures_.are_defined(definition.parameters,
                                is_one_of(*definition.kind, {"conductor", "coatedconductor", "metal"})));
}

std::optional<Materials::Created> Materials::create_without_ptex(const Definition& definition) {
  const Parameters& p = definition.parameters;
  const std::string_view main_color = main_color_of(definition.kind.value_or(""));
  if (main_color.empty() || !p.find(main_color, type::texture)) return {};

  Definition rest{definition.name, definition.kind, p};
  const auto remove_texture = [&](std::string_view name) {
    std::erase_if(rest.parameters.list, [&](const Parameter& each) { return each.name == name && is_texture(each); });
  };
  TextureId color = TextureId::none;
  if (definition.kind == "diffusetransmission") {  // A leaf: both of its colours may be shares of one texture.
    const Textures::Multiple front = textures_.unscaled(p, main_color), back = textures_.unscaled(p, "transmittance");
    const auto is_share = [](float factor) { return factor >= 0 && factor <= 1; };
    rest.tinted = front.texture == back.texture && is_share(front.factor) && is_share(back.factor);
    if (rest.tinted) {
      color = front.texture;
      remove_texture("transmittance");
      for (const auto& [name, share] : {std::pair{"reflectance", front.factor}, {"transmittance", back.factor}})
        rest.parameters.list.push_back({type::rgb, name, p.place, {share, share, share}});
    }
  }
  if (!rest.tinted) color = textures_.color(p, main_color, {}).texture;
  const std::string_view ptex_name = textures_.ptex_name(color);
  if (ptex_name.empty()) return {};

  remove_texture(main_color);
  // Where the file has a material for each Ptex file, their names tell nothing apart.
  Created created = create(intern(std::move(rest), definition.is_override));
  created.name = definition.name;
  created.color = color;
  created.traits.textured = true;
  created.traits.ptex_name = ptex_name;
  return created;
}

Materials::Created Materials::create_whole(const Definition& definition) {
  const Place& place = definition.parameters.place;
  if (!definition.kind)
    context_.mistake(place, "the material {:?} is not defined; expected MakeNamedMaterial", definition.name);
  Created created{.name = definition.name};
  Material material = definition.kind == "mix"
                          ? read_mix(definition, created)
                          : read_material(definition.kind.value_or("diffuse"), definition.parameters, context_, colors_,
                                          textures_, created.traits);
  if (definition.tinted) std::get<DiffuseTransmissionMaterial>(material).tinted = true;
  created.relief = std::visit([](const auto& m) { return m.relief; }, material);
  created.id = context_.send(place, [&](SceneSink& sink) { return sink.add_material(material, definition.name); });
  return created;
}

const Materials::Created& Materials::create(int number) {
  Definition& definition = definitions_[number];
  if (!definition.created) definition.created = create_without_ptex(definition);
  if (!definition.created) definition.created = definition.whole ? *definition.whole : create_whole(definition);
  return *definition.created;
}

}  // namespace motu::pbrt
