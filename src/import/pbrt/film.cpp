#include "import/pbrt/film.h"

#include <algorithm>

#include "import/pbrt/sensors.h"
#include "motu/aim.h"

namespace motu::pbrt {
namespace {

int read_resolution(const Parameters& p, std::string_view name, int otherwise) {
  constexpr int most = 1 << 16;
  const int pixels = p.integer(name, otherwise, 1);
  if (pixels > most) throw Error(p.place, "\"{}\" is {}; expected at most {}", name, pixels, most);
  return pixels;
}

/// The pixels that "cropwindow" or "pixelbounds" name. pbrt goes on without one that has the wrong number of values.
std::optional<PixelBox> read_box(Context& context, const Parameter* box, const RenderSettings& render) {
  if (!box) return {};
  if (box->size() != 4) {
    context.report(Finding::fallback, box->place, "\"{}\" has {} values, not 4, and is left out", box->name,
                   box->size());
    return {};
  }
  if (const auto& n = box->integers; !n.empty())
    return pixels_of_edges({n[0], n[1], n[2], n[3]}, render.width, render.height);
  const std::span<const float> n = box->numbers(4);
  return pixels_of_shares({n[0], n[1], n[2], n[3]}, render.width, render.height);
}

void crop_to(const PixelBox& box, const Place& place, RenderSettings& render) {
  if (box.width() <= 0 || box.height() <= 0)
    throw Error(place, "the crop is {}x{} pixels; expected at least one", std::max(box.width(), 0),
                std::max(box.height(), 0));
  if (box != render.frame()) render.crop = box;
}

/// What pbrt-v4's film has, and pbrt-v3's lacks.
void read_exposure(const Parameters& p, ColorSpace space, RenderSettings& render) {
  render.film_scale *= p.positive("iso", 100) / 100;
  const float kelvin = p.not_negative("whitebalance", 0);
  if (kelvin != 0 && (kelvin < 1000 || kelvin > 1e6f))
    throw Error(p.place, "\"whitebalance\" is {}; expected 0, or 1000 to 1000000 kelvin", kelvin);
  static_assert(static_cast<int>(ColorSpace::aces2065_1) == static_cast<int>(Primaries::aces2065_1));
  const auto primaries = static_cast<Primaries>(space);
  const Sensor sensor = at(p.place, [&] { return sensor_named(p.text("sensor", "cie1931"), kelvin, primaries); });
  render.film_colors.balance = sensor.balance.as<float>();
  render.film_colors.exr_primaries = primaries;
  if (const float most = p.positive("maxcomponentvalue", 0); most > 0) {
    render.clamp = most / render.film_scale;  // It bounds the sensor's own channels, after the exposure.
    render.film_colors.clamped = sensor.channels.as<float>();
  }
  p.ignore({"savefp16"});  // Floats hold all that halves would.
}

void read_further_channels(Context& context, const std::string& kind, const Parameters& p) {
  context.report(Finding::note, p.place, "Film {:?} is written as RGB only", kind);
  if (kind == "gbuffer") return p.ignore({"coordinatesystem"});
  p.ignore({"nbuckets"});
  const float shortest = p.number("lambdamin", 360), longest = p.number("lambdamax", 830);
  if (shortest > 400 || longest < 700)
    context.unsupported(p.place, "a film that sees only {} to {} nm, given all visible light", shortest, longest);
}

}  // namespace

void read_film(Context& context, const std::string& kind, const Parameters& p, ColorSpace space, float shutter_seconds,
               SceneSettings& settings) {
  if (!is_one_of(kind, {"rgb", "gbuffer", "spectral", "image"}))
    throw Error(p.place, "the film is {:?}; expected rgb, gbuffer, spectral or image", kind);
  RenderSettings& render = settings.render;
  render.width = read_resolution(p, "xresolution", 1280);
  render.height = read_resolution(p, "yresolution", 720);
  settings.output = p.text("filename", "");
  const bool is_v3 = context.v3() && kind == "image";
  const std::optional<PixelBox> window = read_box(context, p.find("cropwindow", type::real), render),
                                bounds =
                                    read_box(context, is_v3 ? nullptr : p.find("pixelbounds", type::integer), render);
  if (window || bounds) crop_to(window ? *window : *bounds, p.place, render);

  render.film_scale = p.positive("scale", 1) * (context.v3() ? 1 : shutter_seconds);
  if (const float most = p.positive("maxsampleluminance", 0); most > 0) {
    render.clamp = most;
    const auto grey = [](const Rgb& color) { return Rgb{1, 1, 1} * luminance(color); };
    render.film_colors.clamped = {grey({1, 0, 0}), grey({0, 1, 0}), grey({0, 0, 1})};
  }
  render.film_colors.floors_at_zero = is_v3;
  if (!is_v3) read_exposure(p, space, render);
  if (is_one_of(kind, {"gbuffer", "spectral"})) read_further_channels(context, kind, p);
  p.ignore({"diagonal"});  // Only a realistic camera has a size.
  context.report_unused(p, "Film", kind);
}

void read_sampled_pixels(Context& context, const Parameters& p, RenderSettings& render) {
  const std::optional<PixelBox> bounds = read_box(context, p.find("pixelbounds", type::integer), render);
  if (!bounds) return;
  const PixelBox film = render.window();
  crop_to(intersection(film, *bounds), p.place, render);
  if (render.window() != film) render.canvas = film;
}

}  // namespace motu::pbrt
