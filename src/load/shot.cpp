#include "motu/shot.h"

#include <utility>

namespace motu {
namespace {

SceneSettings at_frame(SceneSettings settings, std::optional<double> frame) {
  if (!frame) return settings;
  settings.render.frame_number = frame;
  for (Product& product : settings.products) product.render.frame_number = frame;
  return settings;
}

}  // namespace

LoadedScene load_frame(const LoadedScene& still, const SceneSource&, const LoadOptions& options) {
  return {.scene = still.scene,
          .settings = at_frame(still.settings, options.frame),
          .findings = still.findings,
          .cache = still.cache,
          .identity = still.identity};
}

LoadedScene Shot::load(const LoadOptions& options) {
  bool is_judged = false;
  if (!still_ || !still_->scene) {
    LoadOptions first = options;
    if (options.check) first.check = [&](const SceneSettings& own) { options.check(at_frame(own, options.frame)); };
    if (options.accept) {
      first.accept = [&](const SceneSettings& own, const Diagnostics& findings) {
        is_judged = true;
        return options.accept(at_frame(own, options.frame), findings);
      };
    }
    still_ = load_still(source_, first);
  }
  LoadedScene loaded = load_frame(*still_, source_, options);
  loaded.writing = std::move(still_->writing);
  if (!is_judged && options.accept && !options.accept(loaded.settings, loaded.findings)) loaded.scene.reset();
  return loaded;
}

LoadedScene load_scene(const SceneSource& source, const LoadOptions& options) { return Shot(source).load(options); }

}  // namespace motu
