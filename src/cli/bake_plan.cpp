#include "cli/bake_plan.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/overrides.h"
#include "motu/bake.h"
#include "motu/files.h"
#include "motu/image_io.h"

namespace motu::cli {
namespace {

constexpr std::string_view object_mark = "<object>", tile_mark = "<UDIM>";

bool has_mark(const std::filesystem::path& path, std::string_view mark) {
  return path.filename().string().find(mark) != std::string::npos;
}

std::filesystem::path filled(const std::filesystem::path& path, std::string_view mark, const std::string& text) {
  std::string name = path.filename().string();
  for (std::size_t at = 0; (at = name.find(mark, at)) != std::string::npos; at += text.size())
    name.replace(at, mark.size(), text);
  return path.parent_path() / name;
}

/// Each is safe in a file's name, and differs from the others even where case does not count.
std::vector<std::string> labels_of(std::span<const BakePart> parts) {
  std::vector<std::string> labels;
  std::map<std::string, int> uses;
  const auto folded = [](std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
  };
  for (const BakePart& part : parts) {
    constexpr std::size_t longest = 160;
    std::string name = part.name.substr(std::min(part.name.find_first_not_of("/.-"), part.name.size()));
    std::ranges::replace_if(
        name, [](unsigned char letter) { return !std::isalnum(letter) && letter != '-' && letter < 0x80; }, '_');
    if (name.empty() || name.size() > longest || printable(name) != name) name = fmt::format("shape{}", part.shape);
    if (part.copy > 0) name += fmt::format(".copy{}", part.copy);
    const int count = ++uses[folded(name)];
    labels.push_back(count > 1 ? fmt::format("{}.{}", name, count) : name);
  }
  return labels;
}

/// For one value of a mark. A checkpoint that lacks it gets it before its extension.
PlannedMap named(PlannedMap map, std::string_view mark, const std::string& text) {
  for (std::filesystem::path& output : map.outputs) output = filled(output, mark, text);
  if (std::optional<std::filesystem::path>& file = map.checkpoint) {
    if (!has_mark(*file, mark)) file->replace_extension(fmt::format(".{}{}", mark, file->extension().string()));
    file = filled(*file, mark, text);
  }
  return map;
}

std::vector<PlannedMap> by_tile(const PlannedMap& whole, const Scene& scene) {
  if (!has_mark(whole.outputs[0], tile_mark)) return {whole};
  std::vector<PlannedMap> maps;
  for (const int tile : bake_tiles(scene, whole.settings)) {
    maps.push_back(named(whole, tile_mark, std::to_string(tile)));
    maps.back().settings.bake->udim = tile;
  }
  return maps;
}

std::vector<PlannedMap> by_part(const PlannedMap& whole, const Scene& scene) {
  const std::vector<BakePart> parts = bake_parts(scene, whole.settings);
  if (!has_mark(whole.outputs[0], object_mark)) return {whole};
  std::vector<PlannedMap> maps;
  for (const std::string& label : labels_of(parts)) {
    maps.push_back(named(whole, object_mark, label));
    maps.back().settings.bake->part = maps.size() - 1;
  }
  return maps;
}

void check_files(const PlannedMap& map, const BakeCommand& command, const std::vector<std::filesystem::path>& inputs) {
  std::vector<std::filesystem::path> files = map.outputs;
  if (map.checkpoint) files.push_back(*map.checkpoint);
  if (command.stats) files.push_back(*command.stats);
  for (std::size_t i = 0; i < files.size(); ++i) {
    check_spares_inputs(files[i], inputs);
    for (std::size_t j = 0; j < i; ++j)
      if (same_file(files[i], files[j]))
        throw Error("this bake would write {} twice; expected a file for each purpose", files[i].string());
  }
}

}  // namespace

void check_bake_command(const BakeCommand& command) {
  if (command.bake.objects.empty() && !command.all)
    throw Error("expected --object NAME, or --all; see \"motu bake --help\"");
  if (command.distance && command.bake.measures_light())
    throw Error("--distance is given for light; expected it with --mode occlusion or bent-normal");
  const std::filesystem::path& first = command.outputs[0];
  for (const std::filesystem::path& output : command.outputs) {
    is_ptex_name(output) ? check_can_write_file(output) : check_writable(output);
    if (is_ptex_name(output) != is_ptex_name(first) || has_mark(output, object_mark) != has_mark(first, object_mark) ||
        has_mark(output, tile_mark) != has_mark(first, tile_mark))
      throw Error("{} and {} are not of the same maps; expected all images or all Ptex, with the same <marks>",
                  first.string(), output.string());
  }
  if (is_ptex_name(first) && has_mark(first, tile_mark))
    throw Error("{} is Ptex, which has no tiles; expected no <UDIM>", first.string());
  if (command.face_size && !is_ptex_name(first))
    throw Error("--face-size is given for {}; expected it with a .ptx", first.string());
  if (command.stats) check_can_write_file(*command.stats);
  if (command.checkpoint) check_can_write_file(*command.checkpoint);
  bake_settings(command, {});
}

RenderSettings bake_settings(const BakeCommand& command, const SceneSettings& scene) {
  Overrides overrides = command.overrides;
  overrides.size = overrides.size.value_or(Vector2<int>{1024, 1024});
  SceneSettings own = scene;
  own.render.clamp = RenderSettings{}.clamp;  // The film's, and so of a camera's picture.
  own.render.crop.reset();
  own.render.overscan.reset();
  RenderSettings settings = apply_overrides(overrides, own, {});
  settings.texture_memory = command.loading.refinement.texture_memory.value_or(settings.texture_memory);
  settings.despite_damage = command.strictness == Strictness::keep_going;
  settings.occlusion_distance = command.distance.value_or(RenderSettings{}.occlusion_distance);
  settings.bake = command.bake;
  if (is_ptex_name(command.outputs[0]))
    settings.bake->ptex = {1. * settings.width * settings.height, command.face_size.value_or(0)};
  return settings;
}

std::vector<PlannedMap> plan_maps(const BakeCommand& command, const LoadedScene& loaded,
                                  const RenderSettings& settings) {
  const Scene& scene = loaded.scene.value();
  const std::vector<PlannedMap> parts = by_part({settings, command.outputs, command.checkpoint}, scene);
  std::vector<PlannedMap> maps;
  std::vector<std::string> faults;
  for (const PlannedMap& part : parts) {
    try {
      const std::vector<PlannedMap> tiles = by_tile(part, scene);
      for (const PlannedMap& tile : tiles) check_bake(scene, tile.settings);
      maps.insert(maps.end(), tiles.begin(), tiles.end());
    } catch (const Error& error) {
      if (parts.size() == 1) throw;
      faults.emplace_back(error.what());
    }
  }
  constexpr std::size_t most_listed = 20;
  for (const std::string& fault : std::span(faults).first(std::min(faults.size(), most_listed))) warn(fault);
  const std::string count = fmt::format("{} of {} shapes cannot be baked", faults.size(), parts.size());
  if (!faults.empty() && (command.strictness != Strictness::keep_going || maps.empty()))
    throw Error("{}{}", count, maps.empty() ? "" : "; --keep-going leaves those out");
  if (!faults.empty()) warn(count + ", and are left out");
  for (const PlannedMap& map : maps) check_files(map, command, loaded.settings.inputs);
  return maps;
}

}  // namespace motu::cli
