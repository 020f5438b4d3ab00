#pragma once
#include <atomic>
#include <stop_token>

#include "kernels/buffer.h"
#include "kernels/module.h"
#include "motu/film_sums.h"

namespace motu {

/// Whether the film needs a `SampleDetail` with each sample.
bool needs_details(const RenderSettings& settings);

/// What a bake's picture has in place of alpha.
namespace texel_is {
constexpr float uncovered = 0, enclosed = 0.5f, open = 1;
}

/// The sums of each pixel's samples. Threads may add to different pixels at once.
class Film {
 public:
  /// What a film takes from the settings.
  struct Format {
    float clamp = 0, scale = 0;
    bool has_negative_lobes = false, has_details = false;
    FilmColors colors;
    bool is_bake = false;  ///< It has a second set of sums, as if for negative lobes; see `FilmSums`.

    static Format of(const RenderSettings& settings);
    std::size_t bytes_per_pixel() const;
  };

  /// Touches no pixel, and so takes no time. Each must be cleared or written before it is used.
  void reset(const Format& format, const PixelBox& window);
  void reset(const RenderSettings& settings) { reset(Format::of(settings), settings.window()); }
  void clear(const PixelBox& pixels);

  const PixelBox& window() const { return window_; }
  int samples_at(int x, int y) const;
  /// A pixel's batches must come in the order of their samples.
  void add(const Batch& batch, std::span<const Sample> samples, std::span<const SampleDetail> details);
  /// Gives `picture` its colours, and those of `layers` that are sampled. Throws `Stopped` if it is told to.
  void develop(const std::set<Aov>& layers, Picture& picture, const std::stop_token& stop = {}) const;
  /// Samples that were not finite, and counted as black.
  std::uint64_t dropped_samples() const { return dropped_samples_; }

  /// Without the dropped samples.
  FilmSums read(const PixelBox& pixels) const;
  /// `sums` must have this film's format, and lie within it.
  void write(const FilmSums& sums);

 private:
  std::size_t index_of(int x, int y) const;
  void develop_texels(Picture& picture, const std::stop_token& stop) const;
  void add_light(FilmSums::Light& sums, const Sample& sample);

  PixelBox window_;
  Format format_;
  std::array<Buffer<FilmSums::Light>, 2> light_;  ///< These two are as in `FilmSums`.
  std::array<Buffer<FilmSums::Detail>, 2> details_;
  std::atomic<std::uint64_t> dropped_samples_ = 0;
};

}  // namespace motu
