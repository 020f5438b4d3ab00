// --checkpoint.
#pragma once
#include "cli/options.h"
#include "motu/checkpoint.h"

namespace motu::cli {

/// Throws `Error` if the command's checkpoint is also one of its other files, or cannot be used whatever the scene.
void check_checkpoint(const RenderCommand& command);

/// Null if the command has none. `metadata` is what its pictures get.
std::unique_ptr<Checkpoint> open_checkpoint(const RenderCommand& command, Metadata metadata);

/// Waits for the last save, and says how that went. Returns false if it failed.
bool finish_checkpoint(const RenderCommand& command, Checkpoint& checkpoint);

}  // namespace motu::cli
