// What a checkpoint's samples are samples of.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "motu/scene_identity.h"
#include "motu/settings.h"

namespace motu {

/// Samples may be added up only if their recipes have no `differences`.
struct Recipe {
  SceneIdentity scene;
  std::map<std::string, std::string> settings;  ///< Each that bears on the sums, by name, with exact numbers.
};

Recipe recipe_of(const SceneIdentity& scene, const RenderSettings& settings);

/// The pixels that were asked for. None if the recipe does not say.
std::optional<PixelBox> window_of(const Recipe& recipe);

/// Without what separate renders of one picture may differ in: the crop, and what only changes the noise.
Recipe of_whole_picture(Recipe recipe);

/// A phrase for each way in which `now` differs from `then`.
std::vector<std::string> differences(const Recipe& then, const Recipe& now);

}  // namespace motu
