#include "import/pbrt/colors.h"

#include <algorithm>
#include <cmath>

#include "import/pbrt/named_spectra.h"
#include "import/pbrt/spectrum_file.h"

namespace motu::pbrt {

Spectrum Colors::from_pairs(const Parameter& parameter, const Location& where, std::span<const float> pairs,
                            bool holds_ends) {
  if (pairs.size() < 2 || (pairs.size() % 2 && !context_.v3()))
    throw Error(where, "the spectrum has {} numbers; expected pairs of a wavelength and a value", pairs.size());
  if (pairs.size() % 2)
    context_.report(Finding::fallback, parameter.place, "the last wavelength of \"{}\" has no value, and is left out",
                    parameter.name);
  std::vector<Vec2f> samples;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (!std::isfinite(pairs[i]) || !std::isfinite(pairs[i + 1]))
      throw Error(where, "the spectrum is {} at {} nm; expected finite numbers", pairs[i + 1], pairs[i]);
    samples.push_back({pairs[i], pairs[i + 1]});
  }
  std::ranges::stable_sort(samples, {}, &Vec2f::x);
  return sampled_spectrum(std::move(samples), holds_ends);
}

Spectrum Colors::spectrum(const Parameter& parameter, bool holds_ends) {
  if (parameter.strings.empty()) return from_pairs(parameter, parameter.place, parameter.reals, holds_ends);
  const std::string& name = parameter.text();
  if (named_illuminant(name)) return {};
  if (Spectrum index = named_index(name)) return index;
  const auto substitute = [](double) { return 1.; };
  if (!context_.v3() && is_sensor_response(name)) {
    context_.unsupported(parameter.place, "the sensor's spectrum {:?}, taken as 1", name);
    return substitute;
  }
  const std::optional<std::filesystem::path> path = context_.find_file(parameter);
  if (!path) return substitute;
  Spectrum& spectrum = files_[{*path, holds_ends}];
  if (spectrum) return spectrum;
  return spectrum = at(parameter.place, [&] {
           const SpectrumFile file = read_spectrum_file(*path);
           if (file.has_text) context_.report(Finding::note, parameter.place, "the text in {:?} is skipped", name);
           return from_pairs(parameter, {path->string()}, file.numbers, holds_ends);
         });
}

Vec3d Colors::convert_triple(const Parameter& parameter, bool emits) {
  const std::span<const float> values = parameter.numbers(3);
  const Vec3d color{values[0], values[1], values[2]};
  if (parameter.type == type::xyz) return rgb_of_xyz(color);
  if (const float least = std::ranges::min(values); least < 0)
    context_.mistake(parameter.place, "\"{}\" holds {}; expected 0 or more", parameter.name, least);
  const Vec3d rgb = rgb_of(color, parameter.color_space);
  return emits ? rgb : rgb / rgb_of({1, 1, 1}, parameter.color_space);  // A white surface is white in any space.
}

Vec3d Colors::convert_spectrum(const Parameter& parameter, bool emits) {
  Spectrum values;
  if (parameter.type == type::blackbody) {
    const bool has_scale = parameter.size() >= 2;  // As v3 writes it.
    const std::span<const float> numbers = parameter.numbers(has_scale ? 2 : 1);
    if (numbers[0] < 0) throw Error(parameter.place, "\"{}\" is {} K; expected 0 or more", parameter.name, numbers[0]);
    if (numbers[0] == 0) return {0, 0, 0};
    values = blackbody_spectrum(numbers[0]);
    if (has_scale) return rgb_of_xyz(xyz_of(values)) * double{numbers[1]};
  } else {
    values = spectrum(parameter);
    if (!values) {
      const Vec3d light = rgb_of_xyz(*named_illuminant(parameter.text()));
      return emits ? light : light / rgb_of_xyz({1, 1, 1});  // A constant spectrum is grey on a surface.
    }
    if (context_.v3()) return rgb_of_xyz(xyz_of(values));  // v3 does not balance: a constant is pinkish.
  }
  if (!emits) return rgb_of_reflectance(values);
  const Vec3d xyz = xyz_of(values);
  return xyz.y > 1e-300 ? rgb_of_xyz(xyz / xyz.y) : Vec3d{0, 0, 0};
}

Rgb Colors::convert(const Parameter& parameter, bool emits) {
  const Vec3d rgb =
      parameter.type & (type::rgb | type::xyz) ? convert_triple(parameter, emits) : convert_spectrum(parameter, emits);
  const bool is_converted = parameter.type != type::rgb || parameter.color_space != ColorSpace::srgb;
  if (is_converted && std::min({rgb.x, rgb.y, rgb.z}) < -0.02 * std::max({rgb.x, rgb.y, rgb.z}))
    context_.report(Finding::note, parameter.place, "\"{}\" is outside Rec.709's gamut, and is clipped",
                    parameter.name);
  return Vec3d{std::max(rgb.x, 0.), std::max(rgb.y, 0.), std::max(rgb.z, 0.)}.as<float>();
}

float Colors::index_of_refraction(const Parameter& parameter) {
  const Spectrum values = parameter.type == type::spectrum ? spectrum(parameter, true) : Spectrum{};
  const Rgb index = values ? rgb_of_reflectance(values).as<float>() : reflectance(parameter);
  const float mean = luminance(index);
  if (!(mean > 0)) throw Error(parameter.place, "\"{}\" is {}; expected more than 0", parameter.name, mean);
  if (std::abs(index.x - index.z) > 1e-4f)
    context_.unsupported(parameter.place, "dispersion, drawn with the mean of \"{}\"", parameter.name);
  return mean;
}

}  // namespace motu::pbrt
