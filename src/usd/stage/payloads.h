// A composed prim takes about 3 kB, forty times what a small mesh takes packed, and a forest has millions. So the heavy
// payloads within instances are loaded for one prototype at a time.
#pragma once
#include <pxr/usd/usd/stage.h>

#include <set>
#include <string>
#include <unordered_map>

#include "usd/values.h"

namespace motu::usd {

/// For each instance that has payloads still to load, a path that it shares with those that will be the same.
using HeavyInstances = std::unordered_map<SdfPath, SdfPath, SdfPath::Hash>;

/// Loads the payloads of a stage that was opened with none, but for those within heavy instances. Such an instance is
/// not within another, and nothing outside it depends on what it holds.
HeavyInstances load_light_payloads(UsdStage& stage);

/// The identifiers of the layers that loading a prototype will open first.
std::set<std::string> awaited_layers(const UsdPrim& prototype);

}  // namespace motu::usd
