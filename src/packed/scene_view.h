#pragma once
#include "packed/geometry_records.h"
#include "packed/light_records.h"
#include "packed/material_records.h"
#include "packed/texture_records.h"

namespace motu {

/// All that kernels read of a scene.
struct SceneView {
  GeometryView geometry;
  MaterialTable materials;
  TextureTable textures;
  LightTable lights;
  bool has_emitting_surfaces = false;  ///< That a ray can hit.
};

}  // namespace motu
