#include "import/pbrt/colors.h"

#include <algorithm>
#include <cmath>

#include "import/pbrt/named_spectra.h"
#include "import/scanner.h"

namespace motu::pbrt {
namespace {

constexpr std::size_t max_spectrum_numbers = 1 << 20;

std::vector<float> read_spectrum_file(const std::filesystem::path& path) {
  Scanner in(path);
  std::vector<float> numbers;
  for (float number = 0; in.peek() != Scanner::end_of_file; numbers.push_back(number)) {
    if (numbers.size() == max_spectrum_numbers)
      throw Error(in.location(), "the spectrum is too long; expected at most {} numbers", max_spectrum_numbers);
    if (!in.accept_number(number)) in.fail("wavelengths and values, with white space between them");
  }
  return numbers;
}

}  // namespace

Spectrum Colors::from_pairs(const Location& where, std::span<const float> pairs) const {
  if (pairs.empty() || pairs.size() % 2)
    throw Error(where, "the spectrum has {} numbers; expected pairs of a wavelength and a value", pairs.size());
  std::vector<Vec2f> samples;
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (!std::isfinite(pairs[i]) || !std::isfinite(pairs[i + 1]))
      throw Error(where, "the spectrum is {} at {} nm; expected finite numbers", pairs[i + 1], pairs[i]);
    samples.push_back({pairs[i], pairs[i + 1]});
  }
  std::ranges::stable_sort(samples, {}, &Vec2f::x);
  return sampled_spectrum(std::move(samples), context_.v3());
}

Spectrum Colors::spectrum(const Parameter& parameter) {
  if (parameter.strings.empty()) return from_pairs(parameter.place, parameter.reals);
  if (named_illuminant(parameter.text())) return {};
  if (Spectrum index = named_index(parameter.text())) return index;
  const std::optional<std::filesystem::path> path = context_.find_file(parameter);
  if (!path) return [](double) { return 1.; };
  Spectrum& spectrum = files_[*path];
  if (!spectrum)
    spectrum = at(parameter.place, [&] { return from_pairs({path->string()}, read_spectrum_file(*path)); });
  return spectrum;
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
    const bool has_scale = parameter.size() == 2;  // As v3 writes it.
    const std::span<const float> numbers = parameter.numbers(has_scale ? 2 : 1);
    if (numbers[0] <= 0)
      throw Error(parameter.place, "\"{}\" is {} K; expected more than 0", parameter.name, numbers[0]);
    values = blackbody_spectrum(numbers[0]);
    if (has_scale) return rgb_of_xyz(xyz_of(values)) * double{numbers[1]};
  } else {
    values = spectrum(parameter);
    if (!values) return rgb_of_xyz(*named_illuminant(parameter.text()));
    if (context_.v3()) return rgb_of_xyz(xyz_of(values));  // v3 does not balance: a constant is pinkish.
  }
  if (!emits) return rgb_of_reflectance(values);
  const Vec3d xyz = xyz_of(values);
  return xyz.y > 1e-300 ? rgb_of_xyz(xyz / xyz.y) : Vec3d{0, 0, 0};
}

Rgb Colors::convert(const Parameter& parameter, bool emits) {
  const Vec3d rgb =
      parameter.type & (type::rgb | type::xyz) ? convert_triple(parameter, emits) : convert_spectrum(parameter, emits);
  return Vec3d{std::max(rgb.x, 0.), std::max(rgb.y, 0.), std::max(rgb.z, 0.)}.as<float>();
}

float Colors::index_of_refraction(const Parameter& parameter) {
  const Spectrum values = parameter.type == type::spectrum ? spectrum(parameter) : Spectrum{};
  const Rgb index = values ? rgb_of_reflectance(values).as<float>() : reflectance(parameter);
  const float mean = luminance(index);
  if (!(mean > 0)) throw Error(parameter.place, "\"{}\" is {}; expected more than 0", parameter.name, mean);
  if (std::abs(index.x - index.z) > 1e-4f)
    context_.report(Finding::fallback, parameter.place, "dispersion is left out: \"{}\" takes its mean value",
                    parameter.name);
  return mean;
}

}  // namespace motu::pbrt
