#include "hydra/scene_filters.h"

#include <pxr/imaging/hd/collectionsSchema.h>
#include <pxr/imaging/hd/filteringSceneIndex.h>
#include <pxr/imaging/hd/sceneIndexPrimView.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hdsi/extComputationPrimvarPruningSceneIndex.h>
#include <pxr/imaging/hdsi/lightLinkingSceneIndex.h>
#include <pxr/imaging/hdsi/nurbsApproximatingSceneIndex.h>
#include <pxr/imaging/hdsi/tetMeshConversionSceneIndex.h>
#include <pxr/imaging/hdsi/velocityMotionResolvingSceneIndex.h>

namespace motu::hydra {

using namespace pxr;

namespace {

/// OpenUSD 25.05's light linking reads freed memory when a link that it knows is changed. This removes such a light and
/// adds it again instead.
class RelinkAsNew final : public HdSingleInputFilteringSceneIndexBase {
 public:
  explicit RelinkAsNew(const HdSceneIndexBaseRefPtr& input) : HdSingleInputFilteringSceneIndexBase(input) {}

  HdSceneIndexPrim GetPrim(const SdfPath& path) const override { return _GetInputSceneIndex()->GetPrim(path); }
  SdfPathVector GetChildPrimPaths(const SdfPath& path) const override {
    return _GetInputSceneIndex()->GetChildPrimPaths(path);
  }

 private:
  void _PrimsAdded(const HdSceneIndexBase&, const HdSceneIndexObserver::AddedPrimEntries& entries) override {
    for (const auto& entry : entries)
      if (HdPrimTypeIsLight(entry.primType) && !lights_.insert(entry.primPath).second) add_again(entry.primPath);
    _SendPrimsAdded(entries);
  }

  void _PrimsRemoved(const HdSceneIndexBase&, const HdSceneIndexObserver::RemovedPrimEntries& entries) override {
    for (const auto& entry : entries) {
      auto light = lights_.lower_bound(entry.primPath);
      while (light != lights_.end() && light->HasPrefix(entry.primPath)) light = lights_.erase(light);
    }
    _SendPrimsRemoved(entries);
  }

  void _PrimsDirtied(const HdSceneIndexBase&, const HdSceneIndexObserver::DirtiedPrimEntries& entries) override {
    for (const auto& entry : entries)
      if (entry.dirtyLocators.Intersects(HdCollectionsSchema::GetDefaultLocator()) && lights_.contains(entry.primPath))
        add_again(entry.primPath);
    _SendPrimsDirtied(entries);
  }

  void add_again(const SdfPath& light) {
    // A scene delegate gives categories by itself, and no collections.
    if (!HdCollectionsSchema::GetFromParent(GetPrim(light).dataSource)) return;
    HdSceneIndexObserver::AddedPrimEntries subtree;
    for (const SdfPath& path : HdSceneIndexPrimView(_GetInputSceneIndex(), light))
      subtree.emplace_back(path, GetPrim(path).primType);
    _SendPrimsRemoved({{light}});
    _SendPrimsAdded(subtree);
  }

  SdfPathSet lights_;
};

}  // namespace

HdSceneIndexBaseRefPtr append_filters(HdSceneIndexBaseRefPtr scene) {
  scene = HdSiExtComputationPrimvarPruningSceneIndex::New(scene);
  scene = HdsiNurbsApproximatingSceneIndex::New(scene);
  scene = HdsiTetMeshConversionSceneIndex::New(scene);
  scene = HdsiVelocityMotionResolvingSceneIndex::New(scene);
  return HdsiLightLinkingSceneIndex::New(TfCreateRefPtr(new RelinkAsNew(scene)), nullptr);
}

}  // namespace motu::hydra
