#include "usd/stage/prototypes.h"

namespace motu::usd {

std::string Prototypes::text_of(const SdfPath& place, const Inherited& inherited) const {
  const bool has_links = walk_.lights.has_links();
  // Within a SkelRoot, the skeleton may be outside the instance.
  const bool is_unique =
      inherited.skeletons || (has_links && !inherited.lit_by && walk_.lights.links_differ_below(place));
  return fmt::format("{} {} {} {} {} {} {}", is_unique ? place.GetAsString() : "", inherited.purpose.GetString(),
                     has_links ? inherited.lit_by.value_or(walk_.lights.lit_by(place)) : 0, inherited.verdict.is_chosen,
                     walk_.patterns.bearing_below(place), inherited.animation.GetString(),
                     inherited.bindings.bearing_below(place));
}

const Group& Prototypes::object_of(const SdfPath& source_path, const SdfPath& place, const Inherited& inherited,
                                   const Fill& fill) {
  Source& source = sources_[source_path];
  if (source.is_open) throw BadArrays("the prototype {} is within itself; expected no cycle", place.GetAsString());
  Surroundings key{text_of(place, inherited)};
  const auto read_primvars = [&] {
    while (key.primvars.size() < 2 * source.primvars_read.size()) {
      Primvar primvar = inherited.primvars.find(source.primvars_read[key.primvars.size() / 2]);
      key.primvars.push_back(std::move(primvar.values));
      key.primvars.push_back(primvar.indices.empty() ? VtValue() : VtValue(primvar.indices.cfront()));
    }
  };
  read_primvars();
  if (const auto known = source.objects.find(key); known != source.objects.end()) return known->second;

  Inherited inside = inherited;
  inside.start_object();
  inside.primvars = inherited.primvars.watched(source.primvars_read);
  Group group(place.GetAsString());
  source.is_open = true;
  fill(inside, group);
  source.is_open = false;
  group.close(walk_.sink);
  if (group.empty() && !group.varies && !walk_.patterns.selects() && walk_.view.draws(inherited.purpose)) {
    walk_.diagnostics.report(Finding::note, {place.GetAsString()},
                             fmt::format("the prototype {} has nothing to draw", place.GetName()));
  }
  read_primvars();
  return source.objects.emplace(std::move(key), std::move(group)).first->second;
}

}  // namespace motu::usd
