#pragma once
#include <optional>
#include <string_view>

#include "import/pbrt/lights.h"
#include "import/pbrt/materials.h"

namespace motu::pbrt {

/// What a shape takes from the directives before it, besides its transform.
struct ShapeAttributes {
  ObjectId parent = ObjectId::world;
  int material = Materials::initial;
  std::optional<AreaLight> light;
  bool reversed = false;
};

void add_shape(std::string_view kind, const Parameters& parameters, const Transform& parent_from_shape,
               const ShapeAttributes& attributes, Context& context, Textures& textures, Materials& materials);

}  // namespace motu::pbrt
