// Lights, cameras and render settings, which are all in the island's top layer.
#pragma once
#include <map>
#include <vector>

#include "motu/scene_sink.h"
#include "motu/settings.h"
#include "usd/writer/layer.h"

namespace motu::usd_out {

class Rig {
 public:
  void add_sky(const Light& light);
  void add_key_light(const Mesh& mesh, const Transform& world_from_mesh, const Appearance& appearance);
  /// All that is below `prim` is lit by `channels`, which include the default one.
  void link(const pxr::SdfPath& prim, LightChannels channels);

  /// Writes the skies' maps too.
  void define_in(const Layer& island, const SceneSettings& settings, const std::filesystem::path& top_folder) const;

 private:
  struct KeyLight {
    std::string name;
    Vec2f size;
    Transform world_from_light;
    Emission emission;
  };

  void define_key_light(const Prim& lights, const KeyLight& light) const;

  std::vector<EnvironmentLight> skies_;
  std::vector<KeyLight> key_lights_;
  std::map<pxr::SdfPath, LightChannels> links_;
};

}  // namespace motu::usd_out
