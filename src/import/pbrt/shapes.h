#pragma once
#include <optional>
#include <string_view>

#include "import/pbrt/curve_batch.h"
#include "import/pbrt/lights.h"
#include "import/pbrt/materials.h"
#include "import/pbrt/media.h"

namespace motu::pbrt {

/// What a shape takes from the directives before it, besides its transform.
struct ShapeAttributes {
  ObjectId parent = ObjectId::world;
  int material = Materials::initial;
  std::optional<AreaLight> light;
  bool reversed = false;
  MediumInterface media;
};

/// Reads `Shape`.
struct Shapes {
  Context& context;
  Textures& textures;
  Materials& materials;
  Controls& controls;
  CurveBatch& curves;
  NamedMedia& media;
  std::size_t spare_quads = 1 << 21;  ///< How many more the cutting of curved patches may add to the scene.

  void add(std::string_view kind, const Parameters& parameters, const Transform& parent_from_shape,
           const ShapeAttributes& attributes);
};

}  // namespace motu::pbrt
