// The material library, and what binds a shape to it.
#pragma once
#include <vector>

#include "motu/scene_sink.h"
#include "usd/writer/layer.h"

namespace motu::usd_out {

/// A material of the library, and the texture that replaces its colour.
struct Look {
  std::string material;
  std::filesystem::path texture;  ///< A Ptex file, an image along strands, or none.

  /// Defines it in `scope`. Every look's prim has its material's name.
  pxr::SdfPath define_in(const Prim& scope) const;
  friend bool operator==(const Look&, const Look&) = default;
};

class Library {
 public:
  explicit Library(std::filesystem::path top_folder);

  /// Writes its file at once.
  TextureId add(const Texture& texture);
  MaterialId add(const Material& material, std::string_view name);
  Look look_of(const Appearance& appearance) const;

  void save() const;

 private:
  std::filesystem::path top_folder_;
  Layer layer_;
  std::vector<std::string> materials_;
  std::vector<std::filesystem::path> textures_;
};

/// Writes `image`, decoded, as an OpenEXR file.
void write_exr(const std::filesystem::path& path, const Image& image, const Encoding& encoding);

}  // namespace motu::usd_out
