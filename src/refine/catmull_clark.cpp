// Each face's limit surface is evaluated on a grid by OpenSubdiv's Bfr. Unlike refining level by level, that is exact
// at semi-sharp creases, gives each side of a sharp one its own normal, needs no memory beyond the result, and lets
// threads take a face each.
#include "refine/catmull_clark.h"

#include <opensubdiv/bfr/refinerSurfaceFactory.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <stdexcept>

#include "refine/face_surface.h"
#include "refine/parallel.h"
#include "refine/weld.h"

namespace motu {
namespace {

namespace bfr = OpenSubdiv::Bfr;
namespace far = OpenSubdiv::Far;
namespace sdc = OpenSubdiv::Sdc;

std::unique_ptr<far::TopologyRefiner> make_topology(const Cage& cage, const Subdivision& subdivision) {
  const auto ints = [](std::span<const std::uint32_t> values) { return reinterpret_cast<const int*>(values.data()); };
  std::vector<std::uint32_t> crease_ends, corners;
  std::vector<float> crease_sharpness, corner_sharpness;
  for (const Subdivision::Crease& crease : subdivision.creases) {
    crease_ends.insert(crease_ends.end(), {crease.from, crease.to});
    crease_sharpness.push_back(std::min(crease.sharpness, Subdivision::infinitely_sharp));
  }
  for (const Subdivision::Corner& corner : subdivision.corners) {
    corners.push_back(corner.vertex);
    corner_sharpness.push_back(std::min(corner.sharpness, Subdivision::infinitely_sharp));
  }
  far::TopologyDescriptor::FVarChannel uvs;
  uvs.numValues = static_cast<int>(cage.uvs.size());
  uvs.valueIndices = ints(cage.uv_indices.empty() ? cage.indices : cage.uv_indices);

  far::TopologyDescriptor description;
  description.numVertices = static_cast<int>(cage.positions.size() / cage.keys);
  description.numFaces = static_cast<int>(cage.face_sizes.size());
  description.numVertsPerFace = ints(cage.face_sizes);
  description.vertIndicesPerFace = ints(cage.indices);
  description.numCreases = static_cast<int>(crease_sharpness.size());
  description.creaseVertexIndexPairs = ints(crease_ends);
  description.creaseWeights = crease_sharpness.data();
  description.numCorners = static_cast<int>(corners.size());
  description.cornerVertexIndices = ints(corners);
  description.cornerWeights = corner_sharpness.data();
  description.numHoles = static_cast<int>(cage.holes.size());
  description.holeIndices = ints(cage.holes);
  description.numFVarChannels = !cage.uvs.empty();
  description.fvarChannels = &uvs;

  using Options = sdc::Options;
  static_assert(int(Subdivision::Boundary::edges_and_corners) == Options::VTX_BOUNDARY_EDGE_AND_CORNER &&
                int(Subdivision::LinearUvs::all) == Options::FVAR_LINEAR_ALL);
  Options options;
  options.SetVtxBoundaryInterpolation(static_cast<Options::VtxBoundaryInterpolation>(subdivision.boundary));
  options.SetFVarLinearInterpolation(static_cast<Options::FVarLinearInterpolation>(subdivision.linear_uvs));
  const sdc::SchemeType scheme = subdivision.scheme == Subdivision::Scheme::loop       ? sdc::SCHEME_LOOP
                                 : subdivision.scheme == Subdivision::Scheme::bilinear ? sdc::SCHEME_BILINEAR
                                                                                       : sdc::SCHEME_CATMARK;
  std::unique_ptr<far::TopologyRefiner> topology(
      far::TopologyRefinerFactory<far::TopologyDescriptor>::Create(description, {scheme, options}));
  if (!topology) throw std::logic_error("OpenSubdiv refused a checked cage");
  return topology;
}

/// One thread's way into the cache.
class CacheAccess final : public bfr::SurfaceFactoryCache {
 public:
  explicit CacheAccess(PatchCache& cache) : cache_(cache) {}

  /// Call it with each new surface: only then is the size of a patch known.
  void charge(const bfr::Surface<double>& surface) {
    if (!added_) return;
    const std::unique_lock lock(cache_.mutex);
    cache_.bytes += sizeof(double) * surface.GetNumPatchPoints() * surface.GetNumControlPoints();
    if (cache_.bytes <= PatchCache::max_bytes) return;
    cache_.patches.clear();
    cache_.bytes = 0;
  }
  void next_face() { added_ = false; }

 protected:
  DataType Find(const KeyType& key) const override {
    const std::shared_lock lock(cache_.mutex);
    const auto found = cache_.patches.find(key);
    return found == cache_.patches.end() ? nullptr : std::static_pointer_cast<DataType::element_type>(found->second);
  }
  DataType Add(const KeyType& key, const DataType& patch) override {
    const std::unique_lock lock(cache_.mutex);
    added_ |= cache_.patches.emplace(key, patch).second;
    return patch;
  }

 private:
  PatchCache& cache_;
  bool added_ = false;
};

/// Where a cage face's grids are in the result: one for a quad, else one for each corner. Under Loop's scheme a
/// triangle has one, of which it uses the half where u + v is at most `side`.
struct FaceGrids {
  std::uint32_t first_vertex = no_index;  ///< None if the face is not drawn.
  std::uint32_t first_triangle = 0, first_id = 0;
  std::uint32_t count = 0, side = 0;  ///< `side` is in quads.
  bool is_triangle = false;

  bool drawn() const { return first_vertex != no_index; }
  std::uint32_t vertex(std::uint32_t grid, std::uint32_t u, std::uint32_t v) const {
    return first_vertex + (grid * (side + 1) + v) * (side + 1) + u;
  }
  /// The vertex `step` quads from a corner towards the next one.
  std::uint32_t on_edge(std::uint32_t corner, std::uint32_t step) const {
    if (count > 1) return step <= side ? vertex(corner, step, 0) : vertex((corner + 1) % count, 0, 2 * side - step);
    if (is_triangle)
      return corner == 0 ? vertex(0, step, 0) : corner == 1 ? vertex(0, side - step, step) : vertex(0, 0, side - step);
    const std::uint32_t along[4] = {step, side, side - step, 0};
    return vertex(0, along[corner], along[(corner + 3) % 4]);
  }
};

class Tessellator {
 public:
  Tessellator(const Cage& cage, const Subdivision& subdivision, PatchCache& cache)
      : cage_(cage),
        cache_(cache),
        refiner_(make_topology(cage, subdivision)),
        topology_(refiner_->GetLevel(0)),
        side_(1u << subdivision.level),
        uses_loop_(subdivision.scheme == Subdivision::Scheme::loop),
        faces_(cage.face_sizes.size()) {
    // Patches are exact at their corners, so they are cut as finely as the grid, and as deep as a sharpness reaches.
    options_.SetApproxLevelSmooth(std::min(subdivision.level, options_.GetApproxLevelSharp()));
    const auto resolve = [&](float sharpness) {
      if (sharpness >= Subdivision::infinitely_sharp) return;
      options_.SetApproxLevelSharp(std::max(options_.GetApproxLevelSharp(), static_cast<int>(std::ceil(sharpness))));
    };
    for (const Subdivision::Crease& crease : subdivision.creases) resolve(crease.sharpness);
    for (const Subdivision::Corner& corner : subdivision.corners) resolve(corner.sharpness);
    options_.SetDefaultFVarID(0);
    mesh_.keys = cage.keys;
    if (!uses_loop_) mesh_.face_level = subdivision.level;
  }

  OwnedMesh run() && {
    lay_out();
    constexpr std::size_t quads_per_task = 2048;
    for_ranges(faces_.size(), 1 + quads_per_task / side_ / side_,
               [&](std::size_t first, std::size_t end) { tessellate(first, end); });
    stitch();
    return std::move(mesh_);
  }

 private:
  void lay_out() {
    const bfr::RefinerSurfaceFactoryBase factory(*refiner_, options_);
    std::uint32_t ids = 0, triangles = 0;
    for (std::size_t f = 0; f < faces_.size(); ++f) {
      const std::uint32_t size = cage_.face_sizes[f], count = size == 4 || uses_loop_ ? 1 : size;
      faces_[f] = {.first_id = ids, .count = count, .side = count == 1 ? side_ : side_ / 2, .is_triangle = uses_loop_};
      ids += count;
    }
    std::vector<bool> in_part(faces_.size(), cage_.part.empty());
    for (const std::uint32_t f : cage_.part) in_part[f] = true;
    for (const bool subfaces : {false, true}) {
      for (std::size_t f = 0; f < faces_.size(); ++f) {
        FaceGrids& face = faces_[f];
        if ((face.count > 1) != subfaces || !in_part[f] || !factory.FaceHasLimitSurface(static_cast<int>(f))) continue;
        face.first_vertex = vertices_;
        face.first_triangle = triangles;
        vertices_ += face.count * (face.side + 1) * (face.side + 1);
        triangles += (uses_loop_ ? 1 : 2) * face.count * face.side * face.side;
      }
    }
    mesh_.positions.resize(std::size_t{vertices_} * cage_.keys);
    mesh_.normals.resize(mesh_.positions.size());
    mesh_.uvs.resize(cage_.uvs.empty() && !uses_loop_ ? 0 : vertices_);
    mesh_.indices.resize(std::size_t{triangles} * 3);
    mesh_.face_ids.resize(triangles);
  }

  /// Calls `body(grid, v)` for each row of vertices.
  template <class Body>
  static void for_rows(const FaceGrids& face, const Body& body) {
    const std::uint32_t rows = face.side + 1;
    for_ranges(face.count * rows, 1 + 4096 / rows, [&](std::size_t first, std::size_t end) {
      for (auto row = static_cast<std::uint32_t>(first); row < end; ++row) body(row / rows, row % rows);
    });
  }

  void tessellate(std::size_t first, std::size_t end) {
    CacheAccess access(cache_);
    const bfr::RefinerSurfaceFactoryBase factory(*refiner_,
                                                 bfr::SurfaceFactory::Options(options_).SetExternalCache(&access));
    const bool has_uvs = !cage_.uvs.empty();
    FaceSurface shape, uvs;
    for (std::size_t f = first; f < end; ++f) {
      const FaceGrids& face = faces_[f];
      if (!face.drawn()) continue;
      access.next_face();
      if (!factory.InitSurfaces(static_cast<int>(f), &shape.surface, has_uvs ? &uvs.surface : nullptr))
        throw std::logic_error("OpenSubdiv found no surface for a face that has one");
      access.charge(shape.surface);
      for (int key = 0; key < cage_.keys; ++key) {
        shape.prepare(&cage_.positions[cage_.positions.size() / cage_.keys * key]);
        for_rows(face, [&](std::uint32_t grid, std::uint32_t v) { write_points(face, grid, v, shape, key); });
      }
      if (has_uvs) {
        access.charge(uvs.surface);
        uvs.prepare(cage_.uvs.data());
        for_rows(face, [&](std::uint32_t grid, std::uint32_t v) {
          uvs.for_row(grid, v, face.side, [&](std::uint32_t u, const SurfacePoint& point) {
            mesh_.uvs[face.vertex(grid, u, v)] = {static_cast<float>(point.value.x), static_cast<float>(point.value.y)};
          });
        });
      }
      for_rows(face, [&](std::uint32_t grid, std::uint32_t v) {
        if (uses_loop_) return write_triangles(face, v);
        if (v < face.side) write_quads(face, grid, v);
      });
    }
  }

  void write_points(const FaceGrids& face, std::uint32_t grid, std::uint32_t v, const FaceSurface& shape, int key) {
    const std::size_t first = std::size_t{vertices_} * key + face.vertex(grid, 0, v);
    const auto just_inside = [&](double step) { return std::lerp(step / face.side, uses_loop_ ? 1. / 3 : 0.5, 1e-3); };
    shape.for_row(grid, v, face.side, [&](std::uint32_t u, const SurfacePoint& point) {
      const Vec3f normal = point.normal();
      mesh_.positions[first + u] = point.value.as<float>();
      mesh_.normals[first + u] =
          normal != Vec3f{0, 0, 0} ? normal : shape.at(grid, just_inside(u), just_inside(v)).normal();
    });
  }

  void write_quads(const FaceGrids& face, std::uint32_t grid, std::uint32_t v) {
    const std::size_t first = face.first_triangle / 2 + (grid * face.side + v) * face.side;
    std::fill_n(&mesh_.face_ids[2 * first], 2 * face.side,
                (face.first_id + grid) | (face.count > 1 ? Mesh::subface : 0));
    for (std::uint32_t u = 0; u < face.side; ++u) {
      const std::uint32_t a = face.vertex(grid, u, v), d = face.vertex(grid, u, v + 1);
      std::ranges::copy(std::array{a, a + 1, d + 1, a, d + 1, d}, &mesh_.indices[6 * (first + u)]);
    }
  }

  /// Neighbours come in a row, so that the builder makes quads of them.
  void write_triangles(const FaceGrids& face, std::uint32_t v) {
    std::size_t triangle = face.first_triangle + v * (2 * face.side - v);
    const auto write = [&](const std::array<std::uint32_t, 3>& corners) {
      std::ranges::copy(corners, &mesh_.indices[3 * triangle]);
      mesh_.face_ids[triangle++] = face.first_id;
    };
    for (std::uint32_t u = 0; u + v <= face.side; ++u) {
      const std::uint32_t a = face.vertex(0, u, v), d = face.vertex(0, u, v + 1);
      if (cage_.uvs.empty()) mesh_.uvs[a] = {static_cast<float>(u) / side_, static_cast<float>(v) / side_};
      if (u + v < face.side) write({a, a + 1, d});
      if (u + v + 1 < face.side) write({a + 1, d + 1, d});
    }
  }

  /// Gives all the grids that meet at a point the position that the first of them found, to the last bit.
  void stitch() {
    for_each_index(topology_.GetNumVertices(), [&](std::size_t vertex) { stitch_vertex(static_cast<int>(vertex)); });
    for_each_index(topology_.GetNumEdges(), [&](std::size_t edge) { stitch_edge(static_cast<int>(edge)); });
    for_each_index(faces_.size(), [&](std::size_t f) {
      const FaceGrids& face = faces_[f];
      if (face.count == 1 || !face.drawn()) return;
      for (std::uint32_t grid = 0; grid < face.count; ++grid)
        for (std::uint32_t step = 0; step <= face.side; ++step)
          copy_position(face.vertex(grid, face.side, step), face.vertex((grid + 1) % face.count, step, face.side));
    });
  }

  void stitch_vertex(int vertex) {
    const far::ConstIndexArray faces = topology_.GetVertexFaces(vertex);
    std::uint32_t first = no_index;
    for (int i = 0; i < faces.size(); ++i) {
      if (!faces_[faces[i]].drawn()) continue;
      const std::uint32_t own = faces_[faces[i]].on_edge(topology_.GetVertexFaceLocalIndices(vertex)[i], 0);
      if (first == no_index) first = own;
      copy_position(first, own);
    }
  }

  void stitch_edge(int edge) {
    const far::ConstIndexArray ends = topology_.GetEdgeVertices(edge);
    // A face that runs along an edge twice gets a second edge between the same ends. The first one stitches them all.
    const far::ConstIndexArray candidates =
        topology_.IsEdgeNonManifold(edge) ? topology_.GetVertexEdges(ends[0]) : far::ConstIndexArray(&edge, 1);
    const auto is_twin = [&](int other) {
      const far::ConstIndexArray others = topology_.GetEdgeVertices(other);
      return std::minmax(others[0], others[1]) == std::minmax(ends[0], ends[1]);
    };
    if (std::any_of(candidates.begin(), candidates.end(), [&](int other) { return other < edge && is_twin(other); }))
      return;

    const auto vertex_at = [&](int face, int corner, std::uint32_t step) {
      return faces_[face].on_edge(corner, topology_.GetFaceVertices(face)[corner] == ends[0] ? step : side_ - step);
    };
    int first_face = -1, first_corner = 0;
    for (const int twin : candidates) {
      const far::ConstIndexArray faces = topology_.GetEdgeFaces(twin);
      for (int i = 0; i < faces.size() && is_twin(twin); ++i) {
        if (!faces_[faces[i]].drawn()) continue;
        const int corner = topology_.GetEdgeFaceLocalIndices(twin)[i];
        if (first_face < 0) {
          first_face = faces[i];
          first_corner = corner;
          continue;
        }
        for (std::uint32_t step = 1; step < side_; ++step)
          copy_position(vertex_at(first_face, first_corner, step), vertex_at(faces[i], corner, step));
      }
    }
  }

  void copy_position(std::uint32_t from, std::uint32_t to) {
    for (std::size_t key = 0; key < mesh_.positions.size(); key += vertices_)
      mesh_.positions[key + to] = mesh_.positions[key + from];
  }

  const Cage& cage_;
  PatchCache& cache_;
  std::unique_ptr<far::TopologyRefiner> refiner_;
  const far::TopologyLevel& topology_;
  bfr::SurfaceFactory::Options options_;
  std::uint32_t side_, vertices_ = 0;
  bool uses_loop_;
  std::vector<FaceGrids> faces_;
  OwnedMesh mesh_;
};

}  // namespace

OwnedMesh limit_surface(const Cage& cage, const Subdivision& subdivision, PatchCache& cache) {
  if (cage.face_sizes.empty()) return {.keys = cage.keys};
  return Tessellator(cage, subdivision, cache).run();
}

}  // namespace motu
