#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "motu/lights.h"
#include "motu/materials.h"
#include "motu/media.h"
#include "motu/motion.h"
#include "motu/shapes.h"
#include "motu/visibility.h"

namespace motu {

/// A group of shapes and instances. `world` is the one that is drawn.
enum class ObjectId : std::uint32_t { world = 0 };

struct Emission {
  Rgb radiance{1, 1, 1};
  bool two_sided = false;
  TextureId texture = TextureId::none;  ///< Multiplies `radiance`.
  LightControls controls;
  Shaping shaping;
  bool ghost = false;  ///< Bounce rays take its light and go straight on, as if the shape had no material.
};

/// Moves a mesh's vertices along their normals by `height * scale + offset`, in the mesh's own units.
struct Displacement {
  TextureId height = TextureId::none;
  float scale = 1, offset = 0;
  /// If positive, triangles are first split until no edge is longer than this in the parent's units.
  float edge_length = 0;
};

struct Subdivision;

struct Appearance {
  MaterialId material{};
  std::optional<Emission> emission;  ///< From the front.
  bool reversed = false;             ///< Swaps front and back.
  Visibility visibility;             ///< A shape that no ray sees still emits.
  /// Replaces the material's main colour, so that shapes which differ only in their Ptex files share a material.
  TextureId color = TextureId::none;
  FloatInput alpha{1};  ///< The chance that a ray stops here; the rest go on as if nothing were there.
  LightChannels lit_by = default_channels;
  // A `Refiner` applies these two to a mesh and removes them; other sinks refuse them.
  const Subdivision* subdivision = nullptr;  ///< Borrowed for the call.
  std::optional<Displacement> displacement;
  std::string_view name;  ///< For messages, patterns and id layers. Borrowed for the call.
  /// If set, patterns take it for the material's name: several of a file's materials may have become one. Borrowed.
  std::string_view material_name;
  std::string_view file;  ///< Where the shape is defined, if anywhere. Borrowed.
  MediumBoundary media;
  TangentRule tangent_rule = TangentRule::of_uvs;
};

/// What an instance changes in all that it shows.
struct InstanceControls {
  Visibility visibility;                ///< A ray sees a shape if it sees it and every instance around it.
  std::optional<LightChannels> lit_by;  ///< Replaces the shapes' own. The innermost instance that has one counts.

  friend bool operator==(const InstanceControls&, const InstanceControls&) = default;
};

/// What importers and generators stream a scene into. Use from one thread at a time.
/// A call that is given bad data throws `Error`, without a location, and adds nothing.
class SceneSink {
 public:
  SceneSink() = default;
  SceneSink(const SceneSink&) = delete;
  SceneSink& operator=(const SceneSink&) = delete;
  virtual ~SceneSink() = default;

  /// Textures and materials refer only to textures added before them.
  virtual TextureId add_texture(const Texture& texture) = 0;
  virtual MaterialId add_material(const Material& material, std::string_view name) = 0;
  virtual void add_light(const Light& light) = 0;
  /// A sink that cannot hold media, such as an edit's, returns none.
  virtual MediumId add_medium(const Medium& /*medium*/) { return MediumId::none; }
  /// The rays of every camera start in this medium.
  virtual void surround_cameras(MediumId /*medium*/) {}

  /// An empty object. It may be instanced before it is filled.
  virtual ObjectId add_object(std::string_view name) = 0;
  /// Promises that nothing more will be added to `object`.
  virtual void close_object(ObjectId object) = 0;
  /// Asks that `object` be packed even if nothing shows it, because edits or the frames of a shot will, about `uses`
  /// more times. Sinks that pack nothing ignore it.
  virtual void keep_object(ObjectId /*object*/, double /*uses*/) {}
  /// Whether meshes may be subdivided without asking for it. Their faces should then come whole.
  virtual bool subdivides_by_rule() const { return false; }

  virtual void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                        const Appearance& appearance) = 0;
  /// Curves cannot emit.
  virtual void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                          const Appearance& appearance) = 0;
  /// A sphere about the origin, with its front outside, its poles on z, and u running from +x towards +y.
  virtual void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                          const Appearance& appearance) = 0;
  /// A disk about the origin in the plane z = 0, with its front towards +z, u as on a sphere, and v from 0 at the rim
  /// to 1 at the centre.
  virtual void add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                        const Appearance& appearance) = 0;
  /// Exact, as spheres are. One that emits becomes a fine mesh, as do all in a sink that does not override this.
  virtual void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                              const Appearance& appearance) {
    add_as_mesh(parent, revolution, parent_from_revolution, appearance);
  }
  /// Instances nest up to 8 deep. To move a shape without deforming it, put it in an instance with several keys.
  virtual void add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                            const InstanceControls& controls = {}) = 0;

 protected:
  void add_as_mesh(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                   const Appearance& appearance);
};

}  // namespace motu
