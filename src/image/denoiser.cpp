#include "motu/denoiser.h"

#include <OpenImageDenoise/oidn.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace motu {
namespace {

constexpr const char* denoiser_name = "Open Image Denoise " OIDN_VERSION_STRING;
constexpr float middle_grey = 0.18f;

/// The library, with its 50 MB of weights, is opened when first needed and then stays.
void* find_function(const char* name) {
  void* library = dlopen(fmt::format("libOpenImageDenoise.so.{}", OIDN_VERSION_MAJOR).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = library ? dlsym(library, name) : nullptr;
  if (!function) throw std::runtime_error(fmt::format("cannot load Open Image Denoise: {}", dlerror()));
  return function;
}

#define MOTU_OIDN(function) reinterpret_cast<decltype(&oidn##function)>(find_function("oidn" #function))

/// Some channels of interleaved pixels.
struct Plane {
  const char* role;
  float* first;
  int stride = 3;  ///< Floats from one pixel to the next.
  OIDNFormat format = OIDN_FORMAT_FLOAT3;
};

/// One run of the network.
struct Step {
  std::vector<Plane> planes;       ///< The first is denoised in place, and the others guide that.
  std::optional<float> hdr_scale;  ///< With none, values are within 1.
};

/// The network's alpha is a little off where the true one is exactly 0 or 1, which a compositor would notice.
void tidy(const float* raw, float* denoised) {
  const bool was_solid = raw[3] == 0 || raw[3] == 1;
  if (was_solid && std::abs(denoised[3] - raw[3]) < 0.02f) denoised[3] = raw[3];
  if (denoised[3] == 0) std::copy_n(raw, 3, denoised);
}

}  // namespace

class Denoiser::Device {
 public:
  explicit Device(int threads) {
    check();
    MOTU_OIDN(SetDeviceInt)(device_.get(), "numThreads", threads);
    MOTU_OIDN(SetDeviceBool)(device_.get(), "setAffinity", false);
    MOTU_OIDN(CommitDevice)(device_.get());
    check();
  }

  /// False if `progress` cancelled it.
  bool run(const Step& step, const PixelBox& box, const RenderProgress& progress) {
    const Filter filter = new_filter();
    set_planes(filter.get(), step.planes, box);
    MOTU_OIDN(SetFilterBool)(filter.get(), "cleanAux", step.planes.size() > 1);
    MOTU_OIDN(SetFilterBool)(filter.get(), "hdr", step.hdr_scale.has_value());
    MOTU_OIDN(SetFilterFloat)(filter.get(), "inputScale", step.hdr_scale.value_or(1));
    return execute(filter.get(), progress);
  }

  /// With no `hdr_scale`, the values are directions.
  bool run_on_lightmap(const Step& step, const PixelBox& box, const RenderProgress& progress) {
    const Filter filter = new_filter("RTLightmap");
    set_planes(filter.get(), step.planes, box);
    MOTU_OIDN(SetFilterBool)(filter.get(), "directional", !step.hdr_scale);
    MOTU_OIDN(SetFilterFloat)(filter.get(), "inputScale", step.hdr_scale.value_or(1));
    return execute(filter.get(), progress);
  }

  /// The library builds the network again only when the size changes.
  bool run_kept(const std::vector<Plane>& planes, const PixelBox& box, float scale, const RenderProgress& progress) {
    if (!kept_) {
      kept_ = new_filter();
      MOTU_OIDN(SetFilterBool)(kept_.get(), "hdr", true);
      MOTU_OIDN(SetFilterInt)(kept_.get(), "quality", OIDN_QUALITY_BALANCED);
    }
    set_planes(kept_.get(), planes, box);
    MOTU_OIDN(SetFilterFloat)(kept_.get(), "inputScale", scale);
    return execute(kept_.get(), progress);
  }

 private:
  using Filter = std::unique_ptr<OIDNFilterImpl, void (*)(OIDNFilter)>;

  Filter new_filter(const char* type = "RT") {
    return {MOTU_OIDN(NewFilter)(device_.get(), type), MOTU_OIDN(ReleaseFilter)};
  }

  static void set_planes(OIDNFilter filter, const std::vector<Plane>& planes, const PixelBox& box) {
    const auto set_image = [&](const char* role, const Plane& plane) {
      MOTU_OIDN(SetSharedFilterImage)
      (filter, role, plane.first, plane.format, box.width(), box.height(), 0, plane.stride * sizeof(float), 0);
    };
    for (const Plane& plane : planes) set_image(plane.role, plane);
    set_image("output", planes[0]);
  }

  bool execute(OIDNFilter filter, RenderProgress progress) {
    const auto report = [](void* to, double share) { return (*static_cast<RenderProgress*>(to))(share); };
    MOTU_OIDN(SetFilterProgressMonitorFunction)(filter, progress ? +report : nullptr, &progress);
    MOTU_OIDN(CommitFilter)(filter);
    MOTU_OIDN(ExecuteFilter)(filter);
    return check();
  }

  /// Throws the library's first error, unless it is that of being cancelled.
  bool check() {
    const char* message = nullptr;
    const OIDNError error = MOTU_OIDN(GetDeviceError)(device_.get(), &message);
    if (error == OIDN_ERROR_NONE || error == OIDN_ERROR_CANCELLED) return error == OIDN_ERROR_NONE;
    throw std::runtime_error(fmt::format("the denoiser failed: {}", message ? message : "it gives no reason"));
  }

  std::unique_ptr<OIDNDeviceImpl, void (*)(OIDNDevice)> device_{MOTU_OIDN(NewDevice)(OIDN_DEVICE_TYPE_CPU),
                                                                MOTU_OIDN(ReleaseDevice)};
  Filter kept_{nullptr, nullptr};
};

Denoiser::Denoiser(std::optional<int> threads)
    : device_(std::make_unique<Device>(threads.value_or(
          static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism))))) {}
Denoiser::~Denoiser() = default;

bool Denoiser::denoise(DenoiserInput input, Picture& picture, const RenderProgress& progress) {
  if (input.denoise_on_farm) {
    const std::optional<Picture> denoised = input.denoise_on_farm(progress);
    if (!denoised) return false;
    picture.noisy = std::exchange(picture.rgba, cropped(*denoised, picture.window).rgba);
    picture.metadata["motu/denoiser"] = denoiser_name;
    return true;
  }
  Picture& work = input.surroundings;
  const Plane albedo{"albedo", work.layers.at(Aov::albedo).values.data()};
  const Plane normal{"normal", work.layers.at(Aov::normal).values.data()};
  // Edges, blur and glass leave noise in the guides too, so they are denoised first.
  std::vector<Step> steps{{{albedo}},
                          {{normal}},
                          {{{"color", work.rgba.data(), 4}, albedo, normal}, middle_grey / input.typical_luminance}};
  bool opaque = true;
  for (std::size_t i = 3; i < work.rgba.size(); i += 4) opaque &= work.rgba[i] == 1;
  // Alpha's noise is that of an albedo. The network for colours leaves up to three times the error in it.
  if (!opaque) steps.push_back({{{"albedo", &work.rgba[3], 4, OIDN_FORMAT_FLOAT}}});

  for (std::size_t done = 0; done < steps.size(); ++done) {
    const auto report = [&](double share) {
      return !progress || progress((static_cast<double>(done) + share) / static_cast<double>(steps.size()));
    };
    if (!device_->run(steps[done], work.window, report)) return false;
  }

  work.layers.clear();
  picture.noisy = std::exchange(picture.rgba, cropped(work, picture.window).rgba);
  for (std::size_t i = 0; i < picture.rgba.size(); i += 4) tidy(&picture.noisy[i], &picture.rgba[i]);
  picture.metadata["motu/denoiser"] = denoiser_name;
  return true;
}

bool Denoiser::denoise_lightmap(Picture& map, Lightmap kind, float typical_luminance, const RenderProgress& progress) {
  map.metadata["motu/denoiser"] = denoiser_name;
  Step step{{{"color", map.rgba.data(), 4}}};
  if (kind == Lightmap::light) step.hdr_scale = middle_grey / typical_luminance;
  return device_->run_on_lightmap(step, map.window, progress);
}

bool Denoiser::denoise_frame(Picture& frame, const RenderProgress& progress, std::optional<float> typical_luminance) {
  frame.metadata["motu/denoiser"] = denoiser_name;
  return device_->run_kept({{"color", frame.rgba.data(), 4},
                            {"albedo", frame.layers.at(Aov::albedo).values.data()},
                            {"normal", frame.layers.at(Aov::normal).values.data()}},
                           frame.window, middle_grey / typical_luminance.value_or(NAN), progress);  // NaN: automatic.
}

}  // namespace motu
