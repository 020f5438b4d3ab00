// Joining the renders of a farm; see docs/checkpoints.md.
#pragma once
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "motu/picture.h"
#include "motu/view_transform.h"

namespace motu {

struct MergeOptions {
  bool raw = false;           ///< Of a denoised render, always take the noisy colours.
  bool ignore_scene = false;  ///< Join renders of scenes that have different names or identities.
};

struct MergedPicture {
  Picture picture;                     ///< Its window is the least that holds all the files' windows.
  std::vector<std::uint32_t> samples;  ///< Of each pixel, 0 in a gap. Empty if all have the number in the metadata.
  std::vector<std::string> notes;      ///< What a user should know of the result.
};

/// Joins EXR renders, checkpoints and earlier merges. Different seeds are averaged, weighted by their samples. Where
/// files of one seed overlap, a pixel comes from the one with the most samples. It holds one file at a time, and the
/// result does not depend on their order. Throws `Error` if a file is damaged or is not motu's, if two are not of one
/// picture, or if two hold the same samples.
MergedPicture merge_renders(std::span<const std::filesystem::path> files, const MergeOptions& options = {});

/// As `write_picture`. An EXR also gets the `samples`, so that it can be merged again.
void write_merged(const std::filesystem::path& path, const MergedPicture& merged, const ViewTransform& view = {});

}  // namespace motu
