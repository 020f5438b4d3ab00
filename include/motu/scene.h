#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/scene_sink.h"

namespace motu {

struct SceneSummary {
  /// Doubles, because nested instances can multiply past 64 bits.
  struct Counts {
    double shapes = 0, triangles = 0, spheres = 0, disks = 0, curve_segments = 0, instances = 0;
    double quads = 0;        ///< Pairs among `triangles` that are stored as one.
    double revolutions = 0;  ///< Those that emit are among `triangles` instead.
  };
  struct Bytes {
    std::uint64_t nodes = 0, geometry = 0, attributes = 0, instances = 0, textures = 0, lights = 0;
    std::uint64_t directory = 0;  ///< Names, and what edits need. No ray reads it.
    std::uint64_t media = 0;
    std::uint64_t stand_ins = 0;
    std::uint64_t packed() const { return nodes + geometry + attributes + instances + stand_ins; }
  };
  Counts unique, instanced;
  Bytes bytes;
  std::uint64_t materials = 0, textures = 0, lights = 0;
  Vec3d lower{0, 0, 0}, upper{0, 0, 0};  ///< World bounds; both zero if there is no geometry.
  bool moves = false;
  std::vector<std::string> object_names;  ///< `ObjectId` i is entry i - 1.
};

struct SceneData;

/// One version of a packed scene. Copies share it, and it never changes: a `SceneEdit` makes another.
class Scene {
 public:
  explicit Scene(std::shared_ptr<const SceneData> data) : data_(std::move(data)) {}

  /// Of the scene as it was loaded, at its frame, without its edits.
  const SceneSummary& summary() const;
  /// No other version of any scene in this process has the same.
  std::uint64_t version() const;
  /// Where two versions agree in this, a ray finds the same `Hit` in both, and either keeps what that points to alive.
  /// Edits of lights, materials and cameras keep it.
  std::uint64_t sight_version() const;
  /// "world" for the world.
  std::string_view object_name(ObjectId object) const;
  /// `shape` counts the calls that added a shape. Its `Appearance::name`, or else its material's name.
  std::string_view shape_name(std::uint32_t shape) const;
  const SceneData& data() const { return *data_; }  ///< For the library's own use.

 private:
  std::shared_ptr<const SceneData> data_;
};

struct BuilderOptions {
  /// The bytes that the scene may take while it is built. By default, what the machine and the cgroup have left.
  std::optional<std::uint64_t> memory;
  /// An object with over four times this many quads, instances and so on is built in pieces of about this size.
  std::size_t piece_primitives = 1 << 17;
  /// Closed objects wait for `finish`, which knows how often each is shown, until they hold about this many quads.
  std::size_t waiting_quads = 1 << 22;
  bool lod = false;  ///< Adds the stand-ins that `RenderSettings::lod` uses. They take under a quarter more memory.
};

/// Packs what it is given into a `Scene`. The result does not depend on the number of threads.
/// In a large scene, other threads pack each closed object while the calls go on. A call throws `Error`, with what
/// takes the room, as soon as the scene cannot fit in memory; the builder is then spent.
class SceneBuilder final : public SceneSink {
 public:
  /// `diagnostics` hears of geometry that cannot be drawn, and must outlive the builder.
  explicit SceneBuilder(Diagnostics& diagnostics, const BuilderOptions& options = {});
  ~SceneBuilder() override;

  TextureId add_texture(const Texture& texture) override;
  MaterialId add_material(const Material& material, std::string_view name) override;
  void add_light(const Light& light) override;
  MediumId add_medium(const Medium& medium) override;
  void surround_cameras(MediumId medium) override;
  ObjectId add_object(std::string_view name) override;
  void close_object(ObjectId object) override;
  void keep_object(ObjectId object, double uses) override;
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) override;
  void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                  const Appearance& appearance) override;
  void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                  const Appearance& appearance) override;
  void add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                const Appearance& appearance) override;
  void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                      const Appearance& appearance) override;
  void add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                    const InstanceControls& controls = {}) override;

  /// Builds the trees on all threads, and leaves the builder spent. Throws `Error` if objects contain
  /// each other or nest too deeply.
  Scene finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
