#include "import/pbrt/media.h"

#include "import/pbrt/medium_reader.h"

namespace motu::pbrt {

int NamedMedia::find(const std::string& name) {
  if (name.empty()) return MediumInterface::none;
  const auto [known, is_new] = numbers_.try_emplace(name, definitions_.size());
  if (is_new) definitions_.push_back({name});
  return known->second;
}

void NamedMedia::define(const std::string& name, const Parameters& parameters, const Transform& world_from_medium) {
  if (!parameters.find("type", type::string))
    return context_.mistake(parameters.place, "the medium {:?} has no type; expected \"string type\"", name);
  if (name.empty()) return;
  Definition& definition = definitions_[find(name)];
  if (definition.parameters && !context_.v3())
    throw Error(parameters.place, "the medium {:?} is defined again; pbrt-v4 expects each name once", name);
  definition = {name, parameters, world_from_medium};
}

void NamedMedia::move_grids(const Transform& motion) {
  // The others stay, so that moving the camera does not change the fingerprint.
  for (Definition& definition : definitions_)
    if (definition.parameters && definition.parameters->text("type", "") != "homogeneous")
      definition.world_from_medium = motion * definition.world_from_medium;
}

bool NamedMedia::are_defined(const MediumInterface& interface) const {
  const auto is_defined = [&](int number) {
    return number == MediumInterface::none || definitions_[number].parameters;
  };
  return context_.v3() || !context_.heeds_media || (is_defined(interface.inside) && is_defined(interface.outside));
}

MediumId NamedMedia::create(const Place& place, int number) {
  if (number == MediumInterface::none) return MediumId::none;
  if (!context_.heeds_media) {
    context_.report(Finding::note, place, "the scene's integrator ignores media");
    return MediumId::none;
  }
  Definition& definition = definitions_[number];
  if (!definition.parameters) {
    context_.mistake(place, "the medium {:?} is not defined; expected MakeNamedMedium", definition.name);
    return MediumId::none;
  }
  if (!definition.created) {
    definition.created = send_medium(*definition.parameters, definition.world_from_medium, context_, colors_);
    definition.parameters.emplace();
  }
  return *definition.created;
}

MediumBoundary NamedMedia::create(const Place& place, const MediumInterface& interface) {
  return {.front = create(place, interface.outside), .back = create(place, interface.inside)};
}

void NamedMedia::surround_camera(const Place& place, int number) {
  if (const MediumId medium = create(place, number); medium != MediumId::none)
    context_.send(place, [&](SceneSink& sink) { sink.surround_cameras(medium); });
}

void NamedMedia::append_fingerprint(std::string& bytes) const {
  append_bytes_of(bytes, definitions_.size());
  for (const Definition& definition : definitions_) {
    bytes.append(definition.name).append(1, definition.parameters ? '"' : '#');
    append_bytes_of(bytes, definition.world_from_medium);
    if (definition.parameters) definition.parameters->append_fingerprint(bytes);
  }
}

}  // namespace motu::pbrt
