#pragma once
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "motu/error.h"

namespace motu::cli {

/// The thing with that `name`, or else the one whose prim path ends in it; null if there is none. Throws `Error` if
/// several do.
template <class Thing>
const Thing* find_by_name_or_path(const std::vector<Thing>& things, const std::string& name, const char* option) {
  if (const auto exact = std::ranges::find(things, name, &Thing::name); exact != things.end()) return &*exact;
  const Thing* found = nullptr;
  std::vector<std::string_view> paths;
  for (const Thing& thing : things) {
    if (!thing.name.ends_with("/" + name)) continue;
    found = &thing;
    paths.push_back(thing.name);
  }
  if (paths.size() > 1) throw Error("{} is \"{}\"; expected one of: {}", option, name, fmt::join(paths, ", "));
  return found;
}

}  // namespace motu::cli
