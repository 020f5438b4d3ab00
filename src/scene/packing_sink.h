#pragma once
#include <map>

#include "scene/early_packer.h"
#include "scene/memory_ledger.h"
#include "scene/scene_data.h"

namespace motu {

/// Takes in objects, shapes and instances, and packs them. An import and an assembly share it; they differ in where
/// their materials, textures and lights go.
class PackingSink : public SceneSink {
 public:
  ~PackingSink() noexcept override = default;

  ObjectId add_object(std::string_view name) final;
  void close_object(ObjectId object) final;
  void keep_object(ObjectId object, double uses) final;
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) final;
  void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                  const Appearance& appearance) final;
  void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                  const Appearance& appearance) final;
  void add_disk(ObjectId parent, double radius, const Transform& parent_from_disk, const Appearance& appearance) final;
  void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                      const Appearance& appearance) final;
  void add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                    const InstanceControls& controls = {}) override;

 protected:
  /// Ids start where the directory of `scene` says. `view` is told what the shapes need. It and
  /// `diagnostics` must outlive this.
  PackingSink(std::shared_ptr<PackedScene> scene, SceneView& view, Diagnostics& diagnostics,
              const BuilderOptions& options);

  virtual std::size_t material_count() const = 0;
  virtual std::size_t texture_count() const = 0;
  virtual bool passes_shadows(MaterialId material) = 0;
  /// In the scene's `NameStore`.
  virtual std::uint32_t name_of(MaterialId material) = 0;
  /// An object whose id comes before this sink's own, or null if it cannot be shown. Asked once for each.
  virtual const ObjectEntry* find_foreign(ObjectId /*object*/) { return nullptr; }
  /// Called once by `pack`, when the objects in `order` are baked.
  virtual void add_lamps(std::span<const std::uint32_t> order) = 0;

  /// Builds the trees on all threads, and sets the scene's names, files, directory, and its summary of geometry.
  PackedTotals pack();
  /// In `drafts_`. Throws `Error` if there is no such object.
  std::uint32_t place_of(ObjectId object);

  std::shared_ptr<PackedScene> scene_;
  Diagnostics& diagnostics_;
  Drafts drafts_;  ///< The world is the first.

 private:
  std::uint32_t open_place_of(ObjectId object);
  Shape make_shape(Appearance appearance);
  template <class Add>
  void add_shape(ObjectId parent, const Appearance& appearance, const Add& add);
  /// `revolution` is null for a whole sphere or disk.
  void add_quadric(ObjectId parent, bool is_disk, const UnitRevolution* revolution, Transform parent_from_unit,
                   const Appearance& appearance);
  void restore_origin(std::uint32_t place, std::vector<std::uint32_t>& order);

  SceneView& view_;
  BuilderOptions options_;
  std::uint32_t first_object_, first_shape_;
  std::vector<std::uint32_t> own_places_{0};  ///< By id, from `first_object_`.
  std::unordered_map<std::uint32_t, std::uint32_t> foreign_places_;
  EarlyPacker early_packer_{scene_->block, options_};
  MemoryLedger ledger_;
  std::map<float, TextureId> constant_alphas_;
  std::map<std::string, std::uint32_t, std::less<>> files_{{"", 0}};
};

}  // namespace motu
