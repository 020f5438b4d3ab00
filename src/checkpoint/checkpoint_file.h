// A checkpoint as an EXR file. docs/checkpoints.md has the format, and tests/checkpoint/version_1.exr pins it.
#pragma once
#include "checkpoint/recipe.h"
#include "image/exr.h"
#include "motu/film_sums.h"

namespace motu {

struct CheckpointHeader {
  Recipe recipe;
  bool despite_damage = false;  ///< Some of the samples were rendered with that setting.
};

struct CheckpointContents {
  CheckpointHeader header;
  FilmSums sums;
  Picture picture;  ///< Over the sums' window.
};

/// Replaces the file, whole or not at all, even in a power cut. Throws `std::system_error` if it cannot.
void write_checkpoint(const std::filesystem::path& path, CheckpointContents contents);

/// The metadata of a checkpoint's picture, without the attributes that make it a checkpoint.
Metadata picture_metadata(Metadata metadata);

/// None if the file is a plain picture. Throws `Error` if its version is a later one.
std::optional<CheckpointHeader> read_checkpoint_header(const ExrReader& file);

/// Of a file that has a header. Throws `Error` if it is damaged.
CheckpointContents read_checkpoint(ExrReader& file);

}  // namespace motu
