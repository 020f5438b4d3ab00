#include "usd/writer/model.h"

#include <pxr/base/gf/range3f.h>

#include <algorithm>
#include <map>

#include "demo/pbrt/shapes.h"
#include "demo/release.h"

namespace motu::usd_out {

using namespace pxr;

namespace {

/// USD has no quadratic curves. The demo's are parabolas, which a cubic B-spline with one more point follows exactly.
void append_as_cubic(std::span<const Vec3f> quadratic, std::vector<Vec3f>& cubic) {
  const auto point = [&](std::size_t i) { return quadratic[i].as<double>(); };
  const auto bend_at = [&](std::size_t i) { return point(i - 1) - point(i) * 2. + point(i + 1); };
  const std::size_t last = quadratic.size() - 1;
  for (std::size_t i = 0; i <= last + 1; ++i) {
    const Vec3d bend = bend_at(std::clamp<std::size_t>(i, 1, last - 1));
    const Vec3d before = i == 0 ? point(0) * 2. - point(1) + bend : point(i - 1);
    const Vec3d after = i > last ? point(last) * 2. - point(last - 1) + bend : point(i);
    // Midway between two points is a knot of the curve, and a cubic's knot is a sixth of the bend from its point.
    cubic.push_back(((before + after) / 2. - bend / 6.).as<float>());
  }
}

std::vector<Vec3f> cubic_points(const Curves& curves) {
  if (curves.degree == 3) return {curves.points.begin(), curves.points.end()};
  std::vector<Vec3f> cubic;
  std::span<const Vec3f> rest = curves.points;
  for (int key = 0; key < curves.keys; ++key)
    for (const std::uint32_t count : curves.point_counts) {
      append_as_cubic(rest.first(count), cubic);
      rest = rest.subspan(count);
    }
  return cubic;
}

}  // namespace

Model::Points::Points(std::span<const Vec3f> all, int keys)
    : still(to_usd(all.first(all.size() / keys))), blown(to_usd(all.subspan(all.size() / keys))) {
  require(keys <= 2, "shapes with more than two keys");
}

void Model::Points::set_on(const Prim& prim, float margin) const {
  GfRange3f box;
  for (const VtVec3fArray* key : {&still, &blown})
    for (const GfVec3f& point : *key) box.UnionWith(point);
  prim.set("extent", SdfValueTypeNames->Float3Array,
           VtVec3fArray{box.GetMin() - GfVec3f(margin), box.GetMax() + GfVec3f(margin)});
  prim.set_in_wind("points", SdfValueTypeNames->Point3fArray, still, blown);
}

void Model::Quads::set_on(const Prim& prim) const {
  points.set_on(prim, 0);
  prim.set("faceVertexCounts", SdfValueTypeNames->IntArray, VtIntArray(corners.size() / 4, 4));
  prim.set("faceVertexIndices", SdfValueTypeNames->IntArray, corners);
  prim.set("normals", SdfValueTypeNames->Normal3fArray, normals);
  prim.set_uniform_token("subdivisionScheme", "none");
}

void Model::Strands::set_on(const Prim& prim) const {
  points.set_on(prim, *std::ranges::max_element(widths) / 2);
  prim.set_uniform_token("type", "cubic")
      .set_uniform_token("basis", "bspline")
      .set_uniform_token("wrap", "nonperiodic");
  prim.set("curveVertexCounts", SdfValueTypeNames->IntArray, counts);
  prim.set("widths", SdfValueTypeNames->FloatArray, widths).set_interpolation("widths", "varying");
  if (!st.empty())
    prim.set("primvars:st", SdfValueTypeNames->TexCoord2fArray, st).set_interpolation("primvars:st", "varying");
  if (like_pbrt) prim.set("primvars:motu:likePbrt", SdfValueTypeNames->Bool, true);
  if (form == Curves::Form::ribbon)
    prim.set("normals", SdfValueTypeNames->Normal3fArray, normals).set_interpolation("normals", "varying");
  else
    prim.set("primvars:motu:curveForm", SdfValueTypeNames->Token,
             TfToken(form == Curves::Form::flat ? "flat" : "round"));
}

void Model::add(const Mesh& mesh, std::string_view name, Look look) {
  require(demo::is_plain_quads(mesh), "meshes but smooth quads that are Ptex faces in order");
  VtIntArray corners(mesh.indices.size() / 6 * 4);
  int* to = corners.data();
  for (std::size_t first = 0; first < mesh.indices.size(); first += 6)
    for (const int corner : {0, 1, 2, 5}) *to++ = static_cast<int>(mesh.indices[first + corner]);
  if (groups_.empty() || groups_.back().name != name || groups_.back().look != look)
    groups_.push_back({std::string(name), std::move(look)});
  groups_.back().meshes.push_back(
      {{mesh.positions, mesh.keys}, to_usd(mesh.normals.first(mesh.vertex_count())), std::move(corners)});
  points_ += mesh.positions.size();
}

void Model::add(const Curves& curves, std::string_view name, Look look) {
  pbrt_out::check(curves);
  const std::size_t count = curves.point_counts.size();
  require(curves.basis == Curves::Basis::bspline && curves.widths.size() == 2 * count && count > 0,
          "curves but B-splines with a width at each end");
  Strands set{std::string(name), std::move(look), {cubic_points(curves), curves.keys}, curves.form, curves.like_pbrt};
  set.normals = to_usd(curves.normals);
  for (std::size_t strand = 0; strand < count; ++strand) {
    const int segments = static_cast<int>(curves.point_counts[strand]) - curves.degree;
    set.counts.push_back(segments + 3);
    for (int knot = 0; knot <= segments; ++knot) {
      const float along = static_cast<float>(knot) / static_cast<float>(segments);
      set.widths.push_back(std::lerp(curves.widths[2 * strand], curves.widths[2 * strand + 1], along));
      if (!set.look.texture.empty()) set.st.push_back({along, 0.5f});
    }
  }
  points_ += curves.points.size();
  strands_.push_back(std::move(set));
}

void Model::define_in(const Prim& root) const {
  const Prim scope = root.define("Scope", "materials");
  std::map<std::pair<std::string, std::filesystem::path>, SdfPath> materials;
  const auto define = [&](const char* type, const std::string& name, const Look& look) {
    const auto [known, is_new] = materials.try_emplace({look.material, look.texture});
    if (is_new) known->second = look.define_in(scope);
    return root.define(type, identifier(name)).bind(known->second);
  };
  for (const auto& [name, look, meshes] : groups_) {
    const bool is_single = meshes.size() == 1;
    const Prim prim = define(is_single ? "Mesh" : "Xform", name, look);
    for (std::size_t i = 0; i < meshes.size(); ++i)
      meshes[i].set_on(is_single ? prim : prim.define("Mesh", fmt::format("part{}", i)));
  }
  for (const Strands& set : strands_) set.set_on(define("BasisCurves", set.name, set.look));
}

}  // namespace motu::usd_out
