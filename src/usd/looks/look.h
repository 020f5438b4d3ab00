// What a USD material means, in terms that belong to no scene yet. docs/usd-looks.md gives the mappings.
#pragma once
#include <pxr/base/tf/token.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "motu/scene_sink.h"

namespace motu::usd {

/// A primvar that varies over a shape: a value for each of its Ptex faces, or four, at (0,0), (1,0), (0,1) and (1,1).
/// Strand i of some curves is face i. face_values.h makes these.
struct FaceValues {
  std::vector<Rgb> values;
  bool at_corners = false;
};

/// A number is given in all three channels.
using ShapeValue = std::variant<Rgb, FaceValues>;
/// A shape's primvar of that name, if it has one. It is asked only for colours and numbers, never for uvs.
using PrimvarLookup = std::function<std::optional<ShapeValue>(const pxr::TfToken&)>;

/// What a shape must bring for its textures to be found.
struct LookNeeds {
  struct Ptex {
    std::filesystem::path file;
    std::uint32_t faces = 0;
    bool of_triangles = false;
    friend bool operator==(const Ptex&, const Ptex&) = default;
  };

  /// The primvar to give as `uvs`. Empty if nothing reads any; "st" where the material does not say.
  pxr::TfToken uv_set;
  bool face_ids = false;          ///< Numbered as Ptex numbers them.
  bool face_coordinates = false;  ///< The place within each such face too. Implies `face_ids`.
  std::vector<Ptex> ptex;         ///< The files, whose faces should be the shape's.

  friend bool operator==(const LookNeeds&, const LookNeeds&) = default;
};

/// Every `TextureId` in it is an index into `textures`.
struct Look {
  std::string name;  ///< The material's path, or "displayColor".
  std::vector<Texture> textures;
  Material material;
  FloatInput alpha{1};
  std::optional<Emission> emission;
  std::optional<Displacement> displacement;
  /// The main colour comes from Ptex or from `FaceValues`, so shapes that differ only in that can share a material.
  bool has_shape_color = false;
  /// It has the island's shaders. That repeats a material for every mesh, since each has a Ptex file of its own.
  bool is_repeated = false;
  LookNeeds needs;
  /// Those that were looked up, found or not. If there are none, the look is the same for every shape.
  std::vector<pxr::TfToken> primvars;
};

/// A look whose material and textures are in a scene.
struct BoundLook {
  /// With `material`, `color`, `alpha`, `emission` and `displacement`. Curves must drop the last two.
  Appearance appearance;
  std::string name;  ///< For `Appearance::material_name`.
  LookNeeds needs;
};

}  // namespace motu::usd
