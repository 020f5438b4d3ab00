#include <fmt/ranges.h>
#include <unistd.h>

#include <thread>

#include "cli/browser.h"
#include "cli/cameras.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/outputs.h"
#include "cli/overrides.h"
#include "cli/process.h"
#include "motu/files.h"
#include "motu/viewer.h"

namespace motu::cli {
namespace {

namespace fs = std::filesystem;

/// For edits that have nowhere else to go.
fs::path spare_edits_folder() {
  const char *state = std::getenv("XDG_STATE_HOME"), *home = std::getenv("HOME");
  const fs::path folder = state && *state ? state
                          : home && *home ? fs::path(home) / ".local/state"
                                          : fs::temp_directory_path();
  std::error_code reported_on_saving;
  fs::create_directories(folder / "motu", reported_on_saving);
  return folder / "motu";
}

/// STEM.edits.json, STEM.edits-2.json and so on, up to the first that does not exist.
std::vector<fs::path> edit_file_series(const fs::path& folder, const std::string& stem) {
  std::vector<fs::path> files{folder / (stem + ".edits.json")};
  for (std::error_code ignored; fs::exists(fs::symlink_status(files.back(), ignored));)
    files.push_back(folder / fmt::format("{}.edits-{}.json", stem, files.size() + 1));
  return files;
}

/// Without --edits the scene is shown as `motu render` would show it, and earlier edits are only pointed out.
EditFile choose_edit_file(const ViewCommand& command, const SceneSource& source, std::string& note) {
  if (command.edits) {
    if (std::error_code ignored; !fs::exists(*command.edits, ignored)) {
      check_can_write_file(*command.edits);
      note = fmt::format("There is no {} yet. The first edit creates it.", command.edits->string());
    }
    return EditFile(fs::absolute(*command.edits));
  }
  const fs::path folder = access(".", W_OK) == 0 ? fs::current_path() : spare_edits_folder();
  const std::vector<fs::path> files = edit_file_series(folder, source.stem());
  if (files.size() > 1)
    note = fmt::format("Earlier edits are in {}. To go on with them, give that file to --edits.",
                       files.end()[-2].string());
  return EditFile(files.back());
}

/// With the camera that the command names, and with those in files among the scene's own.
void choose_cameras(const ViewCommand& command, const SceneSource& source, const EditList& edits, LoadedScene& loaded) {
  const SceneSettings edited = edits.with_cameras(loaded.settings);
  loaded.settings.render.camera = edited.render.camera;
  const auto find = [&](const std::string& name) -> std::optional<Camera> {
    try {
      return find_camera(name, edited, source.folder());
    } catch (const Error& error) {
      loaded.findings.report(Finding::fallback, {}, error.what());
      return {};
    }
  };
  for (const std::string& name : camera_names({}, source.folder()))
    if (std::ranges::count(edited.cameras, name, &Camera::name) == 0)
      if (const std::optional<Camera> camera = find(name)) loaded.settings.cameras.push_back(*camera);
  if (const auto& name = command.overrides.camera)
    loaded.settings.render.camera = find(*name).value_or(edited.render.camera);
}

/// The options that bear on the picture, and that the page cannot change.
std::vector<std::string> fixed_arguments(const ViewCommand& command) {
  std::vector<std::string> words;
  const auto add = [&](const char* option, const auto& value) {
    words.insert(words.end(), {option, fmt::to_string(value)});
  };
  for (const std::string& pattern : command.loading.selection.only) add("--only", pattern);
  for (const std::string& pattern : command.loading.selection.exclude) add("--exclude", pattern);
  for (const auto& [level, pattern] : command.loading.refinement.rules)
    add("--subdivide", fmt::format("{}{}{}", level, pattern.empty() ? "" : ":", pattern));
  if (command.loading.dialect) add("--dialect", name_of(*command.loading.dialect));
  if (command.loading.frame) add("--frames", *command.loading.frame);
  const Overrides& overrides = command.overrides;
  if (!overrides.shutter.empty()) add("--shutter", fmt::format("{}", fmt::join(overrides.shutter, ",")));
  if (overrides.seed) add("--seed", *overrides.seed);
  if (overrides.clamp) add("--clamp", *overrides.clamp);
  if (overrides.light_selection == LightSelection::power) add("--light-selection", "power");
  if (overrides.transparent) words.emplace_back("--transparent");
  if (command.ocio && !command.ocio->working_space.empty()) add("--ocio-space", command.ocio->working_space);
  return words;
}

ViewerOptions viewer_options(const ViewCommand& command, const EditFile& file) {
  Overrides rest = command.overrides;
  const auto take = [](auto& value) { return std::exchange(value, {}); };
  ViewerOptions options{
      .scene = command.scene,
      .loading = command.loading,
      .camera_changes = {take(rest.look_at), take(rest.fov), take(rest.lens_radius), take(rest.focus_distance)},
      .size = take(rest.size),
      .crop = take(rest.crop),
      .samples_per_pixel = rest.samples_per_pixel,
      .exposure_stops = command.exposure_stops,
      .ocio = command.ocio,
      .camera_argument = take(rest.camera),
      .render_arguments = fixed_arguments(command),
      .address = command.address,
      .port = command.port,
      .first_hit_cache = command.first_hit_cache,
      .say = [](const std::string& line) { say(line); }};
  options.adjust = [&command, rest](RenderSettings& settings) {
    settings = apply_overrides(rest, {.render = settings}, {});
    settings.texture_memory = command.loading.refinement.texture_memory.value_or(settings.texture_memory);
  };
  options.load = [&command, file](const SceneSource& source, const LoadOptions& loading) {
    LoadedScene loaded = load_with_progress(source, loading);
    check_spares_inputs(file.path(), loaded.settings.inputs);
    choose_cameras(command, source, file.edits(), loaded);
    report_findings(loaded.findings, Strictness::keep_going);
    return loaded;
  };
  return options;
}

void open_browser(const Viewer& viewer, std::optional<BrowserLink>& link) {
  if (!BrowserLink::can_open())
    return say(
        fmt::format("there is no desktop here; from another machine, forward port {} with ssh -L and open that URL",
                    viewer.port()));
  try {
    link.emplace(viewer.url());
  } catch (const std::system_error& error) {
    say(fmt::format("note: {}; open that URL yourself", error.what()));
  }
}

}  // namespace

int run(const ViewCommand& command) {
  const SceneSource source(command.scene);
  if (source.kind() != SceneSource::Kind::demo && !fs::exists(source.file()))
    throw Error(Location{command.scene},
                "there is no such file; expected a pbrt or USD file, an island's folder, or demo:S");
  check_overrides(command.overrides);
  std::string note;
  EditFile file = choose_edit_file(command, source, note);
  ViewerOptions options = viewer_options(command, file);
  options.edits_note = note;
  if (command.cluster) options.farm = command.cluster->farm();

  defer_interrupts();
  Viewer viewer(std::move(options), std::move(file));
  print_result(viewer.url() + '\n');
  if (!note.empty()) say(note);
  std::optional<BrowserLink> link;
  if (command.opens_browser) open_browser(viewer, link);
  while (!pending_interrupt()) {
    viewer.check();
    if (command.cluster) command.cluster->check();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }

  link.reset();
  if (const std::optional<EditList> unsaved = viewer.stop()) {
    EditFile spare(edit_file_series(spare_edits_folder(), source.stem()).back());
    spare.save(*unsaved);
    say("saved the edits in " + spare.path().string() + " instead");
  }
  const int code = exit_interrupted(pending_interrupt());
  if (!viewer.is_loading()) return code;
  // A load may take minutes, and has nothing to save.
  if (command.cluster) command.cluster->finish(code);
  _exit(code);
}

}  // namespace motu::cli
