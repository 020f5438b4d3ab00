#pragma once
#include "motu/scene.h"
#include "packed/scene_view.h"
#include "scene/block.h"
#include "shading/lights/light_store.h"
#include "shading/materials/material_store.h"
#include "texture/texture_store.h"

namespace motu {

/// Owns what `view` points to.
struct SceneData {
  Block block;
  MaterialStore materials;
  TextureStore textures;
  LightStore lights;
  SceneView view;
  SceneSummary summary;
};

}  // namespace motu
