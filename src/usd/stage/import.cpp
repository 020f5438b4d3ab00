#include "usd/stage/import.h"

#include <malloc.h>
#include <pxr/usd/ar/resolverContextBinder.h>

#include <mutex>

#include "usd/camera/render_setup.h"
#include "usd/stage/open_stage.h"
#include "usd/stage/walk.h"

namespace motu::usd {
namespace {

/// Passes on the paths that are used, and keeps them.
class InputList final : public InputLog {
 public:
  explicit InputList(InputLog& next) : next_(next) {}

  void will_use(const std::filesystem::path& path, Use use) override {
    next_.will_use(path, use);
    const std::lock_guard lock(mutex_);
    paths_.insert(path);
  }

  std::vector<std::filesystem::path> files() const {
    std::vector<std::filesystem::path> files;
    std::error_code ignored;
    std::ranges::copy_if(paths_, std::back_inserter(files),
                         [&](const auto& path) { return is_regular_file(path, ignored); });
    return files;
  }

 private:
  InputLog& next_;
  std::mutex mutex_;
  std::set<std::filesystem::path> paths_;
};

UsdImport read_stage(const std::filesystem::path& file, SceneSink& sink, Diagnostics& diagnostics, InputLog& log,
                     const UsdOptions& options) {
  OpenStage open(file, diagnostics, log);
  const UsdStageRefPtr& stage = open.stage();
  const ArResolverContextBinder binder(stage->GetPathResolverContext());
  const double frame = default_frame(*stage);
  const RenderSetup setup(stage, frame, diagnostics);
  const RenderSetup::Shutter shutter = setup.whole_shutter();
  StageView view{{frame, {shutter.open, shutter.close}, stage->GetTimeCodesPerSecond()},
                 setup.included_purposes(),
                 setup.material_binding_purposes()};
  view.binding_purposes.emplace_back();  // UsdShade always falls back on a binding for all purposes.

  const auto keys_of = [&](const UsdPrim& camera) { return Placing::of(camera).keys(view.moment, camera); };
  UsdImport imported{setup.scene_settings(shutter, keys_of, diagnostics)};
  if (options.check) options.check(imported.settings);

  StageLooks looks(sink, diagnostics, log, frame);
  StageLights lights(stage, frame, sink, diagnostics, log);
  PathPatterns patterns(options.selection, options.patterns);
  const auto level = [&] { return options.level ? *options.level : choose_level(*stage, view, diagnostics); };
  const bool emits = walk_stage(*stage, {view, sink, diagnostics, looks, lights, patterns, level});
  if (!emits) lights.add_default_lights(imported.settings.render.camera.world_from_camera);
  patterns.report_unmatched(diagnostics);
  imported.unwatched = open.settle();
  return imported;
}

}  // namespace

UsdImport import_stage(const std::filesystem::path& file, SceneSink& sink, Diagnostics& diagnostics, InputLog& log,
                       const UsdOptions& options) {
  InputList inputs(log);
  UsdImport imported = read_stage(file, sink, diagnostics, inputs, options);
  imported.settings.inputs = inputs.files();
  malloc_trim(0);  // The stage's many small blocks would stay resident while the trees are built.
  return imported;
}

}  // namespace motu::usd
