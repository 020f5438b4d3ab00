#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motu/scene_sink.h"
#include "packed/texture_records.h"
#include "shading/lights/environment_store.h"
#include "shading/lights/light_forest.h"
#include "shading/lights/light_hierarchy.h"

namespace motu {

/// Collects a scene's lights, and owns what a `LightTable` views. A call that throws `Error` adds nothing.
class LightStore {
 public:
  /// Consecutive lights.
  struct Range {
    std::int32_t first, end;
  };
  /// What a finished store holds besides its table, or in it, from which its trees can be built again.
  struct Sources {
    std::size_t emitters, flats, triangle_keys, mappings, spheres, spots;
    ArrayView<Range> objects;
    LightHierarchy::Sources hierarchy;
  };
  /// What `add_object` adds to the indices of another store.
  struct Offsets {
    std::int32_t object, light, emitter;
  };

  LightStore() = default;
  /// An unfinished copy of the emitting shapes of a finished store, with the same indices. Its other lights are gone.
  LightStore(const LightTable& table, const Sources& sources);

  /// In the world. Environments add up.
  void add(const Light& light);
  /// One for each emitting shape.
  std::int32_t add_emitter(const Emission& emission);
  /// Before the emitter's shape is added: whether bounce rays can hit that, and its alpha texture or -1.
  void describe_surface(std::int32_t emitter, bool hittable, std::int32_t alpha_texture);
  bool is_textured(std::int32_t emitter) const;
  /// Whether bounce rays alone would bring all of the emitter's light.
  bool is_found_by_rays(std::int32_t emitter) const;

  /// Changes an emitter but for its textures. `first_light` is that of its shape, or -1.
  void set_emitter(std::int32_t emitter, std::int32_t first_light, const Emission& emission, bool hittable);
  /// Gives an emitter other textures, where it has any.
  void set_textures(std::int32_t emitter, TextureId texture, TextureId alpha);

  /// The index of the next light.
  std::int32_t next() const { return static_cast<std::int32_t>(local_.size()); }
  /// Takes lights out of the world, and returns the number of an object that has them, with `origin` as its zero.
  std::int32_t make_object(Range lights, const Vec3d& origin = {0, 0, 0});
  /// The lights of the shape that starts at `first_light`.
  Range lights_of_shape(std::int32_t first_light) const;
  /// Copies all the shapes of a store that is unfinished and has no objects, into the world.
  Offsets add_shapes(const LightStore& shapes);
  /// The same, into an object.
  Offsets add_object(const LightStore& shapes, const Vec3d& origin);

  /// These return the light's index; consecutive calls give consecutive indices. A shape that is degenerate, black or
  /// not finite has an index too, but is never sampled. A triangle's front is cross(b - a, c - a).
  std::int32_t add_triangle(std::int32_t emitter, const std::array<Vec3d, 3>& corners,
                            const LightMappingRecord& mapping = {});
  /// Two or more keys, all finite, and relative to `origin`.
  std::int32_t add_triangle(std::int32_t emitter, const Vec3d& origin, std::span<const TriangleKeyRecord> keys,
                            const LightMappingRecord& mapping = {});
  /// It may be an ellipsoid. Its front is outside unless it is `reversed`.
  std::int32_t add_sphere(std::int32_t emitter, const Transform& from_unit_sphere, bool reversed);
  /// It may be an ellipse. Its front is towards its own +z unless it is `reversed`.
  std::int32_t add_disk(std::int32_t emitter, const Transform& from_unit_disk, bool reversed);

  /// Builds the light trees and the sky's tables. Call it once, after the last light. `hierarchy` places the objects,
  /// relative to `anchor`, but where `edits` hide them.
  void finish(const TextureTable& textures, LightHierarchy hierarchy = {}, const Vec3d& anchor = {},
              const EditView& edits = {});
  /// After `finish`; valid while this store lives.
  LightTable table() const;
  Sources sources() const;

  /// Each emitting triangle counts as one light, however often it is instanced.
  std::size_t size() const { return distant_.size() + environment_count_ + local_.size() - placement_count_; }
  std::size_t bytes() const;  ///< Of the table.
  std::size_t source_bytes() const { return bytes_in(objects_) + hierarchy_.source_bytes(); }

  /// Calls `visit(pointer, vector)` for each of the table's pointers, so that the scene cache can store what they
  /// point to, and point them into its file.
  void visit_arrays(LightTable& table, auto& visit) const {
    visit(table.distant, distant_);
    visit(table.emitters, emitters_);
    visit(table.shapings, shapings_);
    visit(table.shadows, shadows_);
    visit(table.local, local_);
    visit(table.flats, flats_);
    visit(table.triangle_keys, triangle_keys_);
    visit(table.mappings, mappings_);
    visit(table.spheres, spheres_);
    visit(table.spots, spots_);
    hierarchy_.visit_arrays(table, visit);
    forest_.visit_arrays(table.tree, visit);
    sky_.visit_arrays(table.sky, visit);
  }
  void visit_arrays(Sources& sources, auto& visit) const {
    visit(sources.objects.first, objects_);
    hierarchy_.visit_arrays(sources.hierarchy, visit);
  }

 private:
  void add_kind(const PointLight& light);
  void add_kind(const SpotLight& light);
  void add_kind(const DistantLight& light);
  void add_kind(const EnvironmentLight& light);
  void add_point(const char* kind, const Vec3d& position, const Emission& emission, int flags, std::size_t shape);
  void set_look(std::int32_t emitter, const Emission& emission);
  std::int32_t add_flat(std::int32_t emitter, const Vec3d& origin, const Vec3d& edge1, const Vec3d& edge2, int flags);
  std::int32_t add_local(std::int32_t emitter, const Vec3d& position, int flags, std::size_t shape);
  void map_last(const LightMappingRecord& mapping);
  int shape_flags(std::int32_t emitter, bool reversed) const;

  std::vector<DistantLightRecord> distant_;
  std::vector<EmitterRecord> emitters_;
  // Each of these two is empty, or has an entry for each emitter.
  std::vector<ShapingRecord> shapings_;
  std::vector<Shadows> shadows_;
  std::vector<LocalLightRecord> local_;
  std::vector<FlatLightRecord> flats_;
  std::vector<TriangleKeyRecord> triangle_keys_;
  std::vector<LightMappingRecord> mappings_;
  std::vector<SphereLightRecord> spheres_;
  std::vector<SpotLightRecord> spots_;
  std::vector<Range> objects_;  ///< In `local_`. The rest are the world's.
  LightHierarchy hierarchy_;
  LightForest forest_;
  EnvironmentStore sky_;
  std::size_t environment_count_ = 0, placement_count_ = 0;
  LightTable noted_{};  ///< Only what kinds of controls, textures and ghosts it has.
};

/// The inverse of `LightStore::add_emitter`.
Emission emission_of(const LightTable& lights, std::int32_t index);

}  // namespace motu
