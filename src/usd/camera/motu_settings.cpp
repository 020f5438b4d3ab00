#include "usd/camera/motu_settings.h"

#include <algorithm>
#include <array>

namespace motu::usd {
namespace {

struct NamedFilter {
  std::string_view name;
  float radius;  ///< pbrt-v4's.
};
/// In the order of `Filter::Kind`.
constexpr std::array<NamedFilter, 5> named_filters{
    {{"box", 0.5f}, {"triangle", 2}, {"gaussian", 1.5f}, {"mitchell", 2}, {"sinc", 4}}};

Filter filter_of(const Parameters& settings) {
  const std::string name = settings.text("motu:filter", "gaussian");
  const auto* const found = std::ranges::find(named_filters, name, &NamedFilter::name);
  if (found == named_filters.end())
    throw Error("motu:filter is \"{}\"; expected box, triangle, gaussian, mitchell or sinc", name);
  const auto given = static_cast<float>(settings.number("motu:filterRadius", 0, 0, 256));
  const float radius = given > 0 ? given : found->radius;
  return {.kind = static_cast<Filter::Kind>(found - named_filters.begin()),
          .radius = {radius, radius},
          .sigma = radius / 3};
}

}  // namespace

const std::vector<SettingDescription>& motu_settings() {
  const RenderSettings plain;
  static const std::vector<SettingDescription> all{
      {"Samples a pixel", TfToken("motu:samplesPerPixel"), VtValue(plain.samples_per_pixel)},
      {"Time limit in seconds (0 for none)", TfToken("motu:timeLimit"), VtValue(0.f)},
      {"Bounces", TfToken("motu:maxDepth"), VtValue(plain.max_depth)},
      {"Seed", TfToken("motu:seed"), VtValue(0)},
      {"Clamp (0 for none)", TfToken("motu:clamp"), VtValue(0.f)},
      {"Pixel filter", TfToken("motu:filter"), VtValue(std::string("gaussian"))},
      {"Filter radius (0 for its own)", TfToken("motu:filterRadius"), VtValue(0.f)},
      {"Transparent backdrop", TfToken("motu:transparent"), VtValue(plain.transparent)}};
  return all;
}

void apply_motu_settings(const ParameterLookup& lookup, RenderSettings& settings) {
  const Parameters given(lookup);
  const RenderSettings plain;
  const auto limit = [&](const char* name) {
    const double value = given.number(name, 0, 0);
    return value > 0 ? value : std::numeric_limits<double>::infinity();
  };
  RenderSettings own = settings;
  own.samples_per_pixel = static_cast<int>(given.number("motu:samplesPerPixel", plain.samples_per_pixel, 1, 1 << 30));
  own.time_limit = limit("motu:timeLimit");
  own.max_depth = static_cast<int>(given.number("motu:maxDepth", plain.max_depth, 0, 1 << 30));
  own.seed = static_cast<std::uint32_t>(given.number("motu:seed", 0, 0, std::numeric_limits<std::uint32_t>::max()));
  own.clamp = static_cast<float>(limit("motu:clamp"));
  own.filter = filter_of(given);
  own.transparent = given.flag("motu:transparent").value_or(plain.transparent);
  settings = std::move(own);
}

}  // namespace motu::usd
