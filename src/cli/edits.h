// --edits, for the commands that only read the file.
#pragma once
#include <filesystem>
#include <optional>

#include "motu/edit_file.h"
#include "motu/load.h"

namespace motu::cli {

/// Empty without a file. Call it before the load, so that a bad file does not cost one.
EditList read_edits(const std::optional<std::filesystem::path>& file);

/// With the edits' cameras, and their files among the inputs.
SceneSettings with_edits(const SceneSettings& own, const EditList& edits);

/// Edits the scene and its identity, if it has them. Entries that do not fit it join its findings.
void apply_edits(const EditList& edits, LoadedScene& loaded);

}  // namespace motu::cli
