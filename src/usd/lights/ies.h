// Photometric files, in the format of ANSI/IES LM-63.
#pragma once
#include <string_view>
#include <vector>

#include "motu/textures.h"

namespace motu::usd {

class IesProfile {
 public:
  /// Throws `Error`, without the file's name, if the text is damaged.
  explicit IesProfile(std::string_view text);

  /// In candelas, `polar` degrees from the nadir and `turn` degrees about it. Zero where the file has no values.
  double intensity(double polar, double turn) const;
  /// Over the sphere; or over a hemisphere, if the file covers no more. That is how hdEmbree normalises a profile.
  double mean_intensity() const;
  /// For `Shaping::profile`, with UsdLux's `angleScale`.
  ImageTexture texture(double angle_scale) const;

 private:
  enum class Type : std::uint8_t { c = 1, b, a };

  double interpolate(double vertical, double horizontal) const;
  bool is_round() const { return type_ == Type::c && horizontal_.size() == 1; }

  Type type_ = Type::c;
  std::vector<double> vertical_, horizontal_;  ///< Degrees, ascending.
  std::vector<double> candelas_;               ///< A run of vertical angles for each horizontal one.
};

}  // namespace motu::usd
