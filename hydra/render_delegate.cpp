#include "hydra/render_delegate.h"

#include <pxr/base/tf/pyLock.h>
#include <pxr/base/work/detachedTask.h>
#include <pxr/imaging/hd/camera.h>
#include <pxr/imaging/hd/extComputation.h>
#include <pxr/imaging/hd/resourceRegistry.h>

#include "hydra/prims.h"
#include "hydra/render_pass.h"
#include "hydra/scene/prim_reader.h"
#include "hydra/shader_names.h"

namespace motu::hydra {
namespace {

bool turn_to(Session& session, Session::Activity activity) {
  const std::lock_guard lock(session.mutex);
  session.activity = activity;
  for (RenderPass* pass : session.passes) pass->follow_activity();
  return true;
}

}  // namespace

RenderDelegate::RenderDelegate(const HdRenderSettingsMap& settings)
    : HdRenderDelegate(settings),
      session_(std::make_shared<Session>()),
      resources_(std::make_shared<HdResourceRegistry>()) {
  _PopulateDefaultSettings(setting_descriptors());
  session_->messages.guard(declare_shader_names);
}

RenderDelegate::~RenderDelegate() {
  turn_to(*session_, Session::Activity::stopped);
  // UsdImaging frees its caches in the background, which aborts a Python host that has begun to exit by then.
  TF_PY_ALLOW_THREADS_IN_SCOPE();
  Work_GetDetachedDispatcher().Wait();
}

// Volumes, and lights of other types, are taken so that they can be reported.
const TfTokenVector& RenderDelegate::GetSupportedRprimTypes() const {
  const auto& type = HdPrimTypeTokens;
  static const TfTokenVector types{type->mesh,   type->basisCurves, type->points, type->cube,
                                   type->sphere, type->cylinder,    type->cone,   type->capsule,
                                   type->plane,  type->cylinder_1,  type->volume, type->capsule_1};
  return types;
}

const TfTokenVector& RenderDelegate::GetSupportedSprimTypes() const {
  const auto& type = HdPrimTypeTokens;
  static const TfTokenVector types{type->camera,        type->material,     type->extComputation, type->sphereLight,
                                   type->diskLight,     type->rectLight,    type->domeLight,      type->light,
                                   type->cylinderLight, type->distantLight, type->pluginLight};
  return types;
}

const TfTokenVector& RenderDelegate::GetSupportedBprimTypes() const {
  static const TfTokenVector types{HdPrimTypeTokens->renderBuffer, HdPrimTypeTokens->renderSettings};
  return types;
}

HdRprim* RenderDelegate::CreateRprim(const TfToken& type, const SdfPath& path) { return new GprimProxy(type, path); }

HdSprim* RenderDelegate::CreateSprim(const TfToken& type, const SdfPath& path) {
  if (type == HdPrimTypeTokens->camera) return new HdCamera(path);
  if (type == HdPrimTypeTokens->material) return new MaterialProxy(path);
  if (type == HdPrimTypeTokens->extComputation) return new HdExtComputation(path);
  return new LightProxy(type, path);
}

HdBprim* RenderDelegate::CreateBprim(const TfToken& type, const SdfPath& path) {
  if (type == HdPrimTypeTokens->renderSettings) return new SettingsProxy(path);
  return new RenderBuffer(path);
}

HdInstancer* RenderDelegate::CreateInstancer(HdSceneDelegate* delegate, const SdfPath& path) {
  return new InstancerProxy(delegate, path);
}

void RenderDelegate::DestroyRprim(HdRprim* prim) { delete prim; }
void RenderDelegate::DestroySprim(HdSprim* prim) { delete prim; }
void RenderDelegate::DestroyBprim(HdBprim* prim) { delete prim; }
void RenderDelegate::DestroyInstancer(HdInstancer* instancer) { delete instancer; }

HdRenderPassSharedPtr RenderDelegate::CreateRenderPass(HdRenderIndex* index, const HdRprimCollection& collection) {
  return std::make_shared<RenderPass>(index, collection, session_);
}

HdRenderParam* RenderDelegate::GetRenderParam() const { return &session_->journal; }
TfToken RenderDelegate::GetMaterialBindingPurpose() const { return HdTokens->full; }
TfTokenVector RenderDelegate::GetMaterialRenderContexts() const { return wanted_material_contexts(); }
HdRenderSettingDescriptorList RenderDelegate::GetRenderSettingDescriptors() const { return setting_descriptors(); }

HdAovDescriptor RenderDelegate::GetDefaultAovDescriptor(const TfToken& name) const {
  const std::optional<Output> output = output_named(name);
  return output ? descriptor_of(*output) : HdAovDescriptor();
}

VtDictionary RenderDelegate::GetRenderStats() const {
  const std::vector<std::string> messages = session_->messages.all();
  const LiveScene::Counts counts = session_->scene.counts();
  const std::lock_guard lock(session_->mutex);
  const Session::Progress& progress = session_->progress;
  return {{"numCompletedSamples", VtValue(progress.samples)},
          {"percentDone", VtValue(100. * progress.samples / std::max(progress.wanted_samples, 1))},
          {"totalClockTime", VtValue(progress.render_seconds)},
          {"motu:updateSeconds", VtValue(progress.update_seconds)},
          {"motu:packings", VtValue(counts.packings)},
          {"motu:packedShapes", VtValue(counts.packed_shapes)},
          {"motu:packedInstances", VtValue(counts.packed_instances)},
          {"motu:messages", VtValue(VtStringArray(messages.begin(), messages.end()))}};
}

bool RenderDelegate::IsPaused() const { return session_->activity == Session::Activity::paused; }
bool RenderDelegate::Pause() { return IsStopped() || turn_to(*session_, Session::Activity::paused); }
bool RenderDelegate::Resume() { return IsStopped() || turn_to(*session_, Session::Activity::running); }
bool RenderDelegate::IsStopped() const { return session_->activity == Session::Activity::stopped; }
bool RenderDelegate::Stop(bool /*blocking*/) { return turn_to(*session_, Session::Activity::stopped); }
bool RenderDelegate::Restart() { return turn_to(*session_, Session::Activity::running); }

}  // namespace motu::hydra
