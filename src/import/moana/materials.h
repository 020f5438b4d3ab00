#pragma once
#include <map>
#include <string>
#include <unordered_map>

#include "import/moana/island.h"

namespace motu::moana {

/// A Ptex file in the sink.
struct ColorMap {
  std::filesystem::path file;
  TextureId texture = TextureId::none;
  std::uint32_t faces = 0;
  bool of_triangles = false;
};

/// Gives the sink each material and texture of the island once, when it is first used.
class Palette {
 public:
  explicit Palette(Island& island) : island_(island) {}

  /// Elements share a material if its name and inputs agree. Others of that name are `NAME/2` and so on: one named
  /// after its first element would make a pattern for that element match the shapes of all that share it.
  MaterialId material(const PrincipledMaterial& material, const std::string& name, const Location& where);
  /// Null if the file has gone or is damaged, which is reported.
  const ColorMap* color_map(const std::filesystem::path& file, const Location& where);
  TextureId strand_image(const std::string& name, const Location& where);

 private:
  using Inputs = std::array<float, 17>;

  Island& island_;
  std::map<std::string, std::map<Inputs, MaterialId>> materials_;
  std::unordered_map<std::string, ColorMap> color_maps_;
  std::map<std::string, TextureId> strand_images_;
};

/// One element's materials.json.
class Materials {
 public:
  struct Binding {
    Appearance appearance;
    const ColorMap* color_map = nullptr;  ///< It is not in `appearance` yet, since it may not fit the mesh.
  };

  /// `file` may be empty. Throws `Error` on bad input.
  Materials(Island& island, Palette& palette, std::string element, const std::string& file, const Location& named_at);

  /// Nothing if the mesh is hidden. `material` is what `usemtl` gave, which may be empty.
  std::optional<Binding> of_mesh(const std::string& mesh, const std::string& material, const Location& where);
  std::optional<Appearance> of_curves(const std::string& set, const Location& where);

 private:
  struct Entry {
    std::string name;
    PrincipledMaterial material;
    float alpha = 1;
    bool is_displaced = false;
    std::filesystem::path color_folder;
    /// Known from its first use on.
    std::optional<MaterialId> id;
    const std::set<std::string>* color_files = nullptr;
  };

  Entry read_entry(const Value& definition);
  Appearance use(Entry& entry);
  const ColorMap* find_color_map(Entry& entry, const std::string& mesh, const Location& where);

  Island& island_;
  Palette& palette_;
  std::string element_;
  Location where_;
  std::map<std::string, Entry> entries_;
  std::unordered_map<std::string, Entry*> assigned_;
  Entry grey_{"unassigned"};
};

}  // namespace motu::moana
