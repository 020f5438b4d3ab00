#include "import/pbrt/objects.h"

#include <utility>

namespace motu::pbrt {

ObjectId Objects::add(const Place& place, const std::string& name) {
  return context_.send(place, [&](SceneSink& sink) { return sink.add_object(name); });
}

ObjectId Objects::begin(const Place& place, const std::string& name) {
  const auto [entry, is_new] = by_name_.try_emplace(name);
  Object& object = entry->second;
  if (object.defined && !context_.v3())
    throw Error(place, "the object {:?} is defined again; pbrt-v4 expects each name once", name);
  if (is_new || object.defined) object.id = add(place, name);
  object.defined = true;
  return object.id;
}

void Objects::end(const Place& place, ObjectId object) {
  if (!held_open_.contains(object)) context_.send(place, [&](SceneSink& sink) { sink.close_object(object); });
}

void Objects::add_instance(const Place& place, ObjectId parent, const std::string& name, const Transform& transform) {
  auto entry = by_name_.find(name);
  if (entry == by_name_.end()) {
    if (context_.v3())
      return context_.mistake(place, "the object {:?} is not defined; expected ObjectBegin before this", name);
    entry = by_name_.emplace(name, Object{add(place, name), false}).first;
    early_uses_.push_back({name, place});
  }
  const ObjectId object = entry->second.id;
  if (object == parent) throw Error(place, "the object {:?} contains itself; expected another name", name);
  context_.send(place, [&](SceneSink& sink) { sink.add_instance(parent, object, transform); });
}

void Objects::hold_open(ObjectId object) {
  if (object != ObjectId::world) held_open_.insert(object);
}

void Objects::finish(const Place& place) {
  for (const EarlyUse& use : early_uses_) {
    const Object& object = by_name_[use.name];
    if (object.defined) continue;
    context_.mistake(use.place, "the object {:?} is not defined; expected ObjectBegin", use.name);
    held_open_.insert(object.id);
  }
  for (const ObjectId object : std::exchange(held_open_, {})) end(place, object);
}

}  // namespace motu::pbrt
