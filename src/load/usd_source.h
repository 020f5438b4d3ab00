// What loading must know of USD without loading it.
#pragma once
#include <string>

#include "motu/import_usd.h"
#include "motu/load.h"

namespace motu {

/// Those of the still import.
UsdOptions usd_options(const LoadOptions& options);

/// What bears on a stage's packed scene besides its files and the options: the USD module's build id, and how asset
/// paths are resolved.
std::string usd_circumstances(const SceneSource& source);

}  // namespace motu
