// motu's own attributes of a RenderSettings prim, which are also its settings in Hydra.
#pragma once
#include <vector>

#include "motu/settings.h"
#include "usd/lights/parameters.h"

namespace motu::usd {

struct SettingDescription {
  const char* label;
  TfToken name;  ///< With its "motu:".
  VtValue default_value;
};
const std::vector<SettingDescription>& motu_settings();

/// Sets each, from `lookup` or else to its default. Throws `Error`, without a place, if one is out of range.
void apply_motu_settings(const ParameterLookup& lookup, RenderSettings& settings);

}  // namespace motu::usd
