#include "cli/checkpointing.h"

#include "cli/console.h"
#include "cli/outputs.h"

namespace motu::cli {

void check_checkpoint(const RenderCommand& command) {
  if (!command.checkpoint) return;
  std::vector<std::filesystem::path> taken = command.outputs;
  for (const std::filesystem::path& output : command.outputs) taken.push_back(partial_name(output));
  if (command.stats) taken.push_back(*command.stats);
  for (const std::filesystem::path& other : taken)
    if (same_file(*command.checkpoint, other))
      throw Error("--checkpoint is {}, which this render also writes; expected a file of its own", other.string());
  const Checkpoint trial(*command.checkpoint);
}

std::unique_ptr<Checkpoint> open_checkpoint(const RenderCommand& command, Metadata metadata) {
  if (!command.checkpoint) return nullptr;
  return std::make_unique<Checkpoint>(*command.checkpoint,
                                      CheckpointOptions{command.checkpoint_interval, std::move(metadata), say});
}

bool finish_checkpoint(const RenderCommand& command, Checkpoint& checkpoint) {
  try {
    if (checkpoint.finish()) say("saved " + command.checkpoint->string());
    return true;
  } catch (const std::exception& error) {  // The pictures can still be written.
    say_error(error.what());
    return false;
  }
}

}  // namespace motu::cli
