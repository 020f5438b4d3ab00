// `trianglemesh`, `plymesh`, `bilinearmesh`, `loopsubdiv`, `heightfield` and `nurbs`.
#include <algorithm>

#include "base/revolution.h"
#include "import/pbrt/grid_shapes.h"
#include "import/pbrt/patches.h"
#include "import/pbrt/refinement.h"
#include "import/pbrt/shape_reader.h"
#include "import/ply/ply.h"

namespace motu::pbrt {
namespace {

/// "leaf" for "plants/leaf.ply.gz".
std::string stem_of(const std::filesystem::path& path) {
  return (path.extension() == ".gz" ? path.stem() : path).stem().string();
}

class MeshReader {
 public:
  explicit MeshReader(ShapeReader& shape)
      : shape_(shape), p_(shape.p), context_(shape.context), appearance_(shape.appearance) {}

  void add_triangle_mesh() {
    Mesh mesh = read_inline_mesh(3);
    mesh.tangents = if_one_for_each<Vec3f>(p_.find("S", type::triple), mesh.positions.size(), "position");
    add(mesh);
  }

  void add_grid(const OwnedMesh& grid) { send_as_pbrt_would(grid.view(), {}); }

  void add_bilinear_mesh() {
    Mesh mesh = read_inline_mesh(4);
    std::vector<std::uint32_t> indices, face_ids, patches;
    for (std::size_t patch = 0; patch < mesh.indices.size() / 4; ++patch) {
      const std::uint32_t* corners = &mesh.indices[4 * patch];  // At (0,0), (1,0), (0,1) and (1,1).
      indices.insert(indices.end(), {corners[0], corners[1], corners[3], corners[0], corners[3], corners[2]});
      if (!mesh.face_ids.empty()) face_ids.insert(face_ids.end(), 2, mesh.face_ids[patch]);
      patches.push_back(2 * patch);
    }
    p_.ignore({"emissionfilename"});  // It only guides sampling.
    mesh.indices = indices;
    mesh.face_ids = face_ids;
    add(mesh, patches);
  }

  void add_ply_mesh() {
    const Parameter* file = p_.find("filename", type::string);
    if (!file) throw Error(p_.place, "the plymesh has no file; expected \"string filename\"");
    const std::optional<std::filesystem::path> path = context_.find_file(*file);
    if (!path) return read_without_geometry();
    TriangleMesh ply = at(file->place, [&] { return context_.mesh(*path); });
    const int keys = append_key_files(ply);
    Mesh mesh = ply.view();
    mesh.keys = keys;
    if (context_.v3()) ply.quads.clear();
    const std::string name = stem_of(*path);
    appearance_.name = name;
    add(mesh, ply.quads);
  }

  void add_loop_surface() {
    const Mesh cage = read_cage(3);
    appearance_.subdivision = subdivision_.read_loop(p_);
    appearance_.reversed = !appearance_.reversed;  // pbrt's limit normals face where the corners run clockwise.
    send_as_pbrt_would(cage, {});
  }

 private:
  /// Reads "P" and "indices", for faces of `corners` corners. A single face needs no indices.
  Mesh read_cage(std::size_t corners) const {
    static constexpr std::uint32_t single_face[] = {0, 1, 2, 3};
    const Parameter *positions = p_.find("P", type::triple), *indices = p_.find("indices", type::integer);
    Mesh mesh{array_of<Vec3f>(positions)};
    if (!positions) {
      context_.mistake(p_.place, "the {} has no positions; expected \"point3 P\"", shape_.kind);
    } else if (indices) {
      mesh.indices = vertex_numbers(indices, 1, mesh.positions.size());
    } else if (mesh.positions.size() == corners) {
      mesh.indices = std::span(single_face, corners);
    } else {
      context_.mistake(p_.place, "the {} has {} positions; expected {}, or \"integer indices\"", shape_.kind,
                       mesh.positions.size(), corners);
    }
    if (const std::size_t spare = mesh.indices.size() % corners) {
      context_.report(Finding::fallback, p_.place,
                      "\"indices\" has {} values; expected a multiple of {}. The rest are left out",
                      mesh.indices.size(), corners);
      mesh.indices = mesh.indices.first(mesh.indices.size() - spare);
    }
    return mesh;
  }

  /// pbrt goes on without an array of the wrong length.
  template <class T>
  std::span<const T> if_one_for_each(const Parameter* parameter, std::size_t count, std::string_view thing) const {
    const std::span<const T> values = array_of<T>(parameter);
    if (values.empty() || values.size() == count) return values;
    context_.report(Finding::fallback, parameter->place,
                    "\"{}\" has {} entries; expected {}, one for each {}. It is left out", parameter->name,
                    values.size(), count, thing);
    return {};
  }

  Mesh read_inline_mesh(std::size_t corners) const {
    Mesh mesh = read_cage(corners);
    const std::size_t vertices = mesh.positions.size();
    mesh.normals = if_one_for_each<Vec3f>(p_.find("N", type::triple), vertices, "position");
    const Parameter* uvs = p_.find(p_.has("uv") ? "uv" : "st", type::pair | type::real);
    const bool has_spare_uvs = context_.v3() && array_of<Vec2f>(uvs).size() > vertices;  // v3 allows that.
    mesh.uvs = has_spare_uvs ? array_of<Vec2f>(uvs).first(vertices) : if_one_for_each<Vec2f>(uvs, vertices, "position");
    mesh.face_ids =
        if_one_for_each<std::uint32_t>(p_.find("faceIndices", type::integer), mesh.indices.size() / corners, "face");
    if (const auto bad =
            std::ranges::find_if(mesh.face_ids, [](std::uint32_t id) { return (id & Mesh::subface) != 0; });
        bad != mesh.face_ids.end()) {
      throw Error(p_.place, "\"faceIndices\" has {}; expected 0 or more", static_cast<std::int32_t>(*bad));
    }
    return mesh;
  }

  /// Returns the number of keys. The normals move only if every file has them.
  int append_key_files(TriangleMesh& mesh) const {
    const Parameter* files = p_.find("keyfiles", type::string);
    if (!files) return 1;
    if (files->size() >= max_keys)
      throw Error(files->place, "\"keyfiles\" has {} names; expected at most {}", files->size(), max_keys - 1);
    const std::size_t vertices = mesh.positions.size();
    int keys = 1;
    for (const std::string& name : files->strings) {
      const std::optional<std::filesystem::path> path =
          context_.find_file({.name = files->name, .place = files->place, .strings = {name}});
      if (!path) continue;
      const TriangleMesh key = at(files->place, [&] { return read_ply_vertices(*path); });
      if (key.positions.size() != vertices)
        throw Error(files->place, "{} has {} vertices; expected {}, as at the first key", name, key.positions.size(),
                    vertices);
      mesh.positions.insert(mesh.positions.end(), key.positions.begin(), key.positions.end());
      if (!mesh.normals.empty()) mesh.normals.insert(mesh.normals.end(), key.normals.begin(), key.normals.end());
      ++keys;
    }
    if (mesh.normals.size() > vertices && mesh.normals.size() != mesh.positions.size()) mesh.normals.resize(vertices);
    return keys;
  }

  void read_inline_keys(Mesh& mesh) {
    const std::size_t vertices = mesh.positions.size();
    mesh.positions = shape_.with_later_keys(mesh.positions, "keyP", positions_);
    mesh.normals = shape_.with_later_keys(mesh.normals, "keyN", normals_);
    if (!positions_.empty()) mesh.keys = static_cast<int>(positions_.size() / vertices);
    if (!normals_.empty() && normals_.size() != mesh.positions.size())
      throw Error(p_.place, "\"keyN\" has {} entries; expected {}, as \"keyP\" has", normals_.size() - vertices,
                  mesh.positions.size() - vertices);
  }

  /// So that the other files that the shape lacks are listed too.
  void read_without_geometry() {
    for (const Parameter& parameter : p_.list) parameter.used |= parameter.is_extension;
    read_heights();
    shape_.read_appearance();
  }

  void read_heights() {
    appearance_.displacement =
        read_displacement(p_, !context_.v3() && shape_.kind == "plymesh", context_, shape_.textures);
  }

  /// `patches` lists the quads that v4 takes as bilinear patches, as in `TriangleMesh::quads`.
  void add(Mesh mesh, std::span<const std::uint32_t> patches = {}) {
    if (mesh.keys == 1) read_inline_keys(mesh);
    appearance_.subdivision = subdivision_.read_catmull_clark(p_, mesh.vertex_count());
    send_as_pbrt_would(mesh, patches);
  }

  void send_as_pbrt_would(Mesh mesh, std::span<const std::uint32_t> patches) {
    read_heights();
    shape_.read_appearance();
    if (mesh.indices.empty()) return;
    shape_.curves.flush();
    const bool needs_uvs = shape_.traits.textured || shape_.traits.anisotropic;
    if (!needs_uvs) mesh.tangents = {};
    orient_as_pbrt_would(mesh, patches.size());
    MeshFaces faces(mesh, patches);
    if (!patches.empty() && mesh.keys == 1 && !appearance_.displacement && !may_be_subdivided()) plan_cuts(faces);
    if (appearance_.emission && shape_.attributes.light->power > 0) return send_powered_faces(mesh, faces);
    if (!faces.has_cuts() && (patches.empty() || !mesh.uvs.empty() || !needs_uvs)) return send(mesh);
    SeparateFaces separate(mesh, needs_uvs);
    faces.for_each([&](const MeshFace& face) { separate.add(face); });
    if (!faces.has_cuts()) subdivision_.renumber(separate.sources(), mesh.vertex_count());
    send(separate.finish());
  }

  void orient_as_pbrt_would(const Mesh& mesh, std::size_t patches) {
    // A patch keeps its true tangents. A mesh has one rule, so it takes that of most of its faces.
    if (!appearance_.displacement && 3 * patches > mesh.indices.size() / 3)
      appearance_.tangent_rule = TangentRule::of_uvs;
    // v3's light samples, which bring most of a lamp's light, go by vertex normals as they are written.
    const bool has_normals = !mesh.normals.empty() || shape_.kind == "loopsubdiv";
    if (context_.v3() && appearance_.emission && has_normals && shape_.attributes.reversed)
      appearance_.reversed = !appearance_.reversed;
  }

  bool may_be_subdivided() const {
    return (appearance_.subdivision && appearance_.subdivision->level > 0) ||
           context_.send(p_.place, [](const SceneSink& sink) { return sink.subdivides_by_rule(); });
  }

  void plan_cuts(MeshFaces& faces) {
    const std::size_t added = faces.plan_cuts(shape_.traits.textured);
    if (added <= shape_.spare_quads) {
      shape_.spare_quads -= added;
      if (added > 0) appearance_.subdivision = nullptr;  // Its creases name vertices that are gone.
      return;
    }
    faces.drop_cuts();
    context_.report(Finding::note, p_.place,
                    "the scene has too many curved patches to cut them all; some are two triangles each");
  }

  /// v4 gives each face the whole of an area light's "power", so each has a radiance of its own.
  void send_powered_faces(const Mesh& mesh, const MeshFaces& faces) {
    if (appearance_.subdivision || appearance_.displacement)
      context_.unsupported(p_.place, "\"power\" on a subdivided or displaced mesh, drawn unrefined");
    appearance_.subdivision = nullptr;
    appearance_.displacement.reset();
    faces.for_each([&](const MeshFace& face) {
      SeparateFaces separate(mesh, true);
      separate.add(face);
      const Mesh alone = separate.finish();
      appearance_.emission = shape_.attributes.light->over(area_of(alone, shape_.transform.linear));
      send(alone);
    });
  }

  void send(const Mesh& mesh) {
    const auto send_as = [&](const Appearance& appearance) {
      context_.send(p_.place, [&](SceneSink& sink) {
        sink.add_mesh(shape_.attributes.parent, mesh, shape_.transform, appearance);
      });
    };
    if (!shape_.shadow_alpha || !appearance_.visibility.shadow) return send_as(appearance_);
    // A shape has one alpha, so a second one casts the shadow.
    Appearance seen = appearance_, caster = appearance_;
    seen.visibility.shadow = false;
    caster.visibility = {.camera = false, .bounce = false};
    caster.alpha = *shape_.shadow_alpha;
    caster.emission.reset();
    send_as(seen);
    send_as(caster);
  }

  ShapeReader& shape_;
  const Parameters& p_;
  Context& context_;
  Appearance& appearance_;
  SubdivisionRequest subdivision_;
  std::vector<Vec3f> positions_, normals_;  ///< Of all keys, if there are several inline.
};

}  // namespace

bool add_mesh(ShapeReader& shape) {
  MeshReader reader(shape);
  if (shape.kind == "trianglemesh")
    reader.add_triangle_mesh();
  else if (shape.kind == "plymesh")
    reader.add_ply_mesh();
  else if (shape.kind == "bilinearmesh")
    reader.add_bilinear_mesh();
  else if (shape.kind == "loopsubdiv")
    reader.add_loop_surface();
  else if (shape.kind == "heightfield")
    reader.add_grid(read_height_field(shape.p));
  else if (shape.kind == "nurbs")
    reader.add_grid(read_nurbs(shape.p));
  else
    return false;
  return true;
}

}  // namespace motu::pbrt
