#include "hydra/host.h"

#include <pxr/base/gf/frustum.h>
#include <pxr/base/plug/registry.h>
#include <pxr/imaging/hd/renderBuffer.h>
#include <pxr/imaging/hdx/pickTask.h>
#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usdImaging/usdImaging/delegate.h>
#include <pxr/usdImaging/usdImagingGL/engine.h>

#include <thread>

namespace motu::testing {

using namespace pxr;

double distance(const Pixels& a, const Pixels& b) {
  if (a.width != b.width || a.height != b.height) return INFINITY;
  double largest = 0;
  for (int y = 0; y < a.height; y += 4) {
    for (int x = 0; x < a.width; x += 4) {
      for (int channel = 0; channel < 3; ++channel) {
        double sum = 0;
        for (int i = 0; i < 16; ++i) sum += a.at(x + i % 4, y + i / 4, channel) - b.at(x + i % 4, y + i / 4, channel);
        if (!(std::abs(sum) / 16 <= largest)) largest = std::isnan(sum) ? INFINITY : std::abs(sum) / 16;
      }
    }
  }
  return largest;
}

namespace {

/// Hydra's picking tasks need a GPU, so this does their last step.
class Engine : public UsdImagingGLEngine {
 public:
  using UsdImagingGLEngine::UsdImagingGLEngine;

  SdfPath scene_path(int prim_id, int instance_id) const {
    HdxPickHit hit{};
    hit.objectId = _renderIndex->GetRprimPathFromPrimId(prim_id);
    hit.instanceIndex = instance_id;
    const SdfPath origin = HdxPrimOriginInfo::FromPickHit(_renderIndex.get(), hit).GetFullPath();
    return origin.IsEmpty() ? _GetSceneDelegate()->GetScenePrimPath(hit.objectId, instance_id) : origin;
  }
};

}  // namespace

struct Host::State {
  SdfLayerRefPtr changes = SdfLayer::CreateAnonymous(".usda");
  UsdStageRefPtr stage;
  std::optional<Engine> engine;
  UsdImagingGLRenderParams parameters;
  GfVec2i size;

  GfFrustum frustum() const {
    return UsdGeomCamera(stage->GetPrimAtPath(SdfPath("/Camera"))).GetCamera(parameters.frame).GetFrustum();
  }
};

Host::Host(const std::string& changes) : state_(std::make_unique<State>()) {
  PlugRegistry::GetInstance().RegisterPlugins(MOTU_PLUGIN_FOLDER "/plugInfo.json");
  change(changes);
  state_->stage = UsdStage::Open(SdfLayer::FindOrOpen(MOTU_STAGE), state_->changes);
  state_->parameters.frame = 0;
  state_->parameters.showRender = true;
  state_->parameters.clearColor = GfVec4f(0);
  UsdImagingGLEngine& engine =
      state_->engine.emplace(HdDriver(), TfToken("HdMotuRendererPlugin"), /*gpuEnabled=*/false);
  engine.SetEnablePresentation(false);
  engine.SetCameraPath(SdfPath("/Camera"));
  set_framing(64, 48);
  set("enableInteractive", false);
}

Host::~Host() = default;

void Host::change(const std::string& changes) {
  const std::string text = "#usda 1.0\n" + TfStringReplace(changes, " }", "\n}\n");
  if (!state_->changes->ImportFromString(text)) throw std::runtime_error("cannot read " + text);
}

void Host::save(const std::filesystem::path& file) const { state_->stage->Export(file.string(), false); }

void Host::set(const std::string& setting, const std::variant<bool, int, float, std::string>& value) {
  state_->engine->SetRendererSetting(TfToken(setting), std::visit([](const auto& v) { return VtValue(v); }, value));
}

void Host::set_frame(double frame) { state_->parameters.frame = frame; }
void Host::show_guides() { state_->parameters.showGuides = true; }

void Host::set_framing(int width, int height, const std::optional<PixelBox>& data_window) {
  const PixelBox box = data_window.value_or(PixelBox{0, 0, width, height});
  state_->size = {width, height};
  state_->engine->SetRenderBufferSize(state_->size);
  state_->engine->SetFraming({{GfVec2f(0), GfVec2f(state_->size)}, {{box.x0, box.y0}, box.width(), box.height()}});
}

void Host::look_from(const Vec3d& eye, bool has_headlight, bool has_dome) {
  const GfMatrix4d view = GfMatrix4d().SetLookAt({eye.x, eye.y, eye.z}, GfVec3d(0), GfVec3d::YAxis());
  state_->engine->SetCameraState(view, state_->frustum().ComputeProjectionMatrix());
  GlfSimpleLightVector lights;
  if (has_headlight) lights.emplace_back().SetTransform(view.GetInverse());
  if (has_dome) lights.emplace_back().SetIsDomeLight(true);
  state_->engine->SetLightingState(lights, {}, GfVec4f(0));
}

bool Host::draw() {
  state_->engine->Render(state_->stage->GetPseudoRoot(), state_->parameters);
  return state_->engine->IsConverged();
}

Pixels Host::render(const std::string& output) {
  const TfToken name(output);
  const bool comes_with_color = output == "depth" || output.ends_with("Id");
  state_->engine->SetRendererAov(comes_with_color ? HdAovTokens->color : name);
  while (!draw()) std::this_thread::sleep_for(std::chrono::milliseconds(1));

  HdRenderBuffer& buffer = *state_->engine->GetAovRenderBuffer(name);
  Pixels pixels{static_cast<int>(buffer.GetWidth()), static_cast<int>(buffer.GetHeight()),
                static_cast<int>(HdGetComponentCount(buffer.GetFormat()))};
  const void* const data = buffer.Map();
  const int row = pixels.width * pixels.channels;
  for (int y = pixels.height - 1; y >= 0; --y) {
    for (int i = y * row; i < (y + 1) * row; ++i) {
      pixels.values.push_back(buffer.GetFormat() == HdFormatInt32 ? static_cast<float>(static_cast<const int*>(data)[i])
                                                                  : static_cast<const float*>(data)[i]);
    }
  }
  buffer.Unmap();
  return pixels;
}

Vec3d Host::project(const Vec3d& point) const {
  const GfFrustum frustum = state_->frustum();
  const GfVec3d ndc =
      (frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix()).Transform(GfVec3d(point.x, point.y, point.z));
  return {(1 + ndc[0]) / 2 * state_->size[0], (1 - ndc[1]) / 2 * state_->size[1], (1 + ndc[2]) / 2};
}

Host::Hit Host::pick(const Vec3d& point) {
  const Vec3d pixel = project(point);
  const auto id = [&](const char* output) {
    return static_cast<int>(render(output).at(static_cast<int>(pixel.x), static_cast<int>(pixel.y)));
  };
  const int prim = id("primId"), instance = id("instanceId");
  return prim < 0 ? Hit{"", instance} : Hit{state_->engine->scene_path(prim, instance).GetString(), instance};
}

void Host::pause(bool pauses) { pauses ? state_->engine->PauseRenderer() : state_->engine->ResumeRenderer(); }
void Host::stop(bool stops) { stops ? state_->engine->StopRenderer() : state_->engine->RestartRenderer(); }

double Host::statistic(const std::string& name) const {
  const VtValue value = VtValue::Cast<double>(state_->engine->GetRenderStats()[name]);
  return value.Get<double>();
}

std::string Host::messages() const {
  std::string lines;
  VtDictionary statistics = state_->engine->GetRenderStats();
  for (const std::string& line : statistics["motu:messages"].Get<VtStringArray>()) lines += line + "\n";
  return lines;
}

}  // namespace motu::testing
