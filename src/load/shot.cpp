#include "motu/shot.h"

#include <algorithm>

#include "load/disk_file.h"
#include "load/frame_loader.h"

namespace motu {
namespace {

SceneSettings at_frame(SceneSettings settings, std::optional<double> frame) {
  if (!frame) return settings;
  settings.render.frame_number = frame;
  for (Product& product : settings.products) product.render.frame_number = frame;
  return settings;
}

}  // namespace

struct Shot::State {
  SceneSource source;
  std::optional<StillScene> still;
  std::optional<FrameLoader> frames;  ///< If it is animated.
  /// Frames read these again, and would not fit a still scene that was made from other versions.
  std::vector<std::pair<std::filesystem::path, FileIdentity>> layers;

  bool is_fresh() const {
    const auto is_unchanged = [](const auto& layer) { return FileIdentity::of(layer.first) == layer.second; };
    return still && still->scene && std::ranges::all_of(layers, is_unchanged);
  }

  /// Returns whether `accept` was asked.
  bool start(const LoadOptions& options) {
    frames.reset();
    still.reset();
    layers.clear();
    LoadOptions first = options;
    if (options.check) first.check = [&](const SceneSettings& own) { options.check(at_frame(own, options.frame)); };
    if (options.accept) {
      first.accept = [&](const SceneSettings& own, const Diagnostics& findings) {
        return options.accept(at_frame(own, options.frame), findings);
      };
    }
    still = load_still(source, first);
    if (!still->animation) return true;
    frames.emplace(*still, source);
    for (const std::filesystem::path& input : still->settings.inputs)
      if (input.extension().string().starts_with(".usd")) layers.emplace_back(input, FileIdentity::of(input));
    return false;
  }
};

Shot::Shot(SceneSource source) : state_(std::make_unique<State>(std::move(source))) {}
Shot::~Shot() = default;

LoadedScene Shot::load(const LoadOptions& options) {
  if (options.frame && !std::isfinite(*options.frame))
    throw Error("the frame is {}; expected a number", *options.frame);
  const bool is_judged = !state_->is_fresh() && state_->start(options);
  StillScene& still = state_->still.value();
  LoadedScene loaded{still.scene, at_frame(still.settings, options.frame), still.findings, still.cache, still.identity};
  if (state_->frames) state_->frames->add_frame(options, loaded);
  loaded.writing = std::move(still.writing);
  if (!is_judged && options.accept && !options.accept(loaded.settings, loaded.findings)) loaded.scene.reset();
  return loaded;
}

LoadedScene load_scene(const SceneSource& source, const LoadOptions& options) { return Shot(source).load(options); }

}  // namespace motu
