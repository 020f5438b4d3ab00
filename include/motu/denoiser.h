#pragma once
#include <memory>

#include "motu/render.h"

namespace motu {

/// Open Image Denoise on the CPU, within the `ThreadLimit`. Use from one thread at a time.
class Denoiser {
 public:
  /// Loads the library, which no program pays for until then. Throws `std::runtime_error` if that fails.
  /// It uses all threads unless it is given a number.
  explicit Denoiser(std::optional<int> threads = {});
  ~Denoiser();
  Denoiser(const Denoiser&) = delete;
  Denoiser& operator=(const Denoiser&) = delete;

  /// Moves `picture.rgba` to `picture.noisy`, and puts the denoised colours and alpha in its place. Both arguments
  /// come from one `RenderResult`. If `progress` cancels, it returns false and leaves the picture as it was.
  bool denoise(DenoiserInput input, Picture& picture, const RenderProgress& progress = {});

  /// For a stream of frames with albedo and normals: denoises the colours in place, in a third of the time or less and
  /// not as well. It takes the guides as they are, and keeps its network from one frame to the next.
  /// If `progress` cancels, which it can between two layers of the network, it returns false and the colours are
  /// spoilt. The parts of one frame must be given the same `typical_luminance`; with none, it is measured.
  bool denoise_frame(Picture& frame, const RenderProgress& progress = {}, std::optional<float> typical_luminance = {});

  enum class Lightmap : std::uint8_t { light, directions /* from -1 to 1 */ };
  /// Denoises the colours of a baked map in place, with the network that was trained on such maps. The parts of one map
  /// must be given the same `typical_luminance`. If `progress` cancels, it returns false and the colours are spoilt.
  bool denoise_lightmap(Picture& map, Lightmap kind, float typical_luminance, const RenderProgress& progress = {});

 private:
  class Device;
  std::unique_ptr<Device> device_;
};

}  // namespace motu
