// Where the files that a stage names are looked for.
#pragma once
#include <pxr/usd/usd/attribute.h>

#include <filesystem>

#include "motu/input_log.h"
#include "usd/values.h"

namespace motu::usd {

/// Tells `log` where the default resolver looks for an asset that is not beside its layer, in a stage whose root layer
/// is `root`.
void watch_search_path(const std::string& asset, const std::filesystem::path& root, InputLog& log);

/// The attribute's value, or an empty one. An asset that is a pattern of UDIM tiles is resolved too. One that is
/// missing gets the place where it would be found, so that a message can name that. `log` hears of each place where a
/// new file would change what an asset means.
VtValue located_value(const UsdAttribute& attribute, UsdTimeCode time, InputLog& log);

}  // namespace motu::usd
