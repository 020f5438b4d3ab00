#include "cli/outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cli/console.h"
#include "motu/files.h"
#include "motu/image_io.h"

namespace motu::cli {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  return resolved(a) == resolved(b);
}

void check_outputs(const RenderCommand& command, const SceneSource& source) {
  if (command.outputs.empty() && access(".", W_OK) != 0)
    throw Error("cannot write in the current folder; name another place with -o");
  for (const fs::path& output : command.outputs) check_writable(output);
  if (!command.overrides.layers.empty() && !command.outputs.empty() &&
      std::ranges::none_of(command.outputs, holds_layers))
    throw Error("{} cannot hold the layers of --aov; expected an .exr among the outputs, or --show to draw one layer",
                command.outputs[0].string());
  if (!command.stats) return;

  check_can_write_file(*command.stats);
  std::vector<fs::path> taken = command.outputs;
  taken.push_back(source.file());
  taken.emplace_back(command.overrides.camera.value_or(""));
  for (const fs::path& other : taken)
    if (same_file(*command.stats, other))
      throw Error("--stats would overwrite {}; expected a file of its own", other.string());
}

fs::path default_output(const std::string& requested, bool with_layers, const SceneSource& source,
                        Diagnostics& diagnostics) {
  const std::string name = requested.substr(requested.find_last_of("/\\") + 1);
  fs::path path = name.empty() || printable(name) != name ? source.stem() + ".exr" : name;
  if (with_layers ? !holds_layers(path) : !is_picture_format(path)) path.replace_extension(".exr");
  if (!requested.empty() && path != requested)
    diagnostics.report(Finding::note, {source.file().string()},
                       fmt::format("the scene calls its picture \"{}\"; writing {}", requested, path.string()));
  check_writable(path);
  return path;
}

void check_spares_inputs(const fs::path& output, const std::vector<fs::path>& inputs) {
  if (fs::exists(output) &&
      std::ranges::any_of(inputs, [&](const fs::path& input) { return same_file(output, input); }))
    throw Error(Location{output.string()}, "this would overwrite an input of the scene; name another file");
}

// Pictures appear whole or not at all, but a farm may hold a frame's place with an empty file.
bool skips_existing(const std::vector<fs::path>& outputs) {
  const auto exists = [](const fs::path& path) { return fs::is_regular_file(path) && !fs::is_empty(path); };
  if (outputs.empty() || !std::ranges::all_of(outputs, exists)) return false;
  say("skipped " + outputs[0].string() + ", which exists");
  return true;
}

bool write_output(const fs::path& output, bool cancelled, const std::function<void(const fs::path&)>& write) {
  const fs::path path = cancelled ? partial_name(output) : output;
  try {
    write(path);
  } catch (const std::runtime_error& error) {
    say_error(error.what());
    return false;
  }
  say("wrote " + path.string());
  return true;
}

fs::path partial_name(const fs::path& path) {
  return fs::path(path).replace_extension(".partial" + path.extension().string());
}

}  // namespace motu::cli
