#include "viewer/view_settings.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace motu::viewer {
namespace {

constexpr int max_side = 8192, max_pixels = 1 << 24, max_samples = 1 << 20, max_bounces = 1024;
/// Scene files often ask for a draft's few.
constexpr int least_default_samples = 1024;

bool is_allowed(Vector2<int> size) { return std::max(size.x, size.y) <= max_side && size.x * size.y <= max_pixels; }
std::string allowed_sizes() { return fmt::format("sides of at most {}, and at most {} pixels", max_side, max_pixels); }

Vector2<int> read_size(const Member& member) {
  const std::vector<double> n = member.numbers(2, 1, max_side);
  const Vector2<int> size{static_cast<int>(n[0]), static_cast<int>(n[1])};
  if (size.x != n[0] || size.y != n[1] || !is_allowed(size)) member.refuse("whole " + allowed_sizes());
  return size;
}

std::optional<std::array<double, 4>> read_region(const Member& member) {
  if (member.is_null()) return {};
  const std::vector<double> n = member.numbers(4, 0, 1);
  if (n[0] >= n[2] || n[1] >= n[3]) member.refuse("left, top, right and bottom, around some area");
  return {{n[0], n[1], n[2], n[3]}};
}

std::optional<Aov> read_show(const Member& member) {
  if (member.is_null()) return {};
  const auto found = std::ranges::find(aov_names, member.text());
  if (found == aov_names.end()) member.refuse(fmt::format("null or one of: {}", fmt::join(aov_names, ", ")));
  return static_cast<Aov>(found - aov_names.begin());
}

std::optional<ViewSettings::DisplayView> read_transform(const Member& member) {
  if (member.is_null()) return {};
  if (!member.json().is_object()) member.refuse("null, or a display and a view");
  return {{Member(member.json(), "display").text(), Member(member.json(), "view").text()}};
}

/// At least one pixel.
PixelBox pixels_of(const std::array<double, 4>& region, Vector2<int> size) {
  const auto nearest = [](double share, int side) { return static_cast<int>(std::lround(share * side)); };
  const int x0 = std::min(nearest(region[0], size.x), size.x - 1),
            y0 = std::min(nearest(region[1], size.y), size.y - 1);
  return {x0, y0, std::max(nearest(region[2], size.x), x0 + 1), std::max(nearest(region[3], size.y), y0 + 1)};
}

/// The viewer shows no overscan.
std::optional<PixelBox> crop_on_display(const RenderSettings& settings) {
  if (!settings.crop) return {};
  const auto [x0, y0, x1, y1] = *settings.crop;
  const PixelBox box{std::max(x0, 0), std::max(y0, 0), std::min(x1, settings.width), std::min(y1, settings.height)};
  return box.width() > 0 && box.height() > 0 ? std::optional(box) : std::nullopt;
}

}  // namespace

void ViewSettings::check(const ViewerOptions& options) {
  if (options.size && !is_allowed(*options.size))
    throw Error("--size is {}x{}; expected {}", options.size->x, options.size->y, allowed_sizes());
  if (options.samples_per_pixel > max_samples)
    throw Error("--spp is {}; expected at most {}", *options.samples_per_pixel, max_samples);
}

ViewSettings ViewSettings::starting_from(const RenderSettings& own, const ViewerOptions& options) {
  Vector2<int> size = options.size.value_or(Vector2<int>{own.width, own.height});
  std::optional<std::array<double, 4>> region;
  if (const std::optional<PixelBox> crop = options.crop ? options.crop : crop_on_display(own)) {
    const double width = options.crop ? size.x : own.width, height = options.crop ? size.y : own.height;
    if (crop->x1 > width || crop->y1 > height)
      throw Error("--crop ends at {},{}; expected at most {},{}", crop->x1, crop->y1, width, height);
    region = {crop->x0 / width, crop->y0 / height, crop->x1 / width, crop->y1 / height};
  }
  while (!is_allowed(size)) size = {(size.x + 1) / 2, (size.y + 1) / 2};
  const int samples = std::clamp(own.samples_per_pixel, least_default_samples, max_samples);
  ViewSettings settings{.sampling = {size, region, options.samples_per_pixel.value_or(samples), own.max_depth,
                                     own.for_denoising, own.grey, own.lod},
                        .follow_window = !options.size,
                        .exposure = options.exposure_stops};
  if (own.show) settings.sampling.show = own.show->aov;
  if (options.ocio) settings.transform = {options.ocio->display, options.ocio->view};
  return settings;
}

void ViewSettings::change(const Json& request) {
  for (const auto& item : request.items()) {
    const std::string& name = item.key();
    const Member member(request, name);
    if (name == "size") {
      sampling.size = read_size(member);
    } else if (name == "region") {
      sampling.region = read_region(member);
    } else if (name == "samples") {
      sampling.samples = static_cast<int>(member.whole(1, max_samples));
    } else if (name == "max_depth") {
      sampling.max_depth = static_cast<int>(member.whole(0, max_bounces));
    } else if (name == "denoise") {
      sampling.denoise = member.flag();
    } else if (name == "grey") {
      sampling.grey = member.flag();
    } else if (name == "lod") {
      sampling.lod = member.flag();
    } else if (name == "show") {
      sampling.show = read_show(member);
    } else if (name == "follow_window") {
      follow_window = member.flag();
    } else if (name == "exposure") {
      exposure = static_cast<float>(member.number(-100, 100));
    } else if (name == "transform") {
      transform = read_transform(member);
    } else if (name != "type" && name != "id") {
      throw Error("there is no setting \"{:.80}\"; expected one of the state's settings", name);
    }
  }
}

void ViewSettings::apply(RenderSettings& settings) const {
  settings.overscan.reset();
  resize(settings, sampling.size);
  settings.crop = sampling.region ? std::optional(pixels_of(*sampling.region, sampling.size)) : std::nullopt;
  settings.samples_per_pixel = sampling.samples;
  settings.max_depth = sampling.max_depth;
  settings.for_denoising = sampling.denoise;
  settings.grey = sampling.grey;
  settings.lod = sampling.lod;
  // The layer that the viewer started with keeps its --show-range.
  if (!sampling.show) {
    settings.show.reset();
  } else if (!settings.show || settings.show->aov != *sampling.show) {
    settings.show = {*sampling.show};
  }
}

Json ViewSettings::describe() const {
  return {{"size", {sampling.size.x, sampling.size.y}},
          {"follow_window", follow_window},
          {"region", sampling.region ? Json(*sampling.region) : Json()},
          {"samples", sampling.samples},
          {"max_depth", sampling.max_depth},
          {"denoise", sampling.denoise},
          {"grey", sampling.grey},
          {"lod", sampling.lod},
          {"show", sampling.show ? Json(name_of(*sampling.show)) : Json()},
          {"exposure", exposure},
          {"transform", transform ? Json{{"display", transform->display}, {"view", transform->view}} : Json()}};
}

std::vector<std::string> ViewSettings::arguments(const RenderSettings& own, const RenderSettings& settings) const {
  std::vector<std::string> words;
  const auto add = [&](const char* option, const auto& value) {
    words.insert(words.end(), {option, fmt::to_string(value)});
  };
  add("--size", fmt::format("{}x{}", settings.width, settings.height));
  if (const PixelBox box = settings.window(); settings.crop || own.crop)
    add("--crop", fmt::format("{},{},{},{}", box.x0, box.y0, box.x1, box.y1));
  add("--spp", sampling.samples);
  if (sampling.max_depth != own.max_depth) add("--max-depth", sampling.max_depth);
  if (sampling.grey) add("--override-material", "diffuse");
  if (sampling.lod) words.emplace_back("--lod");
  if (sampling.lod && settings.lod_bias != RenderSettings{}.lod_bias) add("--lod-bias", settings.lod_bias);
  if (sampling.denoise) words.emplace_back("--denoise");
  if (const auto& show = settings.show) {
    add("--show", name_of(show->aov));
    if (show->range) add("--show-range", fmt::format("{},{}", show->range->low, show->range->high));
  }
  if (exposure != 0) add("--exposure", exposure);
  if (transform && !transform->display.empty()) add("--ocio-display", transform->display);
  if (transform && !transform->view.empty()) add("--ocio-view", transform->view);
  return words;
}

}  // namespace motu::viewer
