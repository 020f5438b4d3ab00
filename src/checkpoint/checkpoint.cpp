#include "motu/checkpoint.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <system_error>

#include "checkpoint/checkpoint_file.h"
#include "checkpoint/saver.h"
#include "motu/error.h"
#include "render/metadata.h"

namespace motu {
namespace {

namespace fs = std::filesystem;

/// Of albedo and normals that a checkpoint lacks. They converge far sooner than light does.
constexpr int most_guide_samples = 64;

bool has_sampled_layers(const RenderSettings& settings) {
  return std::ranges::any_of(traced_settings(settings).layers, is_sampled);
}

bool is_for_denoising(const RenderSettings& settings) { return settings.for_denoising && !settings.show; }

std::optional<Target> target_of(const Metadata& metadata) {
  for (const Target target : {Target::scalar, Target::portable, Target::avx2, Target::avx512}) {
    const auto name = metadata.find("motu/target");
    if (name != metadata.end() && name->second == Metadata::mapped_type(std::string(name_of(target)))) return target;
  }
  return {};
}

/// The layers that are not sampled, which cost one ray a pixel. None if that is cancelled.
std::map<Aov, Layer> unsampled_layers(const Scene& scene, RenderSettings traced, const RenderProgress& progress) {
  std::erase_if(traced.layers, is_sampled);
  if (traced.layers.empty()) return {};
  traced.show = {Aov::instance};  // So that no paths are traced.
  RenderResult probed = render(scene, traced, [&](double) { return !progress || progress(0); });
  return probed.cancelled ? std::map<Aov, Layer>{} : std::move(probed.picture.layers);
}

/// Gives `result` the sampled layers and the denoiser's input that `settings` ask for, from a short render.
void add_guides(const Scene& scene, RenderSettings settings, const RenderProgress& progress, Farm* farm,
                RenderResult& result) {
  settings.samples_per_pixel = std::min(result.stats.samples_per_pixel, most_guide_samples);
  settings.time_limit = std::numeric_limits<double>::infinity();
  std::erase_if(settings.layers, [](Aov aov) { return !is_sampled(aov); });
  RenderResult guides = render(scene, settings, progress, {.farm = farm});
  result.cancelled = guides.cancelled;
  result.stats.seconds += guides.stats.seconds;
  result.stats.rays += guides.stats.rays;
  result.picture.layers.merge(guides.picture.layers);
  if (!guides.denoiser_input) return;
  Picture& surroundings = guides.denoiser_input->surroundings;
  paste({.window = result.picture.window, .rgba = result.picture.rgba}, surroundings);
  result.denoiser_input = {std::move(surroundings), guides.denoiser_input->typical_luminance};
}

}  // namespace

struct Checkpoint::State {
  fs::path name, path;  ///< As it was given, and with links followed.
  CheckpointOptions options;
  std::optional<WritersLock> lock;
  std::optional<Error> unwritable;  ///< It matters only if there are samples to add.
  std::optional<ExrReader> file;
  std::optional<Saver> saver;  ///< Last, since its thread uses the others.

  void tell(const std::string& text) const {
    if (options.tell) options.tell(text);
  }

  CheckpointContents read(const Recipe& recipe, const RenderSettings& settings) {
    // All of it first, so that damage is not taken for other settings.
    CheckpointContents stored = read_checkpoint(*file);
    file.reset();
    std::vector<std::string> phrases = differences(stored.header.recipe, recipe);
    if (stored.header.despite_damage && !settings.despite_damage)
      phrases.emplace_back("it was rendered with --keep-going, so grey may stand in for damaged textures");
    if (!phrases.empty()) {
      throw Error(Location{name.string()},
                  "this checkpoint is of another render: {}. To start anew, remove it or name another",
                  fmt::join(phrases, "; "));
    }
    return stored;
  }

  /// Says what the render goes on from, and chooses the target that keeps its bits.
  void resume(const CheckpointContents& stored, RenderSettings& settings) const {
    const int least = stored.sums.least_samples(), most = stored.sums.most_samples();
    const std::string samples =
        fmt::format("{} {} a pixel", least == most ? fmt::to_string(least) : fmt::format("{} to {}", least, most),
                    most == 1 ? "sample" : "samples");
    const bool is_finished = least == most && least >= settings.samples_per_pixel;
    if (!is_finished && unwritable) throw Error(*unwritable);
    tell(is_finished ? fmt::format("{} is finished, with {}", name.string(), samples)
                     : fmt::format("resuming {} at {}", name.string(), samples));
    if (most > settings.samples_per_pixel)
      tell(fmt::format("note: samples cannot be taken out, so the picture has {}, not {}", most,
                       settings.samples_per_pixel));

    const std::optional<Target> target = target_of(stored.picture.metadata);
    if (!settings.target && target && cpu_supports(*target)) settings.target = target;
    if (const Target now = settings.target.value_or(best_target()); target && now != target && !is_finished)
      tell(fmt::format(
          "note: it was rendered with {} and goes on with {}; the two agree within rounding, not bit for bit",
          name_of(*target), name_of(now)));
    const auto version = [](const Metadata& metadata) {
      const auto found = metadata.find("motu/version");
      return found == metadata.end() ? Metadata::mapped_type() : found->second;
    };
    if (version(stored.picture.metadata) != version(options.metadata) && !is_finished)
      tell("note: another release of motu rendered it, whose samples may differ from this one's");
  }

  /// `layers` join each saved picture.
  void start_saving(CheckpointHeader header, const RenderSettings& settings, std::map<Aov, Layer> layers,
                    const FilmSums* start) {
    RenderSettings traced = traced_settings(settings);
    traced.show.reset();  // The file shows light.
    auto write = [this, header = std::move(header), traced, layers = std::move(layers)](FilmSums sums) {
      RenderResult so_far{
          .picture = develop(sums, traced),
          .stats = {.samples_per_pixel = sums.least_samples(), .target = traced.target.value_or(best_target())}};
      Picture& picture = so_far.picture;
      picture.layers.insert(layers.begin(), layers.end());
      picture.metadata = metadata_of(traced, so_far);
      picture.metadata.insert(options.metadata.begin(), options.metadata.end());
      write_checkpoint(path, {header, std::move(sums), std::move(picture)});
    };
    const auto warn = [this](const std::exception& error) {
      tell(fmt::format("warning: the checkpoint is not saved, and the render goes on: {}", error.what()));
    };
    saver.emplace(Saver::Options{std::move(write), warn, options.interval_seconds, start});
  }
};

Checkpoint::Checkpoint(const fs::path& path, CheckpointOptions options) : state_(std::make_unique<State>()) {
  State& state = *state_;
  std::error_code ignored;
  state.name = path;
  state.path = fs::is_symlink(path, ignored) ? fs::weakly_canonical(path.parent_path() / fs::read_symlink(path)) : path;
  state.options = std::move(options);
  try {
    check_can_write_file(state.path);
  } catch (const Error& error) {
    if (!fs::is_regular_file(path, ignored)) throw;
    state.unwritable = error;
  }
  if (!state.unwritable) state.lock.emplace(state.path);
  if (!fs::exists(path)) return;
  if (is_exr_file(path)) state.file.emplace(path);
  if (!state.file || !read_checkpoint_header(*state.file))
    throw Error(Location{path.string()},
                "this file is not a checkpoint; expected one that --checkpoint wrote, or a new name");
}

Checkpoint::~Checkpoint() = default;

RenderResult Checkpoint::render(const Scene& scene, const SceneIdentity& identity, const RenderSettings& settings,
                                const RenderProgress& progress, Farm* farm) {
  validate(settings);
  State& state = *state_;
  const Recipe recipe = recipe_of(identity, settings);
  std::optional<CheckpointContents> stored;
  if (state.file) stored = state.read(recipe, settings);
  const FilmSums* start = stored ? &stored->sums : nullptr;
  const bool lacks_details = start && start->details[0].empty() && has_sampled_layers(settings);
  if (settings.show && (lacks_details || !has_sampled_layers(settings))) {
    state.tell(fmt::format("note: {} is not used for showing {}", state.name.string(), name_of(settings.show->aov)));
    return motu::render(scene, settings, progress, {.farm = farm});
  }

  // The sums keep the window and the details that they began with. What else is wanted now is rendered afterwards.
  RenderSettings own = settings;
  const bool needs_guides =
      lacks_details || (start && is_for_denoising(settings) && start->window != traced_settings(settings).window());
  if (needs_guides) own.for_denoising = false;
  if (lacks_details) std::erase_if(own.layers, is_sampled);
  if (stored) {
    if (!is_for_denoising(own)) own.crop = start->window;
    state.resume(*stored, own);
    stored->picture = {};
  }

  const bool has_work = !start || start->least_samples() < std::max(own.samples_per_pixel, start->most_samples());
  state.start_saving({recipe, own.despite_damage}, own,
                     has_work ? unsampled_layers(scene, traced_settings(own), progress) : std::map<Aov, Layer>{},
                     start);
  RenderOptions options{.start = start,
                        .save = [&](FilmSums sums) { state.saver->save(std::move(sums)); },
                        .is_save_due = [&] { return state.saver->is_due(); },
                        .farm = farm};
  constexpr double usual_pass_seconds = 5;
  if (const auto interval = state.options.interval_seconds; interval && *interval < usual_pass_seconds)
    options.pass_seconds = interval;
  RenderResult result = motu::render(scene, own, progress, options);
  if (result.picture.window != settings.window()) result.picture = cropped(result.picture, settings.window());

  if (needs_guides && !result.cancelled) {
    state.tell(fmt::format(
        "note: the checkpoint lacks the layers or the margin that are wanted now; rendering them at {} a pixel",
        std::min(result.stats.samples_per_pixel, most_guide_samples)));
    RenderSettings wanted = settings;
    wanted.target = own.target;
    add_guides(scene, wanted, progress, farm, result);
  }
  return result;
}

bool Checkpoint::finish() { return state_->saver && state_->saver->finish(); }

}  // namespace motu
