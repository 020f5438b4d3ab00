#pragma once
#include "scene/area_lights.h"
#include "scene/scene_data.h"

namespace motu {

/// Objects that were packed as an import's are, but into the room of a finished scene, whose ids and lines they go on
/// with. The first object stands for its world. It has no materials or textures, and its lights are unfinished.
struct Assembly : PackedScene {
  std::shared_ptr<const PackedScene> host;
  std::vector<std::shared_ptr<const Assembly>> shown;  ///< The others that it has instances of.
  LitObjects lit;

  /// Holds most of the host's room until `trim`.
  explicit Assembly(const std::shared_ptr<const PackedScene>& scene) : Assembly(scene, scene->room.take_most()) {}
  ~Assembly() { host->room.give_back(lines_); }
  Assembly(const Assembly&) = delete;
  Assembly& operator=(const Assembly&) = delete;

  /// Once its block is whole.
  void trim() {
    const std::size_t used = block.data() + block.size() - lines_.data();
    host->room.give_back(lines_.subspan(used));
    lines_ = lines_.first(used);
  }

  std::uint32_t last_object() const { return directory.first_object + directory.objects.count - 1; }
  std::uint32_t end_of_shapes() const { return directory.first_shape + directory.shapes.count; }

 private:
  Assembly(const std::shared_ptr<const PackedScene>& scene, std::span<std::byte> lines)
      : PackedScene(scene->block, lines), host(scene), lines_(lines) {}

  std::span<std::byte> lines_;
};

/// The first of `assemblies` whose key is `id` or more; null if there is none.
inline std::shared_ptr<const Assembly> assembly_from(
    const SharedMap<std::uint32_t, std::shared_ptr<const Assembly>>& assemblies, std::uint32_t id) {
  std::shared_ptr<const Assembly> found;
  assemblies.visit_from(id, [&](std::uint32_t, const std::shared_ptr<const Assembly>& assembly) {
    found = assembly;
    return false;
  });
  return found;
}

}  // namespace motu
