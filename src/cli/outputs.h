// Where a render's files go.
#pragma once
#include <filesystem>
#include <string>

#include "cli/options.h"
#include "cli/scene_source.h"

namespace motu::cli {

/// Neither need exist.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws `Error` unless the files that the command names can be written, and none is also the scene or another's.
void check_outputs(const RenderCommand& command, const SceneSource& source);

/// The picture's file when there is no -o: always in the current folder, whatever path the scene has `requested`.
/// Throws `Error` if it cannot be written.
std::filesystem::path default_output(const std::string& requested, bool with_layers, const SceneSource& source,
                                     Diagnostics& diagnostics);

/// Throws `Error` if `output` is one of the `inputs`, by any name.
void check_spares_inputs(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs);

/// Whether there are outputs and all exist. If so, it says that they are skipped.
bool skips_existing(const std::vector<std::filesystem::path>& outputs);

/// Has `write` make the file, under its `partial_name` if the work was cancelled. Says how that went, and returns
/// whether it did: one file that fails does not cost the others.
bool write_output(const std::filesystem::path& output, bool cancelled,
                  const std::function<void(const std::filesystem::path&)>& write);

/// NAME.partial.EXT.
std::filesystem::path partial_name(const std::filesystem::path& path);

}  // namespace motu::cli
