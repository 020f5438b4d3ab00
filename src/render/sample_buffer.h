// Where a picture's paths are traced and its sums are kept: in this process, or on a farm.
#pragma once
#include "motu/film_sums.h"
#include "motu/render.h"
#include "motu/view_transform.h"
#include "render/control.h"

namespace motu {

class SampleBuffer {
 public:
  SampleBuffer() = default;
  SampleBuffer(const SampleBuffer&) = delete;
  SampleBuffer& operator=(const SampleBuffer&) = delete;
  virtual ~SampleBuffer() = default;

  /// Returns once every pixel has `samples`, or with false if it is cancelled. Whatever has nothing left to do for
  /// those may go on up to `ahead`, also after the call.
  virtual bool sample(int samples, int ahead, const Control& control) = 0;
  /// That any pixel has, or is getting.
  virtual int most_samples() const = 0;

  // These two have all the samples so far. After a `sample` that was cancelled, a farm gives what it can at once.
  virtual FilmSums sums() = 0;
  /// Gives `picture` its colours, and those of `layers` that are sampled.
  virtual void develop(const std::set<Aov>& layers, Picture& picture) = 0;

  /// As `Crew::take_work`. It also sets the dropped samples.
  virtual void take_work(RenderStats& stats) = 0;
};

/// What the machines of a farm do to their parts of a picture before they hand them in.
struct Finishing {
  enum class Denoising : std::uint8_t { none, fast /* `Denoiser::denoise_frame` */, best /* `Denoiser::denoise` */ };

  std::set<Aov> layers;
  Denoising denoising = Denoising::none;
  std::optional<float> typical_luminance;  ///< With none, that of the last picture.
  std::optional<ScreenLook> look;          ///< Asks for a JPEG in place of the pixels.
  bool will_be_enlarged = false;           ///< As for `encode_jpeg`.
};

struct Finished {
  Picture picture;
  std::string jpeg;
};

/// Other threads may call `finish` while one uses the rest. Its calls throw what has failed on any machine.
class FarmBuffer : public SampleBuffer {
 public:
  /// None if it is cancelled, or the farm has begun another picture.
  virtual std::optional<Finished> finish(const Finishing& finishing, const Control& control) = 0;
  /// What a sample of every pixel would take if all threads shared it evenly, and never waited.
  virtual double sample_seconds() const = 0;
  /// As `TextureStore::failures`, of all machines.
  virtual std::vector<std::string> damaged_textures() const = 0;
};

class Farm {
 public:
  Farm() = default;
  Farm(const Farm&) = delete;
  Farm& operator=(const Farm&) = delete;
  virtual ~Farm() = default;

  /// A farm works on one picture at a time, so this ends the one before. `start` is as in `RenderOptions`.
  virtual std::shared_ptr<FarmBuffer> begin(const Scene& scene, const RenderSettings& settings,
                                            const FilmSums* start) = 0;
};

}  // namespace motu
