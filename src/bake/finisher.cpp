#include "bake/finisher.h"

#include "bake/padding.h"
#include "render/film.h"

namespace motu {
namespace {

/// Of the means of runs of texels, in which the noise of a few samples has evened out.
float luminance_of(const RowStore& map) {
  constexpr int most_rows = 512;
  constexpr std::size_t run = 32;
  Picture runs;
  for (int y = 0; y < map.height(); y += map.height() / most_rows + 1) {
    const std::vector<float> row = map.rows(y, y + 1).rgba;
    for (std::size_t first = 0; first < row.size(); first += 4 * run) {
      std::array<float, 4> sum{};
      for (std::size_t i = first; i < std::min(first + 4 * run, row.size()); ++i) sum[i % 4] += row[i];
      for (const float channel : sum) runs.rgba.push_back(channel / std::max(sum[3], 1.f));
    }
  }
  return typical_luminance(runs);
}

/// Texels that take their neighbours' light stay as they are, to take it afterwards: spread noise is kept as streaks.
void denoise_band(Finisher& finisher, Picture& band, int y0, int y1) {
  constexpr int denoiser_padding = 32;  // The network would darken a chart's border towards the black beyond it.
  Picture padded = band;
  fill_enclosed(padded, finisher.options().padding);
  std::vector<bool> was_filled;
  for (std::size_t alpha = 3; alpha < band.rgba.size(); alpha += 4)
    was_filled.push_back(padded.rgba[alpha] == texel_is::open && band.rgba[alpha] == texel_is::enclosed);
  pad_charts(padded, denoiser_padding);
  finisher.denoise(padded, y0, y1);
  for (std::size_t i = 0; i < was_filled.size(); ++i)
    if (!was_filled[i]) std::copy_n(&padded.rgba[4 * i], 3, &band.rgba[4 * i]);
}

}  // namespace

Finisher::Finisher(const RowStore& traced, Bake::Mode mode, const BakeOptions& options, RenderProgress progress)
    : traced_(traced), mode_(mode), options_(options), progress_(std::move(progress)) {
  if (options.denoiser) typical_luminance_ = luminance_of(traced);
}

void Finisher::denoise(Picture& part, int y0, int y1) {
  const auto report = [&](double share) { return progress_(std::lerp<double>(y0, y1, share) / traced_.height()); };
  const auto kind = mode_ == Bake::Mode::bent_normal ? Denoiser::Lightmap::directions : Denoiser::Lightmap::light;
  Picture denoised = part;
  cancelled_ = !options_.denoiser->denoise_lightmap(denoised, kind, typical_luminance_, report);
  if (cancelled_) return;
  part = std::move(denoised);
  metadata_ = part.metadata;
}

void Finisher::tidy(Picture& part) const {
  for (std::size_t i = 0; i < part.rgba.size(); i += 4) {
    Rgb value = Rgb{part.rgba[i], part.rgba[i + 1], part.rgba[i + 2]} * part.rgba[i + 3];
    if (mode_ == Bake::Mode::bent_normal && length(value) > 0) value = normalize(value);
    if (mode_ == Bake::Mode::occlusion) value.x = value.z = value.y = std::clamp(value.y, 0.f, 1.f);
    std::ranges::copy(std::array{value.x, value.y, value.z}, &part.rgba[i]);
  }
}

void finish_image(Finisher& finisher, RowStore& image) {
  const int padding = finisher.options().padding;
  const int margin = (2 * padding + 2 + (finisher.denoises() ? DenoiserInput::margin : 0) + 15) / 16 * 16;
  const int rows = std::max(band_rows(finisher.options(), image.width()), 2 * margin);
  for (int y = 0; y < image.height(); y += rows) {
    const int end = std::min(y + rows, image.height());
    Picture band = finisher.traced().rows(y - margin, end + margin);
    if (finisher.denoises()) denoise_band(finisher, band, y, end);
    fill_enclosed(band, padding);
    pad_charts(band, padding);
    finisher.tidy(band);
    const std::size_t row = std::size_t{4} * image.width();
    image.append(std::span(band.rgba).subspan(row * (y - band.window.y0), row * (end - y)));
  }
}

}  // namespace motu
