#pragma once
#include <pxr/imaging/hd/renderDelegate.h>

#include <memory>

namespace motu::hydra {

using namespace pxr;

struct Session;

/// motu as Hydra sees it; docs/hydra.md says how the parts fit together.
class RenderDelegate final : public HdRenderDelegate {
 public:
  explicit RenderDelegate(const HdRenderSettingsMap& settings);
  ~RenderDelegate() override;

  const TfTokenVector& GetSupportedRprimTypes() const override;
  const TfTokenVector& GetSupportedSprimTypes() const override;
  const TfTokenVector& GetSupportedBprimTypes() const override;
  HdRprim* CreateRprim(const TfToken& type, const SdfPath& path) override;
  HdSprim* CreateSprim(const TfToken& type, const SdfPath& path) override;
  HdBprim* CreateBprim(const TfToken& type, const SdfPath& path) override;
  HdSprim* CreateFallbackSprim(const TfToken& type) override { return CreateSprim(type, {}); }
  HdBprim* CreateFallbackBprim(const TfToken& type) override { return CreateBprim(type, {}); }
  HdInstancer* CreateInstancer(HdSceneDelegate* delegate, const SdfPath& path) override;
  void DestroyRprim(HdRprim* prim) override;
  void DestroySprim(HdSprim* prim) override;
  void DestroyBprim(HdBprim* prim) override;
  void DestroyInstancer(HdInstancer* instancer) override;

  HdRenderPassSharedPtr CreateRenderPass(HdRenderIndex* index, const HdRprimCollection& collection) override;
  HdRenderParam* GetRenderParam() const override;
  HdResourceRegistrySharedPtr GetResourceRegistry() const override { return resources_; }
  void CommitResources(HdChangeTracker* /*tracker*/) override {}

  TfToken GetMaterialBindingPurpose() const override;
  TfTokenVector GetMaterialRenderContexts() const override;
  TfTokenVector GetRenderSettingsNamespaces() const override { return {TfToken("motu")}; }
  HdRenderSettingDescriptorList GetRenderSettingDescriptors() const override;
  HdAovDescriptor GetDefaultAovDescriptor(const TfToken& name) const override;
  VtDictionary GetRenderStats() const override;

  /// A pause keeps the samples so far. A stop ends the renderer's threads, frees its memory, and starts over.
  bool IsPauseSupported() const override { return true; }
  bool IsPaused() const override;
  bool Pause() override;
  bool Resume() override;
  bool IsStopSupported() const override { return true; }
  bool IsStopped() const override;
  bool Stop(bool blocking) override;
  bool Restart() override;

 private:
  std::shared_ptr<Session> session_;
  HdResourceRegistrySharedPtr resources_;
};

}  // namespace motu::hydra
