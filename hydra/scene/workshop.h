#pragma once
#include <functional>
#include <set>

#include "hydra/scene/body.h"
#include "motu/refine.h"
#include "motu/scene_edit.h"
#include "usd/looks/edited_looks.h"

namespace motu::hydra {

/// What one scene has been given, through all its versions.
struct Stock {
  struct Owner {
    std::uint32_t count;
    const Part* part;
  };

  std::vector<Texture> textures;
  std::map<std::uint32_t, Owner> owners;  ///< By the first of each run of shapes.
  std::set<ObjectId> assemblies;
  std::uint32_t shapes = 0, lights = 0;  ///< Removed ones included.
  std::uint64_t instances = 0;

  /// Null if the shape is gone.
  const Part* part_of(std::uint32_t shape) const;
};

/// Makes one version of a scene: the first through a `SceneBuilder`, and each later one through a `SceneEdit`.
class Workshop final : public usd::LookStore {
 public:
  /// It packs afresh if there is no `scene`. The references must outlive it.
  Workshop(Stock& stock, std::optional<Scene>& scene, Diagnostics& findings);
  ~Workshop() override;

  bool is_afresh() const { return builder_.has_value(); }
  /// Unless it packs afresh. An edit makes a new version even if it stays empty, so it starts at the first call.
  SceneEdit& edit();
  /// The version that is being edited.
  Outline outline() const { return Outline(*scene_); }
  Diagnostics& findings() const { return findings_; }

  TextureId add_texture(const Texture& texture) override;
  void set_textures(const std::map<TextureId, Texture>& textures) override;
  MaterialId add_material(const Material& material, std::string_view name) override;
  void set_material(MaterialId id, const Material& material) override;
  LightId add_light(const Light& light);

  /// `fill` gives `sink` all that the object holds, with the parent that it is told. It may make no other object here.
  ObjectId make_object(std::string_view name, const std::function<void(ObjectId parent)>& fill);
  /// Within `make_object`, or at any time if it packs afresh.
  SceneSink& sink() const;
  /// Makes the shapes that have this appearance the part's.
  void claim(Part& part, Appearance& appearance);
  /// Puts the object in the world, as its first copy there. The keys must pass `can_place`.
  void show(ObjectId object, TransformKeys keys);
  /// Frees an object if an edit made it. What shows it must have gone, but for the world.
  void discard(ObjectId object);
  /// Takes an object from `show` out of the world, and discards it.
  void withdraw(ObjectId object);
  /// Forgets whose the shapes are.
  void disown(const Copy& copy);

  /// Leaves the new version in the scene.
  void finish();

 private:
  class Line;

  /// An assembly must be finished before the edit is used.
  void when_edit_is_free(std::function<void()> change);

  Stock& stock_;
  std::optional<Scene>& scene_;
  Diagnostics& findings_;
  std::optional<SceneBuilder> builder_;
  std::optional<SceneEdit> edit_;
  std::unique_ptr<Line> line_;  ///< To the builder, or to the assembly that is being filled.
  std::vector<std::function<void()>> postponed_;
};

}  // namespace motu::hydra
