#include <fmt/ranges.h>
#include <pxr/imaging/pxOsd/tokens.h>

#include <algorithm>

#include "motu/refine.h"
#include "usd/geometry/triangulation.h"

namespace motu::usd {
namespace {

Subdivision::Scheme scheme_named(const TfToken& name) {
  using Scheme = Subdivision::Scheme;
  const auto& tokens = *PxOsdOpenSubdivTokens;
  if (name == tokens.none) return Scheme::none;
  if (name == tokens.catmullClark || name.IsEmpty()) return Scheme::catmull_clark;
  if (name == tokens.loop) return Scheme::loop;
  if (name == tokens.bilinear) return Scheme::bilinear;
  throw BadArrays("\"subdivisionScheme\" is \"{}\"; expected catmullClark, loop, bilinear or none", name.GetString());
}

/// The place of `rule` among `names`, which follow an enum's order.
template <class Rule>
Rule rule_named(const TfToken& rule, const char* attribute, std::initializer_list<std::string_view> names,
                Rule otherwise) {
  if (rule.IsEmpty()) return otherwise;
  const auto* found = std::ranges::find(names, rule.GetString());
  if (found == names.end())
    throw BadArrays("\"{}\" is \"{}\"; expected one of {}", attribute, rule.GetString(),
                    fmt::join(names.begin(), names.end(), ", "));
  return static_cast<Rule>(found - names.begin());
}

std::vector<Subdivision::Crease> creases_of(const PxOsdSubdivTags& tags, std::size_t points) {
  const VtIntArray &indices = tags.GetCreaseIndices(), &lengths = tags.GetCreaseLengths();
  const VtFloatArray& weights = tags.GetCreaseWeights();
  std::size_t vertices = 0;
  for (const int length : lengths) {
    if (length < 2) throw BadArrays("\"creaseLengths\" holds {}; expected 2 or more", length);
    vertices += length;
  }
  if (indices.size() != vertices)
    throw BadArrays("\"creaseIndices\" has {} entries; expected {}, the sum of \"creaseLengths\"", indices.size(),
                    vertices);
  if (weights.size() != lengths.size() && weights.size() != vertices - lengths.size()) {
    throw BadArrays("\"creaseSharpnesses\" has {} entries; expected {}, one for each crease, or {}, one for each edge",
                    weights.size(), lengths.size(), vertices - lengths.size());
  }
  check_indices(indices, "creaseIndices", points, "points");

  std::vector<Subdivision::Crease> creases;
  const std::uint32_t* vertex = unsigned_span_of(indices).data();
  for (std::size_t crease = 0; crease < lengths.size(); vertex += lengths[crease++]) {
    for (int i = 1; i < lengths[crease]; ++i) {
      const float weight = weights[weights.size() == lengths.size() ? crease : creases.size()];
      creases.push_back({vertex[i - 1], vertex[i], std::max(weight, 0.f)});
    }
  }
  return creases;
}

std::vector<Subdivision::Corner> corners_of(const PxOsdSubdivTags& tags, std::size_t points) {
  const VtIntArray& indices = tags.GetCornerIndices();
  const VtFloatArray& weights = tags.GetCornerWeights();
  if (weights.size() != indices.size())
    throw BadArrays("\"cornerSharpnesses\" has {} entries; expected {}, one for each corner", weights.size(),
                    indices.size());
  check_indices(indices, "cornerIndices", points, "points");
  std::vector<Subdivision::Corner> corners(indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i)
    corners[i] = {static_cast<std::uint32_t>(indices[i]), std::max(weights[i], 0.f)};
  return corners;
}

class MeshTranslation {
 public:
  MeshTranslation(const MeshData& mesh, Wardrobe& wardrobe, const Destination& to)
      : mesh_(mesh),
        wardrobe_(wardrobe),
        to_(to),
        polygons_(mesh),
        subdivision_{scheme_named(mesh.scheme), mesh.level} {}

  void add() {
    if (polygons_.indices.empty()) return report(to_, Finding::note, "a mesh has no faces");
    if (is_cage()) read_tags();
    read_normals();
    if (mesh_.subsets.empty() && mesh_.holes.empty()) return add_part(Wardrobe::whole, nullptr);
    const std::vector<std::vector<std::uint32_t>> parts = faces_of_parts();
    for (std::size_t i = 0; i < parts.size(); ++i)
      if (!parts[i].empty())
        add_part(static_cast<int>(i) - 1, parts[i].size() < polygons_.sizes.size() ? &parts[i] : nullptr);
  }

 private:
  using Scheme = Subdivision::Scheme;

  bool is_cage() const { return subdivision_.scheme != Scheme::none; }

  void read_tags() {
    const PxOsdSubdivTags& tags = mesh_.tags;
    subdivision_.boundary = rule_named(tags.GetVertexInterpolationRule(), "interpolateBoundary",
                                       {"none", "edgeOnly", "edgeAndCorner"}, subdivision_.boundary);
    subdivision_.linear_uvs = rule_named(tags.GetFaceVaryingInterpolationRule(), "faceVaryingLinearInterpolation",
                                         {"none", "cornersOnly", "cornersPlus1", "cornersPlus2", "boundaries", "all"},
                                         subdivision_.linear_uvs);
    subdivision_.creases = creases_ = creases_of(tags, polygons_.point_count);
    subdivision_.corners = corners_ = corners_of(tags, polygons_.point_count);
    if (tags.GetTriangleSubdivision() == PxOsdOpenSubdivTokens->smooth && !polygons_.are_quads &&
        subdivision_.scheme == Scheme::catmull_clark) {
      report(to_, Finding::fallback, "triangleSubdivisionRule is smooth; catmullClark's own rule is used");
    }
  }

  void read_normals() {
    const auto add_key = [&](const Primvar& normals) {
      normals_.emplace_back(normals, "normals", polygons_.counts(), to_);
    };
    if (subdivision_.scheme == Scheme::catmull_clark || subdivision_.scheme == Scheme::loop) {
      for (const VtValue& key : smooth_normals(polygons_)) add_key({key, {}, Interpolation::vertex});
    } else if (!is_cage() && !mesh_.normals.empty()) {
      add_key(mesh_.normals);
      if (std::cmp_equal(mesh_.later_normals.size() + 1, mesh_.keys))
        for (const VtValue& key : mesh_.later_normals)
          add_key({key, mesh_.normals.indices, mesh_.normals.interpolation});
      if (std::ranges::any_of(normals_, &ValuesOf<Vec3f>::empty)) normals_.clear();
    }
  }

  /// Those in no subset, and then each subset's, in rising order and without holes.
  std::vector<std::vector<std::uint32_t>> faces_of_parts() const {
    constexpr int hole = -1;
    std::vector<int> part_of(polygons_.sizes.size());
    for (const int face : mesh_.holes) part_of[face] = hole;
    for (std::size_t subset = 0; subset < mesh_.subsets.size(); ++subset) {
      check_indices(mesh_.subsets[subset], "a subset's indices", part_of.size(), "faces");
      for (const int face : mesh_.subsets[subset])
        if (part_of[face] == 0) part_of[face] = static_cast<int>(subset) + 1;
    }
    std::vector<std::vector<std::uint32_t>> parts(mesh_.subsets.size() + 1);
    for (std::uint32_t face = 0; face < part_of.size(); ++face)
      if (part_of[face] != hole) parts[part_of[face]].push_back(face);
    return parts;
  }

  const BoundLook& bind(int subset, PtexFaces ids) {
    return wardrobe_.bind(subset, [&](const TfToken& name) -> std::optional<ShapeValue> {
      const ValuesOf<Rgb> values(wardrobe_.primvar(name), name.GetString(), polygons_.counts(), to_);
      if (values.empty()) return {};
      if (values.interpolation() == Interpolation::constant) return values[0];
      if (values.interpolation() == Interpolation::uniform)
        return uniform_face_values(span_of(mesh_.face_sizes), ids, values.flattened(polygons_.sizes.size()));
      return corner_face_values(span_of(mesh_.face_sizes), ids, [&](std::size_t corner) {
        return values[values.element(0, corner, polygons_.indices[corner])];
      });
    });
  }

  ValuesOf<Vec2f> read_uvs(const TfToken& name, std::string_view reader = "its material reads") {
    if (name.IsEmpty()) return {};
    Primvar uvs = wardrobe_.primvar(name);
    if (uvs.empty() && name == "st") uvs = wardrobe_.any_uv_set();
    if (!uvs.empty()) return {uvs, name.GetString(), polygons_.counts(), to_};
    report(to_, Finding::fallback,
           fmt::format("a mesh lacks the uvs \"{}\" that {}; they are (0, 0)", name.GetString(), reader));
    return {{VtValue(GfVec2f(0))}, {}, polygons_.counts(), to_};
  }

  void check_ptex(const LookNeeds& needs, PtexFaces ids) const {
    const std::uint32_t faces = polygons_.first_id(polygons_.sizes.size(), ids);
    for (const LookNeeds::Ptex& ptex : needs.ptex) {
      if (ptex.faces == faces && ptex.of_triangles == (ids == PtexFaces::triangles)) continue;
      report(to_, Finding::damaged_file,
             fmt::format("{} has {} {}; expected {} {}, as the mesh has", ptex.file.string(), ptex.faces,
                         ptex.of_triangles ? "triangles" : "quads", faces,
                         ids == PtexFaces::triangles ? "triangles" : "quads and subfaces"));
    }
  }

  void add_part(int subset, const std::vector<std::uint32_t>* faces) {
    // Catmull-Clark cuts triangles into subfaces. So must a mesh whose uvs leave no room for the places in triangles.
    const bool uses_loop = subdivision_.scheme == Scheme::loop;
    PtexFaces ids = polygons_.are_triangles && (uses_loop || !is_cage()) ? PtexFaces::triangles : PtexFaces::quads;
    const BoundLook* look = &bind(subset, ids);
    const auto reads_both = [&] { return look->needs.face_coordinates && !look->needs.uv_set.IsEmpty(); };
    if (ids == PtexFaces::triangles && !uses_loop &&
        (reads_both() || !std::ranges::all_of(look->needs.ptex, &LookNeeds::Ptex::of_triangles))) {
      look = &bind(subset, ids = PtexFaces::quads);
    }
    if (!wardrobe_.wants(subset, *look)) return;
    const LookNeeds& needs = look->needs;
    const bool has_room = ids == PtexFaces::quads || !reads_both();
    if (!has_room)
      report(to_, Finding::unsupported, "uvs on a Loop surface that also has Ptex or colours at its corners");
    check_ptex(needs, ids);

    const ValuesOf<Vec2f> uvs = read_uvs(needs.uv_set);
    const std::optional<TfToken> bake_set = wardrobe_.bake_uv_set(needs.uv_set);
    const auto triangulate_with = [&](const ValuesOf<Vec2f>& set) {
      return triangulation_(
          {.faces = faces,
           .normals = normals_,
           .uvs = set,
           .ids = ids,
           .face_ids = needs.face_ids || to_.keeps_face_ids || bake_set,
           .face_coordinates = (needs.face_coordinates && has_room) || (bake_set && ids == PtexFaces::quads)});
    };
    const ValuesOf<Vec2f> bake_uvs =
        read_uvs(bake_set && *bake_set != needs.uv_set ? *bake_set : TfToken(), "--uvs names");
    std::vector<Vec2f> corner_uvs;
    if (!bake_uvs.empty()) {
      const Mesh second = triangulate_with(bake_uvs);
      for (const std::uint32_t index : second.indices) corner_uvs.push_back(second.uvs[index]);
    }
    Mesh triangles = triangulate_with(uvs);
    if (triangles.indices.empty()) return;
    triangles.bake_uvs = corner_uvs;

    Appearance appearance = appearance_of(*look, subset, ids, wardrobe_, to_);
    // Only authored normals say by themselves which side is the front.
    if (mesh_.left_handed && (is_cage() || normals_.empty())) {
      appearance.reversed = !appearance.reversed;
      if (std::optional<Displacement>& displacement = appearance.displacement) {
        displacement->scale = -displacement->scale;
        displacement->offset = -displacement->offset;
      }
    }
    Subdivision subdivision = subdivision_;
    Cage cage{polygons_.points, polygons_.sizes, polygons_.indices, uvs.values(), {}, {}, mesh_.keys};
    if (is_cage()) {
      if (faces) cage.part = *faces;
      cage.uv_indices = uv_indices_ = index_uvs(uvs);
      cage.bake_uvs = bake_uvs.values();
      cage.bake_uv_indices = bake_uv_indices_ = index_uvs(bake_uvs);
      subdivision.linear_uvs = rule_for(uvs);
      subdivision.linear_bake_uvs = rule_for(bake_uvs);
      subdivision.cage = &cage;
    }
    appearance.subdivision = &subdivision;
    to_.sink.add_mesh(to_.parent, triangles, to_.parent_from_shape, appearance);
  }

  Subdivision::LinearUvs rule_for(const ValuesOf<Vec2f>& uvs) const {
    if (uvs.interpolation() == Interpolation::face_varying) return subdivision_.linear_uvs;
    return uvs.interpolation() == Interpolation::vertex ? Subdivision::LinearUvs::none : Subdivision::LinearUvs::all;
  }

  /// For each corner, or none if those of the points will do.
  std::vector<std::uint32_t> index_uvs(const ValuesOf<Vec2f>& uvs) const {
    if (uvs.empty() || (uvs.is_per_point() && !uvs.is_indexed())) return {};
    std::vector<std::uint32_t> indices(polygons_.indices.size());
    for (std::size_t face = 0, corner = 0; face < polygons_.sizes.size(); ++face)
      for (const std::size_t end = corner + polygons_.sizes[face]; corner < end; ++corner)
        indices[corner] = uvs.index(uvs.element(face, corner, polygons_.indices[corner]));
    return indices;
  }

  const MeshData& mesh_;
  Wardrobe& wardrobe_;
  const Destination& to_;
  Polygons polygons_;
  Triangulation triangulation_{polygons_};
  Subdivision subdivision_;
  std::vector<Subdivision::Crease> creases_;
  std::vector<Subdivision::Corner> corners_;
  std::vector<ValuesOf<Vec3f>> normals_;
  std::vector<std::uint32_t> uv_indices_, bake_uv_indices_;
};

}  // namespace

void add_gprim(const MeshData& mesh, Wardrobe& wardrobe, const Destination& to) {
  MeshTranslation(mesh, wardrobe, to).add();
}

void FaceBudget::count(const VtIntArray& face_sizes, const TfToken& scheme) {
  const auto faces = static_cast<double>(face_sizes.size());
  if (scheme == PxOsdOpenSubdivTokens->none) {
    polygons_ += faces;
    return;
  }
  cage_faces_ += faces;
  const bool uses_loop = scheme == PxOsdOpenSubdivTokens->loop;
  for (const int size : face_sizes) level_1_faces_ += uses_loop ? 4 : std::max(size, 0);
}

double FaceBudget::faces_at(int level) const {
  return polygons_ + (level == 0 ? cage_faces_ : std::ldexp(level_1_faces_, 2 * (level - 1)));
}

int FaceBudget::level() const {
  int level = max_level;
  while (level > 0 && faces_at(level) >= max_faces) --level;
  return level;
}

}  // namespace motu::usd
