#pragma once
#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "base/shared_map.h"
#include "motu/scene.h"
#include "motu/settings.h"
#include "packed/scene_view.h"
#include "scene/block.h"
#include "scene/directory.h"
#include "scene/edit_room.h"
#include "scene/name_store.h"
#include "shading/lights/light_store.h"
#include "shading/materials/material_store.h"
#include "shading/media/medium_store.h"
#include "texture/texture_store.h"

namespace motu {

struct LastBake;

/// A scene as it was imported. The scene cache keeps the tables, the summary and what the stores list; in a scene from
/// there, the stores are empty and the block is the entry.
struct PackedScene {
  PackedScene() = default;
  explicit PackedScene(std::size_t mapped_bytes) : block(mapped_bytes) {}
  PackedScene(const Block& host, std::span<std::byte> part) : block(host, part) {}

  Block block;
  std::jthread reader;    ///< Of the cache entry, ahead of the rays.
  bool is_paged = false;  ///< That does not fit in memory, so rays wait for the disk.
  mutable EditRoom room{block};
  /// Of any version. It is kept because a map is traced in bands, and a bake may have many maps.
  mutable std::atomic<std::shared_ptr<const LastBake>> last_bake;
  SceneSummary summary;
  std::vector<std::string> files;  ///< Those that define shapes. The first is empty.

  LightStore light_store;
  MediumStore medium_store;
  NameStore name_store;
  DirectoryStore directory_store;

  SceneView view;  ///< Without materials or textures.
  LightStore::Sources light_sources{};
  NameTable names;
  Directory directory;
};

struct Assembly;
struct Edits;
class SceneFollower;

/// Each call gives a higher one.
std::uint64_t new_scene_version();

/// One version of a scene. It keeps alive what `view` points to.
struct SceneData {
  std::shared_ptr<const PackedScene> packed;
  std::shared_ptr<const MaterialStore> materials;
  std::shared_ptr<const TextureStore> textures;
  std::shared_ptr<const Edits> edits;  ///< Null until there are any.
  SharedMap<std::uint32_t, std::string> added_object_names, added_shape_names;
  /// By the ids of their last objects; and of their last shapes, if they have any.
  SharedMap<std::uint32_t, std::shared_ptr<const Assembly>> assemblies, assemblies_by_shape;
  std::shared_ptr<const SceneSummary> frame_summary;  ///< Null unless a frame has added to what was imported.
  std::vector<Camera> cameras;
  std::shared_ptr<const SceneFollower> follower;  ///< Null unless other processes keep a copy of this version.
  SceneView view;
  std::uint64_t version = new_scene_version(), sight_version = version;

  /// What packed the object or shape: the import or an assembly. Null if neither did.
  const PackedScene* home_of_object(std::uint32_t id) const;
  const PackedScene* home_of_shape(std::uint32_t id) const;
  // As in `Scene`.
  std::string_view object_name(ObjectId object) const;
  std::string_view shape_name(std::uint32_t shape) const;
};

/// The first version. The stores are finished.
Scene make_scene(std::shared_ptr<const PackedScene> packed, MaterialStore materials, TextureStore textures);
/// Sets all of `view` that follows from them.
void set_materials(const MaterialStore& materials, SceneView& view);

}  // namespace motu
