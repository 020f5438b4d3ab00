// What Hydra finds by the names in plugInfo.json.
#include <pxr/imaging/hd/rendererPlugin.h>
#include <pxr/imaging/hd/rendererPluginRegistry.h>
#include <pxr/imaging/hd/sceneIndexPlugin.h>
#include <pxr/imaging/hd/sceneIndexPluginRegistry.h>
#include <pxr/imaging/hdsi/extComputationPrimvarPruningSceneIndex.h>
#include <pxr/imaging/hdsi/lightLinkingSceneIndex.h>
#include <pxr/imaging/hdsi/nurbsApproximatingSceneIndex.h>
#include <pxr/imaging/hdsi/tetMeshConversionSceneIndex.h>
#include <pxr/imaging/hdsi/velocityMotionResolvingSceneIndex.h>

#include "hydra/render_delegate.h"

PXR_NAMESPACE_OPEN_SCOPE

class HdMotuRendererPlugin final : public HdRendererPlugin {
 public:
  HdRenderDelegate* CreateRenderDelegate() override { return CreateRenderDelegate({}); }
  HdRenderDelegate* CreateRenderDelegate(const HdRenderSettingsMap& settings) override {
    return new motu::hydra::RenderDelegate(settings);
  }
  void DeleteRenderDelegate(HdRenderDelegate* delegate) override { delete delegate; }
  bool IsSupported(bool /*gpu_enabled*/) const override { return true; }
};

TF_REGISTRY_FUNCTION(TfType) { HdRendererPluginRegistry::Define<HdMotuRendererPlugin>(); }

// Hydra's own filters turn skinning and velocities into samples of points, NURBS and tetrahedra into meshes and curves,
// and link collections into categories.
TF_REGISTRY_FUNCTION(HdSceneIndexPlugin) {
  const auto append = [](const std::string&, HdSceneIndexBaseRefPtr scene, const HdContainerDataSourceHandle&) {
    scene = HdSiExtComputationPrimvarPruningSceneIndex::New(scene);
    scene = HdsiNurbsApproximatingSceneIndex::New(scene);
    scene = HdsiTetMeshConversionSceneIndex::New(scene);
    scene = HdsiVelocityMotionResolvingSceneIndex::New(scene);
    return HdsiLightLinkingSceneIndex::New(scene, nullptr);
  };
  HdSceneIndexPluginRegistry::GetInstance().RegisterSceneIndexForRenderer(
      "motu", append, nullptr, /*insertionPhase=*/1, HdSceneIndexPluginRegistry::InsertionOrderAtEnd);
}

PXR_NAMESPACE_CLOSE_SCOPE
