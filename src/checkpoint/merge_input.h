// One of the files that are merged.
#pragma once
#include <set>

#include "checkpoint/recipe.h"
#include "motu/merge.h"

namespace motu {

/// What its header says.
struct MergeInput {
  std::filesystem::path path;
  Picture outline;                ///< As in `ExrReader`. A checkpoint's is without the denoiser's margin.
  std::optional<Recipe> recipe;   ///< Of a checkpoint.
  std::set<std::uint32_t> seeds;  ///< More than one if it was merged.
  int least_samples = 0;
  bool is_denoised = false;

  /// Throws `Error` unless it is a render by motu.
  static MergeInput open(const std::filesystem::path& path);
  /// With a count in `samples` for every pixel.
  MergedPicture read() const;
  /// An attribute as text, or "none".
  std::string attribute(const std::string& name) const;
};

constexpr const char* samples_channel = "samples";
/// The number of a merged picture's pixels that have no samples, if there are any.
constexpr const char* gap_attribute = "motu/missing_pixels";

/// None if they do not overlap.
std::optional<PixelBox> overlap_of(const MergeInput& a, const MergeInput& b);

/// Throws `Error` unless their headers say that both are of one picture.
void require_same_picture(const MergeInput& a, const MergeInput& b, const MergeOptions& options);
/// Throws `Error` if one repeats the other, or they share samples that cannot be told from the rest.
void require_other_samples(const MergeInput& a, const MergeInput& b);

}  // namespace motu
