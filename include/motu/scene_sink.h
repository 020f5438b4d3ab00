#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "motu/lights.h"
#include "motu/materials.h"
#include "motu/transform.h"

namespace motu {

/// A group of shapes and instances. `world` is the one that is drawn.
enum class ObjectId : std::uint32_t { world = 0 };

/// Triangles, borrowed for the length of one call. Give a quad as two triangles in a row: it is stored as one.
/// The front is the side of `normals`, or else that of cross(b - a, c - a), before any transform.
struct Mesh {
  std::span<const Vec3f> positions;
  std::span<const std::uint32_t> indices;   ///< Three for each triangle.
  std::span<const Vec3f> normals;           ///< None, or one for each position.
  std::span<const Vec2f> uvs;               ///< Likewise. With none, each triangle has (0,0), (1,0), (1,1).
  std::span<const std::uint32_t> face_ids;  ///< None, or one for each triangle.
};

struct Emission {
  Rgb radiance{1, 1, 1};
  bool two_sided = false;
};

struct Appearance {
  MaterialId material{};
  std::optional<Emission> emission;  ///< From the front.
  bool reversed = false;             ///< Swaps front and back.
  bool hidden = false;               ///< No ray hits it. In the world, it still emits.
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

  /// An empty object. It may be instanced before it is filled.
  virtual ObjectId add_object(std::string_view name) = 0;
  /// Promises that nothing more will be added to `object`.
  virtual void close_object(ObjectId object) = 0;

  virtual void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                        const Appearance& appearance) = 0;
  /// A sphere about the origin, with its front outside, its poles on z, and u running from +x towards +y.
  virtual void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                          const Appearance& appearance) = 0;
  /// Instances nest up to 8 deep.
  virtual void add_instance(ObjectId parent, ObjectId object, const Transform& parent_from_object) = 0;
};

}  // namespace motu
