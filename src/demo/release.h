// What the Moana Island's JSON and USD releases have in common, for the writers of both.
#pragma once
#include <filesystem>
#include <optional>
#include <span>

#include "motu/scene_sink.h"

namespace motu::demo {

/// Marks `folder` as a demo's. Throws `Error` if it exists without that mark: the real island has the same files.
void take_folder(const std::filesystem::path& folder);

/// A colour as the releases hold it: to the power 1 / 2.2.
Vec3d display_encoded(const Rgb& linear);

/// Whether `mesh` is quads with normals, each of which is the Ptex face of its position.
bool is_plain_quads(const Mesh& mesh);

/// Whether a shape stands where it was modelled, and has no more than a material and a colour.
bool is_plain_shape(const Transform& parent_from_shape, const Appearance& appearance);

/// The width and height of a lamp, if it is a hidden rectangle about the origin that shines evenly along -z.
std::optional<Vec2f> key_light_size(const Mesh& mesh, const Appearance& appearance);

/// A radiance, as `color` times 2 to the power `exposure`.
struct Exposed {
  Rgb color;  ///< At most 1.
  int exposure;
};
Exposed exposed(const Rgb& radiance);

/// Where a lat-long sky stands, if its map is read as OpenEXR's: y is up, the middle column is +z, and a quarter of the
/// way across is +x.
Transform world_from_dome(const EnvironmentLight& sky);

}  // namespace motu::demo
