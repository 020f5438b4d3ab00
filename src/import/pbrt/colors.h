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
  Spectrum spectrum(const Parameter& parameter);

 private:
  Rgb convert(const Parameter& parameter, bool emits);
  Vec3d convert_triple(const Parameter& parameter, bool emits);
  Vec3d convert_spectrum(const Parameter& parameter, bool emits);
  Spectrum from_pairs(const Location& where, std::span<const float> pairs) const;

  Context& context_;
  std::map<std::filesystem::path, Spectrum> files_;
};

}  // namespace motu::pbrt
