// The first half of the surface stage. Lanes hit different meshes, so each hit is read with scalar loads.
#pragma once
#include "kernels/bending.h"
#include "kernels/curve_surface.h"
#include "packed/scene_view.h"
#include "shading/lights/lights.h"
#include "shading/materials/normals.h"

namespace motu::inline MOTU_TARGET {

/// What is read for each hit: of plain numbers for one hit, or of lanes. Only `place` is always read.
template <class F, class I, class U>
struct SurfaceWords {
  struct Place : WorldPoint<F> {
    F offset;  ///< How far along the normal a new ray must start.
    F distance;
    I material, emitter;
    SmoothTriangle<F, U> triangle;
  } place;

  struct Lamp {
    I light, placement;
  } lamp;

  struct Controls {
    U lit_by, visibility;
    I medium;
  } controls;

  struct Interior {
    U media;  ///< The numbers of those in front and, in the upper half, behind.
    U shape;
    I material;  ///< The shape's own, even if a part of that mix is being shaded.
  } interior;

  struct CutOut {
    I alpha_texture;
    U surface;  ///< Tells apart shapes and instances that lie at one place.
  } cut_out;
  WorldPoint<F> in_object;  ///< Where a solid texture for alpha is looked up, so that all instances have one outline.

  struct LaterNormals {
    U normals[3];
    F share;
  } later;

  struct Coordinates {
    Vector2<F> uv, face_uv;
    F uv_per_length, face_uv_per_length;
    I face, color_texture;
  } coordinates;

  struct Derivatives {
    Vector3<F> dpdu, dpdv;  ///< Zero if there are none.
    Vector2<F> face_per_u, face_per_v;
  } derivatives;

  struct ReliefWords : Bending<F> {
    I tangent_rule;
  } relief;
};
using HitWords = SurfaceWords<float, std::int32_t, std::uint32_t>;
using HitLanes = SurfaceWords<Float, Int, UInt>;

/// The parts that a batch of hits needs, besides their `place`.
struct HitNeeds {
  bool lamp, controls, later, coordinates, derivatives, cut_out, interior, relief;

  /// To tell which side of a hit a ray is on, and what lies there.
  MOTU_FN static HitNeeds of_sides(const SceneView& scene) {
    return {.later = scene.geometry.deforms, .interior = true};
  }

  MOTU_FN static HitNeeds of(const SceneView& scene, const ShaderRecord& shader) {
    const bool derivatives = !shader.isotropic || shader.relief != ReliefKind::none;
    return {scene.has_emitting_surfaces,
            scene.links_lights() || scene.has_shadowless_shapes || shader.is_water,
            scene.geometry.deforms,
            derivatives || shader.textured || scene.lights.has_textures,
            derivatives,
            false,
            scene.has_volumes(),
            shader.relief != ReliefKind::none};
  }
};

MOTU_FN void leave(const Pose& pose, bool with_uvs, LocalSurface& surface) {
  const Vec3d beside = pose.outward * surface.point;
  if (pose.slack > 0) {
    // Summed without signs, which also covers the rounding of the products.
    const Matrix3<double> sizes{absolute(pose.inward.x), absolute(pose.inward.y), absolute(pose.inward.z)};
    surface.rounding +=
        pose.slack * dot(absolute(surface.normal), sizes * Vec3d{1, 1, 1}) * dot(absolute(beside), {1, 1, 1});
  }
  surface.point = beside + pose.position;
  surface.normal = pose.inward.transposed() * surface.normal;
  if (with_uvs) {
    surface.dpdu = pose.outward * surface.dpdu;
    surface.dpdv = pose.outward * surface.dpdv;
  }
}

MOTU_FN WorldPoint<float> point_of(const Vec3d& position, const Vec3d& normal) {
  const Vec3f coarse = position.as<float>();
  return {coarse, (position - coarse.as<double>()).as<float>(), normal.as<float>()};
}

MOTU_FN void read_coordinates(const Hit& hit, const Shape& shape, const LocalSurface& surface, HitWords& out) {
  const Vec3d across = cross(surface.dpdu, surface.dpdv);
  const auto area = static_cast<float>(::sqrt(dot(across, across)));
  const bool spans = area > 1e-36f && area < 1e36f;
  const float uv_per_length = spans ? 1 / ::sqrtf(area) : 0;
  const Vec2f per_u = surface.has_face_uv ? surface.face_per_u : Vec2f{1, 0},
              per_v = surface.has_face_uv ? surface.face_per_v : Vec2f{0, 1};
  out.coordinates = {
      surface.uv,
      surface.has_face_uv ? surface.face_uv : surface.uv,
      uv_per_length,
      surface.has_face_uv ? uv_per_length * ::sqrtf(::fabsf(per_u.x * per_v.y - per_u.y * per_v.x)) : uv_per_length,
      static_cast<std::int32_t>(hit.face(shape, hit.primitive()) & ~Mesh::subface),
      shape.color_texture};
  if (spans) out.derivatives = {surface.dpdu.as<float>(), surface.dpdv.as<float>(), per_u, per_v};
}

MOTU_FN HitWords read_hit(const SceneView& scene, const Hit& hit, const Shape& shape, const HitNeeds& needs) {
  const bool with_uvs = needs.coordinates;
  LocalSurface surface = hit.form == Hit::Form::triangle ? read_triangle(hit, shape, with_uvs)
                         : hit.form == Hit::Form::curve  ? read_curve(hit)
                                                         : read_quadric(hit, with_uvs);
  Bending<double> bending{};
  if (hit.form == Hit::Form::quadric) {
    if (needs.relief) bending = quadric_bending(hit, surface);
    leave(Pose(hit.quadric().placement), with_uvs, surface);
  }
  HitWords out{};
  if (needs.cut_out && scene.textures.has_solids)
    out.in_object = point_of(surface.point + hit.object_anchor(), normalize(surface.normal));
  const bool own_tangents = needs.derivatives && has_own_tangents(hit, shape);
  MeshTangents tangents = own_tangents ? mesh_tangents(hit, shape, surface) : MeshTangents{};
  if (needs.relief && own_tangents) bending = triangle_bending(surface);
  Matrix3<float> world_from_normal;
  for (int level = hit.depth - 1; level >= 0; --level) {
    const Pose pose = hit.pose(level);
    leave(pose, with_uvs, surface);
    if (own_tangents) tangents = {pose.outward * tangents.along, pose.outward * tangents.across};
    const Matrix3<float> own = pose.inward.as<float>().transposed();
    world_from_normal = level == hit.depth - 1 ? own : own * world_from_normal;
  }

  HitWords::Place& place = out.place;
  const Vec3d position = surface.point + scene.geometry.anchor;
  const double scale = 1 / length(surface.normal);
  static_cast<WorldPoint<float>&>(place) = point_of(position, surface.normal * (shape.flipped ? -scale : scale));
  // The ray may have stopped at the farther of two copies, if a float distance cannot tell them apart.
  const double to_copy = surface.vertex_rounding * scale, unresolved = 0x1p-22 * hit.distance;
  // The last term covers the 48 bits of a `Position`, and the arithmetic in double.
  place.offset = static_cast<float>(surface.rounding * scale + (to_copy < unresolved ? to_copy : unresolved) +
                                    0x1p-47 * (dot(absolute(position), {1, 1, 1}) + hit.distance));
  place.distance = hit.distance;
  place.material = shape.material;
  place.emitter = shape.emitter;
  const std::uint32_t *normals = surface.vertex_normals, *later = surface.later_normals;
  place.triangle = {{normals[0], normals[1], normals[2]},
                    surface.weights,
                    {surface.edges[0], surface.edges[1]},
                    {world_from_normal.x, world_from_normal.y, world_from_normal.z}};
  out.later = {{later[0], later[1], later[2]}, surface.later_share};

  out.lamp = {-1, -1};
  if (needs.lamp && shape.first_light >= 0) {
    out.lamp = {shape.first_light + static_cast<std::int32_t>(hit.primitive()), light_placement(scene.lights, hit)};
  }
  if (needs.controls) {
    // A strand has no far side to leave by.
    const std::int32_t medium = hit.form == Hit::Form::curve ? 0 : scene.materials.materials[shape.material].medium;
    out.controls = {hit.lit_by(scene.geometry, shape), hit.visibility(shape), medium};
  }
  if (needs.interior) {
    out.interior = {shape.front_medium | std::uint32_t{shape.back_medium} << 16, shape.id,
                    scene.materials.has_mixes ? hit.shape(scene.geometry).material : shape.material};
  }
  if (needs.cut_out) {
    out.cut_out = {
        shape.alpha_texture,
        (static_cast<std::uint32_t>(hit.instance_id(scene.geometry)) * 0x9e3779b9u + shape.id) * 0x85ebca6bu +
            hit.primitive()};
  }
  if (hit.form == Hit::Form::curve && needs.derivatives)
    place.offset = ::fmaxf(place.offset, hair_clearance(scene.materials, shape.material, surface, place.normal));
  if (with_uvs) read_coordinates(hit, shape, surface, out);
  if (own_tangents) {
    out.derivatives.dpdu = tangents.along.as<float>();
    out.derivatives.dpdv = tangents.across.as<float>();
  }
  if (needs.relief) {
    out.relief = {{world_from_normal * bending.dndu.as<float>(), world_from_normal * bending.dndv.as<float>()},
                  static_cast<std::int32_t>(shape.tangent_rule)};
  }
  return out;
}

}  // namespace motu::inline MOTU_TARGET
