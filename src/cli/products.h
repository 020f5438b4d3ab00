// The pictures that a scene asks for.
#pragma once
#include <filesystem>
#include <vector>

#include "cli/options.h"
#include "cli/scene_source.h"

namespace motu::cli {

/// The product that --product names, or else the first and all that differ from it only in their layers; the rest are
/// reported. Gives `scene.render` their settings and layers. Throws `Error` if the name fits none, or several.
std::vector<Product> choose_products(const RenderCommand& command, SceneSettings& scene, Diagnostics& diagnostics);

/// Where a product goes when there is no -o. Unless --product named it, that is only ever within the current folder or
/// the scene's.
std::filesystem::path file_of(const Product& product, const RenderCommand& command, const SceneSource& source,
                              Diagnostics& diagnostics);

/// Makes the file's folder. Throws `Error` if the file cannot be written.
void make_room_for(const std::filesystem::path& file);

}  // namespace motu::cli
