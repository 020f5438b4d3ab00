// What Hydra finds by the names in plugInfo.json.
#include <pxr/imaging/hd/rendererPlugin.h>
#include <pxr/imaging/hd/rendererPluginRegistry.h>
#include <pxr/imaging/hd/sceneIndexPlugin.h>
#include <pxr/imaging/hd/sceneIndexPluginRegistry.h>

#include "hydra/render_delegate.h"
#include "hydra/scene_filters.h"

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

TF_REGISTRY_FUNCTION(HdSceneIndexPlugin) {
  const auto append = [](const std::string&, const HdSceneIndexBaseRefPtr& scene, const HdContainerDataSourceHandle&) {
    return motu::hydra::append_filters(scene);
  };
  HdSceneIndexPluginRegistry::GetInstance().RegisterSceneIndexForRenderer(
      "motu", append, nullptr, /*insertionPhase=*/1, HdSceneIndexPluginRegistry::InsertionOrderAtEnd);
}

PXR_NAMESPACE_CLOSE_SCOPE
