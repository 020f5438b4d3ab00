#pragma once
#include <filesystem>
#include <map>

#include "import/pbrt/colorimetry.h"
#include "import/pbrt/context.h"

namespace motu::pbrt {

/// Turns parameters of the types rgb, xyz, blackbody and spectrum into linear Rec.709, as the dialect does.
class Colors {
 public:
  explicit Colors(Context& context) : context_(context) {}

  /// Of a surface or texture.
  Rgb reflectance(const Parameter& parameter) { return convert(parameter, false); }
  /// Of a light. v4 scales a spectrum, but not an RGB value, to a luminance of 1.
  Rgb emission(const Parameter& parameter) { return convert(parameter, true); }
  /// One index of refraction for all wavelengths.
  float index_of_refraction(const Parameter& parameter);
  /// What a parameter of the type spectrum lists, or names, or has in a file. Empty for a named illuminant.
  Spectrum spectrum(const Parameter& parameter) { return spectrum(parameter, context_.v3()); }

 private:
  Rgb convert(const Parameter& parameter, bool emits);
  Vec3d convert_triple(const Parameter& parameter, bool emits);
  Vec3d convert_spectrum(const Parameter& parameter, bool emits);
  Spectrum spectrum(const Parameter& parameter, bool holds_ends);
  /// `where` the numbers stand.
  Spectrum from_pairs(const Parameter& parameter, const Location& where, std::span<const float> pairs, bool holds_ends);

  Context& context_;
  std::map<std::pair<std::filesystem::path, bool>, Spectrum> files_;  ///< By whether it holds its ends, too.
};

}  // namespace motu::pbrt
