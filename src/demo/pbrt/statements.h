// motu's records in pbrt-v4's words. What pbrt-v4 cannot say throws `Error`.
#pragma once
#include <string>

#include "demo/pbrt/files.h"
#include "motu/scene_sink.h"
#include "motu/settings.h"

namespace motu::pbrt_out {

/// Three numbers, with the fewest digits that read back to the same bits.
template <class T>
std::string numbers(const Vector3<T>& v) {
  return fmt::format("{} {} {}", v.x, v.y, v.z);
}

/// A `Transform` directive, without a line end. The translation keeps its double precision.
void print_transform(OutputFile& file, const Transform& transform);

/// A `trianglemesh` shape with its arrays in the text, without a line end.
void print_inline_mesh(OutputFile& file, const Mesh& mesh);

/// The parameters of an `imagemap` texture, other than its file.
std::string texture_parameters(const ImageTexture& texture);

/// The parameters of `MakeNamedMaterial`. Texture n is called "texture-n"; `textures` of them exist.
std::string material_parameters(const Material& material, int textures);

/// The field of view of `camera` along `axis`, in degrees, for a picture that is `aspect` times as wide as high.
double field_of_view(const Camera& camera, Camera::FovAxis axis, double aspect);

/// Everything before `WorldBegin`.
void print_options(OutputFile& file, const SceneSettings& settings);

/// A camera file of the Moana Island's JSON release, for a picture that is `aspect` times as wide as high.
std::string camera_json(const Camera& camera, double aspect);

}  // namespace motu::pbrt_out
