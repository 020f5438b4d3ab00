#include "usd/stage/import.h"

#include <fmt/ranges.h>
#include <malloc.h>
#include <pxr/usd/ar/resolverContextBinder.h>

#include <mutex>

#include "usd/camera/render_setup.h"
#include "usd/shot/frame_walk.h"
#include "usd/shot/movers.h"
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

UsdStagePopulationMask mask_of(const UsdAnimation* animation) {
  if (!animation) return UsdStagePopulationMask::All();
  return UsdStagePopulationMask(SdfPathVector(animation->mask.begin(), animation->mask.end()));
}

void note_emptiness(const StageView& view, Diagnostics& diagnostics) {
  diagnostics.report(
      Finding::note, {},
      fmt::format("the stage has nothing to draw; expected a visible shape under \"def\" prims only, in a "
                  "selected variant, with one of the purposes {}",
                  fmt::join(TfToStringVector(view.purposes), ", ")));
}

UsdImport read_stage(const std::filesystem::path& file, SceneSink& sink, Diagnostics& diagnostics, InputLog& log,
                     const UsdOptions& options) {
  const UsdAnimation* animation = options.only_animation;
  OpenStage open(file, diagnostics, log, mask_of(animation));
  const UsdStageRefPtr& stage = open.stage();
  const ArResolverContextBinder binder(stage->GetPathResolverContext());
  const double frame = options.frame && !options.only_still ? *options.frame : default_frame(*stage);
  const RenderSetup setup(stage, frame, diagnostics);
  const RenderSetup::Shutter shutter = setup.whole_shutter();
  StageView view{{frame, {shutter.open, shutter.close}, stage->GetTimeCodesPerSecond()},
                 setup.included_purposes(),
                 setup.material_binding_purposes(),
                 options.only_still};
  // UsdShade always falls back on a binding for all purposes. One for previews is then still better than none.
  view.binding_purposes.insert(view.binding_purposes.end(), {TfToken(), UsdShadeTokens->preview});

  const auto keys_of = [&](const UsdPrim& camera) { return Placing::of(camera).keys(view.moment, camera); };
  UsdImport imported;
  if (!animation || animation->changes_settings)
    imported.settings = setup.scene_settings(shutter, keys_of, diagnostics);
  imported.settings.render.frame_number = frame;
  for (Product& product : imported.settings.products) product.render.frame_number = frame;
  if (options.check) options.check(imported.settings);

  StageLooks looks(sink, diagnostics, log, frame);
  StageLights lights(stage, frame, sink, diagnostics, log);
  PathPatterns patterns(options.selection, options.patterns);
  std::optional<int> level = animation ? animation->level : options.level;
  const auto choose = [&] { return level ? *level : level.emplace(choose_level(open, view, diagnostics)); };
  std::optional<Movers> movers;
  if (options.only_still) movers.emplace(*stage, sink, looks, log);
  const Walk walk{
      open, view, sink, diagnostics, looks, lights, patterns, choose, movers ? &*movers : nullptr, options.bake_uvs};
  const bool emits = animation ? walk_frame(*stage, *animation, walk) : walk_stage(*stage, walk);
  const bool is_dark = !emits && (animation ? animation->adds_default_lights : !lights.has_lights());
  if (!animation && emits && !lights.has_lights())
    diagnostics.report(Finding::note, {}, "the stage has no lights, so it is lit only by its materials that glow");
  // They shine from the camera.
  const bool frames_light_it = movers && movers->survey_rig();
  if (is_dark && !frames_light_it) lights.add_default_lights(imported.settings.render.camera.world_from_camera);
  if (animation) imported.changed_materials = materials_at(*stage, *animation, frame, sink, diagnostics, log);
  if (const std::shared_ptr<UsdAnimation> left = movers ? movers->finish() : nullptr) {
    left->level = level;
    left->adds_default_lights = is_dark && frames_light_it;
    imported.animation = left;
  }
  const bool has_movers = animation || (imported.animation && !imported.animation->scopes[0].movers.empty());
  if (looks.is_unused() && !has_movers && !patterns.selects()) note_emptiness(view, diagnostics);
  if (animation && !options.frame && frame == 0 && !stage->HasAuthoredMetadata(SdfFieldKeys->StartTimeCode))
    diagnostics.report(Finding::note, {},
                       "the stage is animated and has no startTimeCode, so this is frame 0; --frames chooses");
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
