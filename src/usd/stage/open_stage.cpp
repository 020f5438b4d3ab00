#include "usd/stage/open_stage.h"

#include <fmt/ranges.h>
#include <pxr/base/tf/errorMark.h>
#include <pxr/base/work/dispatcher.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolverContextBinder.h>
#include <pxr/usd/pcp/errors.h>
#include <pxr/usd/sdf/layer.h>
#include <sys/stat.h>
#include <tbb/concurrent_vector.h>

#include "usd/looks/assets.h"

namespace motu::usd {
namespace {

namespace fs = std::filesystem;

/// A layer in a package is watched through the package.
std::string outer_file(const std::string& path) {
  return ArIsPackageRelativePath(path) ? ArSplitPackageRelativePathOuter(path).first : path;
}

/// Where the default resolver looks first.
fs::path beside(const SdfLayerHandle& anchor, const std::string& asset) {
  const std::string layer = anchor ? anchor->GetRealPath() : "";
  return (fs::path(outer_file(layer)).parent_path() / outer_file(asset)).lexically_normal();
}

/// Null if it cannot be read, which composing it will report.
SdfLayerRefPtr open_quietly(const std::string& layer, const ArResolverContext& context) {
  const ArResolverContextBinder binder(context);
  const TfErrorMark errors;
  SdfLayerRefPtr opened = SdfLayer::FindOrOpen(layer);
  errors.Clear();
  return opened;
}

}  // namespace

OpenStage::OpenStage(const fs::path& file, Diagnostics& diagnostics, InputLog& log, const UsdStagePopulationMask& mask)
    : file_(fs::absolute(file).lexically_normal()), diagnostics_(diagnostics), log_(log) {
  log.will_use(file_, InputLog::Use::contents);
  watched_.insert(file_);
  if (std::error_code ignored; !fs::is_regular_file(file_, ignored))
    throw Error(Location{file}, "there is no such file; expected a USD layer");

  const bool is_whole = mask == UsdStagePopulationMask::All();
  // Only composing shows which layers there are. One that was written meanwhile is read again, now that it is watched.
  do {
    stage_.Reset();
    messages_.take();
    clock_gettime(CLOCK_REALTIME_COARSE, &opened_);  // The clock of files' times.
    stage_ = UsdStage::OpenMasked(file_, mask, is_whole ? UsdStage::LoadNone : UsdStage::LoadAll);
    if (!stage_) {
      std::vector<std::string> reasons;
      for (const Diagnostics said = messages_.take(); const Diagnostics::Entry& entry : said.entries())
        reasons.push_back(entry.message);
      throw Error(Location{file}, "this is not a USD layer that can be read. {}", fmt::join(reasons, " "));
    }
    if (is_whole) heavy_ = load_light_payloads(*stage_);
  } while (!watch_layers());
  if (is_whole && stage_->GetPseudoRoot().GetAllChildren().empty())
    diagnostics.report(Finding::fallback, {file}, "the stage has no prims");
  report_composition();
}

SdfPath OpenStage::prototype_of(const UsdPrim& instance) const {
  const auto heavy = heavy_.find(instance.GetPath());
  return heavy == heavy_.end() ? instance.GetPrototype().GetPath() : heavy->second;
}

void OpenStage::load(const UsdPrim& instance) {
  const std::set<std::string> awaited = awaited_layers(instance.GetPrototype());
  tbb::concurrent_vector<SdfLayerRefPtr> layers;
  {
    WorkDispatcher opening;  // It waits for its tasks when it ends.
    for (const std::string& layer : awaited)
      opening.Run([&, context = stage_->GetPathResolverContext()] { layers.push_back(open_quietly(layer, context)); });
    unload_released();
  }
  stage_->Load(instance.GetPath());
  if (!watch_layers()) unwatched_ = "a payload changed while the stage was loading";
  report_composition();
}

void OpenStage::unload_released() {
  if (released_.IsEmpty()) return;
  if (!watch_layers()) unwatched_ = "a value clip changed while the stage was loading";
  stage_->Load(std::exchange(released_, {}), UsdLoadWithoutDescendants);
}

bool OpenStage::watch_layers() {
  bool are_unchanged = true;
  for (const SdfLayerHandle& layer : stage_->GetUsedLayers()) {
    const std::string file = outer_file(layer->GetRealPath());
    if (layer->IsAnonymous() || !watched_.insert(file).second) continue;
    log_.will_use(file, InputLog::Use::contents);
    struct stat status{};
    if (stat(file.c_str(), &status) != 0)
      unwatched_ = fmt::format("the layer {} is not a file", layer->GetIdentifier());
    are_unchanged &=
        std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) < std::tie(opened_.tv_sec, opened_.tv_nsec);
  }
  return are_unchanged;
}

void OpenStage::watch_asset(const SdfLayerHandle& anchor, const std::string& asset) {
  if (asset.empty()) return;
  log_.will_use(beside(anchor, asset), InputLog::Use::presence);
  watch_search_path(outer_file(asset), file_, log_);
}

void OpenStage::report_composition() {
  std::set<std::tuple<Finding, std::string, std::string>> findings;  // Threads find them in any order.
  for (const PcpErrorBasePtr& error : stage_->GetCompositionErrors()) {
    SdfLayerHandle anchor;
    std::string asset;
    if (const auto* reference = dynamic_cast<const PcpErrorInvalidAssetPathBase*>(error.get()))
      std::tie(anchor, asset) = std::tie(reference->sourceLayer, reference->assetPath);
    if (const auto* sublayer = dynamic_cast<const PcpErrorInvalidSublayerPath*>(error.get()))
      std::tie(anchor, asset) = std::tie(sublayer->layer, sublayer->sublayerPath);
    watch_asset(anchor, asset);
    // A layer that lacks the prim that was wanted is not among those used, but may gain it.
    if (const auto* target = dynamic_cast<const PcpErrorUnresolvedPrimPath*>(error.get());
        target && target->targetLayer)
      if (!target->targetLayer->IsAnonymous())
        log_.will_use(outer_file(target->targetLayer->GetRealPath()), InputLog::Use::contents);

    const SdfPath& prim = error->rootSite.path;
    const std::string place = prim.IsPrimPath() ? prim.GetAsString() : anchor ? anchor->GetRealPath() : "";
    std::error_code ignored;
    if (!asset.empty() && !fs::exists(beside(anchor, asset), ignored)) {
      findings.emplace(Finding::missing_file, place, beside(anchor, asset));
    } else {
      findings.emplace(Finding::damaged_file, place, on_one_line(error->ToString()));
    }
  }
  for (const auto& [kind, place, message] : findings)
    if (reported_.emplace(kind, place, message).second) diagnostics_.report(kind, {place}, message);

  // A layer that was found by searching keeps its relative name, and a new file could come before it. Listing what
  // layers refer to is slow, so it is done only then.
  const SdfLayerHandleVector layers = stage_->GetUsedLayers();
  const auto was_sought = [](const SdfLayerHandle& layer) {
    return !layer->IsAnonymous() && !layer->GetIdentifier().starts_with('/');
  };
  if (std::ranges::none_of(layers, was_sought)) return;
  for (const SdfLayerHandle& layer : layers)
    for (const std::string& asset : layer->GetCompositionAssetDependencies()) watch_asset(layer, asset);
}

std::string OpenStage::settle() {
  if (!watch_layers()) unwatched_ = "a value clip changed while the stage was loading";
  if (messages_.lacks_a_clip()) unwatched_ = "a value clip is missing";
  for (const Diagnostics said = messages_.take(); const Diagnostics::Entry& entry : said.entries())
    diagnostics_.report(entry.kind, {}, entry.message);
  return unwatched_;
}

}  // namespace motu::usd
