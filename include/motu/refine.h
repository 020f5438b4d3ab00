// Subdivision and displacement; see docs/subdivision.md.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "motu/diagnostics.h"
#include "motu/scene_filter.h"

namespace motu {

struct Cage;

/// How a mesh becomes a smooth surface. The defaults are USD's. The spans are borrowed for the length of one call.
struct Subdivision {
  enum class Scheme : std::uint8_t {
    catmull_clark,
    /// Without a `cage` it is pbrt's `loopsubdiv`, which reads only `level`, positions and indices, and welds nothing.
    loop,
    bilinear,  ///< Needs a `cage`.
    none,      ///< The mesh is meant as it is, so no rule subdivides it.
  };
  enum class Boundary : std::uint8_t {
    none,               ///< Faces that touch a border are not drawn.
    edges,              ///< Borders are smooth curves.
    edges_and_corners,  ///< The same, but a vertex with only one face stays in place.
  };
  /// Where uvs are interpolated linearly rather than smoothly: USD's `faceVaryingLinearInterpolation`.
  enum class LinearUvs : std::uint8_t { none, corners_only, corners_plus1, corners_plus2, boundaries, all };

  /// A sharpness of s holds for the first s levels. From this one on, it holds for ever.
  static constexpr float infinitely_sharp = 10;
  struct Crease {
    std::uint32_t from, to;  ///< The vertices at the ends of one edge.
    float sharpness = infinitely_sharp;
  };
  struct Corner {
    std::uint32_t vertex;
    float sharpness = infinitely_sharp;
  };

  Scheme scheme = Scheme::catmull_clark;
  int level = 2;  ///< Each edge is cut into 2^level.
  Boundary boundary = Boundary::edges_and_corners;
  LinearUvs linear_uvs = LinearUvs::corners_plus1;
  std::span<const Crease> creases;
  std::span<const Corner> corners;
  /// The polygons that the mesh's triangles stand for, if they are known. Above level 0 they are subdivided in its
  /// place, and creases and corners name their vertices. If they cannot be, the mesh is kept and that is reported.
  const Cage* cage = nullptr;
  LinearUvs linear_bake_uvs = LinearUvs::corners_plus1;
};

/// Polygons that control a smooth surface, borrowed for the length of one call.
struct Cage {
  std::span<const Vec3f> positions;           ///< Every vertex at the first key, then at the second, and so on.
  std::span<const std::uint32_t> face_sizes;  ///< 3 or more each.
  std::span<const std::uint32_t> indices;     ///< The corners of each face in turn, anticlockwise from the front.
  std::span<const Vec2f> uvs;                 ///< May be empty.
  std::span<const std::uint32_t> uv_indices;  ///< One for each corner, or none to use `indices`.
  std::span<const std::uint32_t> holes;       ///< Faces that shape the surface but are not drawn.
  int keys = 1;
  std::span<const std::uint32_t> part;  ///< If there are any, only these faces are drawn.
  std::span<const Vec2f> bake_uvs;      ///< These two are as `uvs` and `uv_indices`, for `Mesh::bake_uvs`.
  std::span<const std::uint32_t> bake_uv_indices;
};

/// A `Mesh` that owns its arrays.
struct OwnedMesh {
  std::vector<Vec3f> positions;
  std::vector<std::uint32_t> indices;
  std::vector<Vec3f> normals;
  std::vector<Vec2f> uvs;
  std::vector<std::uint32_t> face_ids;
  int keys = 1;
  std::optional<int> face_level;
  std::vector<Vec2f> bake_uvs;

  Mesh view() const { return {positions, indices, normals, uvs, face_ids, keys, face_level, {}, bake_uvs}; }
};

/// Points and normals of the limit surface, on all threads, at a level of 1 or more. The result has a `face_level`,
/// and Ptex's face ids: one for a quad, and n subfaces for any other face of n corners, holes included. Under Loop's
/// scheme each triangle has one id, there is no `face_level`, and the places within triangles stand in for missing uvs.
/// Throws `Error`, before doing the work, if the cage is malformed or the result would not fit in memory.
OwnedMesh subdivide(const Cage& cage, const Subdivision& subdivision);

/// Sets the level of the meshes that it matches, whatever the scene asks for. Level 0 leaves them as they are.
struct SubdivisionRule {
  int level = 0;
  /// A glob over a mesh's name (or else its material's) and its object's. Empty matches every mesh that does not emit,
  /// and every one that has a `Subdivision::cage`.
  std::string pattern;

  /// From "N" or "N:PATTERN". Throws `Error`.
  static SubdivisionRule parse(std::string_view text);
};

struct RefinerOptions {
  std::vector<SubdivisionRule> rules;  ///< The last one that matches counts.
  /// What `estimated_bytes` may come to. By default, what the machine and the cgroup have left.
  std::optional<std::uint64_t> memory;
  std::optional<std::uint64_t> texture_memory;  ///< Bounds the cache of height textures, in bytes.
};

/// Stands in front of another sink, and applies `Appearance::subdivision`, `Appearance::displacement` and the rules.
/// Meshes that need any of them are kept back until `finish`, which must be called. All else passes at once.
/// `finish` calls the next sink from any thread, one at a time.
class Refiner final : public SceneFilter {
 public:
  /// `next` and `diagnostics` must outlive the refiner.
  Refiner(SceneSink& next, Diagnostics& diagnostics, RefinerOptions options = {});
  ~Refiner() override;

  TextureId add_texture(const Texture& texture) override;
  MaterialId add_material(const Material& material, std::string_view name) override;
  ObjectId add_object(std::string_view name) override;
  void close_object(ObjectId object) override;
  bool subdivides_by_rule() const override;
  void add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                const Appearance& appearance) override;
  void add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                  const Appearance& appearance) override;
  void add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                  const Appearance& appearance) override;
  void add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                const Appearance& appearance) override;
  void add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                      const Appearance& appearance) override;
  void add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                    const InstanceControls& controls = {}) override;

  /// About the most bytes that `finish`, and then a `SceneBuilder`'s, would add to what is held now.
  double estimated_bytes() const;

  /// Refines the meshes on all threads, passes them on, reports patterns that matched nothing, and leaves the refiner
  /// spent. Throws `Error` before refining any if the scene would not fit in memory.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu
