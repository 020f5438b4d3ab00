// Whether two loads, on any machines and by any releases, were of one scene.
#pragma once
#include <map>
#include <string>
#include <vector>

namespace motu {

/// It follows from what a scene's files hold and from how they were loaded. Their places and dates, the cache and the
/// build do not count, nor does anything in `RenderSettings`. Checkpoints store it, so what goes into it must not
/// change, and a new part must be absent at its default.
struct SceneIdentity {
  /// Each a text, or # and a digest, under the name that a user knows it by, such as "--only". Only these decide.
  std::map<std::string, std::string> parts;
  /// The digest of each file behind the part "files", to say which has changed.
  std::map<std::string, std::string> files;

  friend bool operator==(const SceneIdentity& a, const SceneIdentity& b) { return a.parts == b.parts; }
};

/// A phrase for each way in which `now` differs from `then`, such as "bark.png has changed". None if they are equal.
std::vector<std::string> differences(const SceneIdentity& then, const SceneIdentity& now);

}  // namespace motu
