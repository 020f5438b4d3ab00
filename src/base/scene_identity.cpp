#include "motu/scene_identity.h"

#include <fmt/format.h>

#include <set>

namespace motu {
namespace {

using Texts = std::map<std::string, std::string>;

/// The files of `these` that hold what none of `those` does. Names do not count, since a moved scene may have others.
std::vector<std::string> unmatched_files(const Texts& these, const Texts& those) {
  std::set<std::string_view> digests;
  for (const auto& [name, digest] : those) digests.insert(digest);
  std::vector<std::string> names;
  for (const auto& [name, digest] : these)
    if (const auto namesake = those.find(name);
        namesake != those.end() ? namesake->second != digest : !digests.contains(digest))
      names.push_back(name);
  return names;
}

std::string file_difference(const Texts& then, const Texts& now) {
  const auto some = [](const std::vector<std::string>& names) {
    return names.size() == 1 ? names[0] : fmt::format("{} (and {} more)", names[0], names.size() - 1);
  };
  if (const auto names = unmatched_files(now, then); !names.empty())
    return some(names) + (then.contains(names[0]) ? " has changed" : " is new in the scene");
  if (const auto names = unmatched_files(then, now); !names.empty()) return some(names) + " is no longer in the scene";
  return "the scene's files have changed";
}

}  // namespace

std::vector<std::string> differences(const SceneIdentity& then, const SceneIdentity& now) {
  Texts names = then.parts;
  names.insert(now.parts.begin(), now.parts.end());
  std::vector<std::string> phrases;
  for (const auto& entry : names) {
    const std::string& name = entry.first;
    const auto value = [&](const Texts& parts) { return parts.contains(name) ? parts.at(name) : "none"; };
    if (then.parts.contains(name) == now.parts.contains(name) && value(then.parts) == value(now.parts)) continue;
    const auto is_digest = [&](const Texts& parts) { return value(parts).starts_with('#'); };
    if (name == "files") {
      phrases.push_back(file_difference(then.files, now.files));
    } else if (is_digest(then.parts) || is_digest(now.parts)) {
      phrases.push_back(name + (!then.parts.contains(name)  ? " is new"
                                : !now.parts.contains(name) ? " is gone"
                                                            : " has changed"));
    } else {
      phrases.push_back(fmt::format("{} was {}, and is now {}", name, value(then.parts), value(now.parts)));
    }
  }
  return phrases;
}

}  // namespace motu
