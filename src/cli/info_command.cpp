#include <fmt/ranges.h>

#include <ranges>

#include "cli/cameras.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/json_text.h"
#include "cli/scene_source.h"
#include "motu/scene.h"

namespace motu::cli {
namespace {

using Counts = SceneSummary::Counts;
using Bytes = SceneSummary::Bytes;

constexpr std::pair<const char*, double Counts::*> count_kinds[] = {{"shapes", &Counts::shapes},
                                                                    {"triangles", &Counts::triangles},
                                                                    {"quads", &Counts::quads},
                                                                    {"spheres", &Counts::spheres},
                                                                    {"disks", &Counts::disks},
                                                                    {"revolutions", &Counts::revolutions},
                                                                    {"curve_segments", &Counts::curve_segments},
                                                                    {"instances", &Counts::instances}};
constexpr std::pair<const char*, std::uint64_t Bytes::*> memory_kinds[] = {
    {"nodes", &Bytes::nodes},         {"geometry", &Bytes::geometry},   {"attributes", &Bytes::attributes},
    {"instances", &Bytes::instances}, {"textures", &Bytes::textures},   {"lights", &Bytes::lights},
    {"media", &Bytes::media},         {"directory", &Bytes::directory}, {"lod", &Bytes::stand_ins}};

struct Survey {
  SceneSummary summary;
  RenderSettings settings;
  std::set<std::string> cameras;
  Diagnostics diagnostics;
};

Survey survey(const InfoCommand& command) {
  const SceneSource source(command.scene);
  LoadedScene loaded = load_with_progress(source, command.loading);
  finish_caching(loaded);
  return {loaded.scene.value().summary(), loaded.settings.render,
          camera_names(loaded.settings.cameras, source.folder()), std::move(loaded.findings)};
}

std::uint64_t total(const Bytes& bytes) {
  return bytes.packed() + bytes.textures + bytes.lights + bytes.media + bytes.directory;
}

/// An integer wherever one can hold it.
Json json_count(double count) { return count < 0x1p63 ? Json(static_cast<std::uint64_t>(count)) : Json(count); }

Json json_findings(const Diagnostics& diagnostics, Finding kind) {
  Json list = Json::array();
  for (const Diagnostics::Entry& entry : diagnostics.entries())
    if (entry.kind == kind)
      list.push_back({{kind == Finding::missing_file ? "file" : "message", entry.message},
                      {"where", entry.first_seen.text()},
                      {"count", entry.count}});
  return list;
}

std::string as_json(const Survey& found) {
  const SceneSummary& scene = found.summary;
  const Camera& camera = found.settings.camera;
  Json unique, instanced, bytes;
  for (const auto& [name, count] : count_kinds) {
    unique[name] = json_count(scene.unique.*count);
    instanced[name] = json_count(scene.instanced.*count);
  }
  for (const auto& [name, size] : memory_kinds) bytes[name] = scene.bytes.*size;
  bytes["total"] = total(scene.bytes);
  return json_text({{"instances", json_count(scene.instanced.instances)},
                    {"unique", unique},
                    {"instanced", instanced},
                    {"materials", scene.materials},
                    {"textures", scene.textures},
                    {"lights", scene.lights},
                    {"bounds",
                     {{"min", {scene.lower.x, scene.lower.y, scene.lower.z}},
                      {"max", {scene.upper.x, scene.upper.y, scene.upper.z}}}},
                    {"width", found.settings.width},
                    {"height", found.settings.height},
                    {"samples_per_pixel", found.settings.samples_per_pixel},
                    {"max_depth", found.settings.max_depth},
                    {"motion",
                     {{"geometry", scene.moves},
                      {"camera", !camera.later_keys.empty()},
                      {"shutter", {camera.shutter_open, camera.shutter_close}}}},
                    {"cameras", found.cameras},
                    {"objects", scene.object_names},
                    {"bytes", bytes},
                    {"missing_files", json_findings(found.diagnostics, Finding::missing_file)},
                    {"damaged_files", json_findings(found.diagnostics, Finding::damaged_file)},
                    {"unsupported", json_findings(found.diagnostics, Finding::unsupported)},
                    {"fallbacks", json_findings(found.diagnostics, Finding::fallback)},
                    {"notes", json_findings(found.diagnostics, Finding::note)}});
}

/// "39,270,497".
std::string grouped(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

template <class Names>
std::string first_names(const Names& names) {
  constexpr std::size_t shown = 40;
  if (names.empty()) return "none named";
  return fmt::format("{}{}", fmt::join(names | std::views::take(shown), ", "),
                     names.size() > shown ? fmt::format(" and {} more (see --json)", names.size() - shown) : "");
}

std::string motion_text(const Survey& found) {
  const Camera& camera = found.settings.camera;
  const bool geometry = found.summary.moves;
  if (!geometry && camera.later_keys.empty()) return "none";
  return fmt::format("{}; the shutter is open from {:g} to {:g}",
                     camera.later_keys.empty() ? "geometry"
                     : geometry                ? "geometry and camera"
                                               : "camera",
                     camera.shutter_open, camera.shutter_close);
}

std::string as_text(const Survey& found) {
  const SceneSummary& scene = found.summary;
  const RenderSettings& settings = found.settings;
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:15}{}\n", label, printable(value));
  };
  const auto columns = [](std::string_view a, std::string_view b) { return fmt::format("{:>14} {:>20}", a, b); };
  const auto point = [](const Vec3d& p) { return fmt::format("({:g}, {:g}, {:g})", p.x, p.y, p.z); };
  const auto size = [](std::uint64_t bytes) { return fmt::format("{:>14}", bytes_text(static_cast<double>(bytes))); };

  row("", columns("unique", "instanced"));
  for (const auto& [name, count] : count_kinds)
    row(name, columns(grouped(scene.unique.*count), grouped(scene.instanced.*count)));
  row("materials", fmt::format("{:14}", scene.materials));
  row("textures", fmt::format("{:14}", scene.textures));
  row("lights", fmt::format("{:14}", scene.lights));
  text += '\n';
  row("memory", size(total(scene.bytes)));
  for (const auto& [name, bytes] : memory_kinds) row(fmt::format("  {}", name), size(scene.bytes.*bytes));
  text += '\n';
  row("bounds", point(scene.lower) + " to " + point(scene.upper));
  row("picture", fmt::format("{}x{}, {} a pixel, depth {}", settings.width, settings.height,
                             counted(settings.samples_per_pixel, "sample"), settings.max_depth));
  row("motion", motion_text(found));
  row("cameras", first_names(found.cameras));
  row("objects", first_names(scene.object_names));
  if (!found.diagnostics.entries().empty()) text += '\n';
  for (const Diagnostics::Entry& entry : found.diagnostics.entries()) text += printable(describe(entry)) + '\n';
  return text;
}

}  // namespace

int run(const InfoCommand& command) {
  const Survey found = survey(command);
  print_result(command.json ? as_json(found) : as_text(found));
  return 0;
}

}  // namespace motu::cli
