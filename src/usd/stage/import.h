#pragma once
#include "motu/import_usd.h"

namespace motu::usd {

/// What `import_usd` calls.
UsdImport import_stage(const std::filesystem::path& file, SceneSink& sink, Diagnostics& diagnostics, InputLog& log,
                       const UsdOptions& options);

}  // namespace motu::usd
