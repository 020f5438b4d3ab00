#include "scene/area_lights.h"

#include <fmt/format.h>

#include <unordered_map>

#include "math/octahedral.h"
#include "motu/error.h"
#include "packed/face_coordinates.h"
#include "scene/frames.h"

namespace motu {
namespace {

/// Makes a light of each triangle of one emitting mesh.
class MeshLights {
 public:
  /// `origin` is where the object's stored coordinates start.
  MeshLights(DraftObject& object, const DraftMesh& mesh, const Vec3d& origin, LightStore& lights)
      : object_(object),
        geometry_(object.geometry),
        mesh_(mesh),
        shape_(object.geometry.shapes[mesh.shape]),
        origin_(origin),
        lights_(lights) {}

  void add_all() {
    for (const Quad& quad : std::span(geometry_.quads).subspan(mesh_.first_quad, mesh_.quad_count)) {
      const auto [a, b, c, d] = quad.vertices;
      add(quad.id.triangle, {{{a, 0}, {b, 1}, {c, 2}}}, quad.id.first_turn);
      if (d != c) add(quad.id.triangle + 1, {{{a, 0}, {c, 1}, {d, 2}}}, quad.id.second_turn);
    }
  }

 private:
  struct Corner {
    std::uint32_t vertex, place;  ///< `place` is among the stored triangle's three.
  };
  using Corners = std::array<Corner, 3>;

  void add(std::uint32_t triangle, Corners corners, std::uint32_t turn) {
    // Triangles that were left out keep their places.
    while (added_ < triangle) count(lights_.add_triangle(shape_.emitter, {}));
    if (faces_backwards(corners)) std::swap(corners[1], corners[2]);
    const LightMappingRecord mapping =
        lights_.is_textured(shape_.emitter) ? mapping_of(triangle, corners, turn) : LightMappingRecord{};
    const auto at = [&](int k, int key) { return geometry_.at_key(mesh_.shape, corners[k].vertex, key).position; };
    if (geometry_.keys(mesh_.shape) == 1) {
      const auto placed = [&](int k) { return origin_ + at(k, 0).as<double>(); };
      count(lights_.add_triangle(shape_.emitter, {placed(0), placed(1), placed(2)}, mapping));
      return;
    }
    keys_.clear();
    for (int key = 0; key < geometry_.keys(mesh_.shape); ++key) keys_.push_back({at(0, key), at(1, key), at(2, key)});
    count(lights_.add_triangle(shape_.emitter, origin_, keys_, mapping));
  }

  void count(std::int32_t light) {
    if (added_++ == 0) shape_.first_light = light;
  }

  bool faces_backwards(const Corners& corners) const {
    double agreement = 0;
    for (int key = 0; shape_.has_normals && key < geometry_.keys(mesh_.shape); ++key) {
      const auto at = [&](int k) { return geometry_.at_key(mesh_.shape, corners[k].vertex, key); };
      const Vec3d a = at(0).position.as<double>(),
                  normal = cross(at(1).position.as<double>() - a, at(2).position.as<double>() - a);
      for (int k = 0; k < 3; ++k)
        if (at(k).normal) agreement += dot(decode_octahedral(at(k).normal).as<double>(), normal);
    }
    return agreement == 0 ? shape_.flipped : agreement < 0;
  }

  LightMappingRecord mapping_of(std::uint32_t triangle, const Corners& corners, std::uint32_t turn) const {
    const std::uint32_t place = shape_.faces + (triangle >> shape_.face_shift);
    const std::uint32_t face = shape_.face_ids == Shape::Faces::none      ? 0
                               : shape_.face_ids == Shape::Faces::counted ? place
                                                                          : object_.face_ids[place];
    LightMappingRecord mapping{.face = static_cast<std::int32_t>(face & ~Mesh::subface)};
    for (int k = 0; k < 3; ++k) {
      const std::uint32_t corner = (corners[k].place + turn) % 3;
      const Vec2f uv = shape_.uvs == Shape::Uvs::stored ? geometry_.uvs[corners[k].vertex]
                                                        : implied_uv(shape_, triangle, face, corner);
      const Vec2f in_face = shape_.face_level == Shape::no_grid ? uv : corner_in_face(shape_, triangle, face, corner);
      mapping.u[k] = uv.x;
      mapping.v[k] = uv.y;
      mapping.face_u[k] = in_face.x;
      mapping.face_v[k] = in_face.y;
    }
    return mapping;
  }

  const DraftObject& object_;
  const QuadMesh& geometry_;
  const DraftMesh& mesh_;
  Shape& shape_;
  Vec3d origin_;
  LightStore& lights_;
  std::uint32_t added_ = 0;
  std::vector<TriangleKeyRecord> keys_;
};

/// Adds the emitting shapes of an object and of its local frames, relative to `zero`.
void add_shapes(Drafts& drafts, DraftObject& object, const Vec3d& zero, LightStore& lights) {
  const Vec3d origin = object.anchor - zero;
  for (const DraftMesh& mesh : object.meshes)
    if (object.geometry.shapes[mesh.shape].emitter >= 0) MeshLights(object, mesh, origin, lights).add_all();
  for (const DraftContent& content : object.contents)
    if (drafts[content.object].local_frame) add_shapes(drafts, drafts[content.object], zero, lights);
  for (const DraftQuadric& quadric : object.quadrics) {
    Shape& shape = object.geometry.shapes[quadric.shape];
    if (shape.emitter < 0) continue;
    const Transform as_stored =
        Transform::translate(origin) * transform_of(make_placement(quadric.transform, object.anchor));
    shape.first_light = quadric.is_disk ? lights.add_disk(shape.emitter, as_stored, shape.flipped)
                                        : lights.add_sphere(shape.emitter, as_stored, shape.flipped);
  }
}

/// What emits in an object, at any depth.
struct Census {
  bool has_own = false;       ///< Those of its local frames included.
  bool found_by_rays = true;  ///< Bounce rays alone would bring all the light of the instances in it.
  bool own_found_by_rays = true;
  double frames = 0;  ///< That the instances in it expand to.

  bool emits() const { return has_own || frames > 0; }
};

/// Calls `visit(index, instance, id of its object)` for the instances of objects that emit.
template <class Visit>
void for_each_emitting(const DraftObject& parent, std::span<const Census> census, const Visit& visit) {
  const auto emits = [&](const DraftContent& content) { return census[content.object].emits(); };
  if (std::ranges::none_of(parent.contents, emits)) return;
  for (std::uint32_t index = 0; index < parent.instances.size(); ++index) {
    const DraftInstance& instance = parent.instances[index];
    if (instance.content != DraftInstance::gone && emits(parent.contents[instance.content]))
      visit(index, instance, parent.contents[instance.content].object);
  }
}

std::vector<Census> take_census(const Drafts& drafts, std::span<const std::uint32_t> order, LightStore& lights) {
  std::vector<Census> all(drafts.size());
  for (std::size_t id = 0; id < drafts.size(); ++id)
    if (drafts[id].is_foreign) all[id].frames = drafts[id].light_frames;
  for (const std::uint32_t id : order) {
    Census& census = all[id];
    for (const Shape& shape : drafts[id].geometry.shapes) {
      if (shape.emitter < 0) continue;
      lights.describe_surface(shape.emitter, shape.visibility & ray_kind::bounce, shape.alpha_texture);
      census.has_own = true;
      census.own_found_by_rays &= lights.is_found_by_rays(shape.emitter);
    }
    for_each_emitting(drafts[id], all, [&](std::uint32_t, const DraftInstance& instance, std::uint32_t content) {
      const Census& inner = all[content];
      if (drafts[content].local_frame) {
        census.has_own = true;
        census.own_found_by_rays &= inner.own_found_by_rays;
        return;
      }
      const InstanceExtra extra = drafts[id].extra_of(instance.extra());
      census.frames += inner.frames + (inner.has_own ? 1 : 0) + (extra.keys > 1 ? 1 : 0);
      census.found_by_rays &= inner.found_by_rays && inner.own_found_by_rays && extra.controls.visibility.bounce;
    });
  }
  return all;
}

/// Adds the lights of each emitting object but the world of a whole scene, and lists the instances that lead to them.
LitObjects add_objects(Drafts& drafts, std::span<const std::uint32_t> order, std::span<const Census> census,
                       LightStore& lights) {
  LitObjects lit;
  std::vector<Transform> keys;
  for (const std::uint32_t id : order) {
    DraftObject& object = drafts[id];
    // A hierarchy ends with the world, even if only kept objects emit.
    const bool is_listed = census[id].emits() || (object.id == 0 && lit.size() > 0);
    if (object.local_frame || !is_listed) continue;
    const std::int32_t first_light = lights.next();
    if (object.id != 0 && census[id].has_own) add_shapes(drafts, object, object.anchor, lights);
    object.light_parent = lit.size();
    object.light_frames = census[id].frames + (census[id].has_own ? 1 : 0);
    lit.add_object(object.id, {first_light, lights.next()});
    for_each_emitting(object, census, [&](std::uint32_t index, const DraftInstance& instance, std::uint32_t content) {
      if (drafts[content].light_parent < 0) return;
      const InstanceExtra extra = object.extra_of(instance.extra());
      keys.clear();
      for (int key = 0; key < extra.keys; ++key) {
        keys.push_back(Transform::translate(-object.anchor) * object.key_of(instance, key) *
                       Transform::translate(drafts[content].anchor));
      }
      lit.add_instance({index, 1 + index * object.id_stride, extra.controls.visibility.bounce}, drafts[content].id,
                       keys);
    });
  }
  return lit;
}

}  // namespace

void LitObjects::add_instance(const LightHierarchy::Link& link, std::uint32_t content,
                              std::span<const Transform> keys) {
  children_.push_back({link, content, static_cast<std::uint32_t>(keys.size())});
  keys_.insert(keys_.end(), keys.begin(), keys.end());
  ++objects_.back().instances;
}

std::int32_t LitObjects::add_to(LightHierarchy& hierarchy, LightStore& lights, std::int32_t first_light,
                                const ParentOf& foreign) const {
  std::unordered_map<std::uint32_t, std::int32_t> parents;
  auto child = children_.begin();
  auto key = keys_.begin();
  for (const auto& [id, own, instances] : objects_) {
    parents[id] = hierarchy.add_parent(
        own.first < own.end ? lights.make_object({first_light + own.first, first_light + own.end}) : 0);
    for (std::size_t i = 0; i < instances; ++i, ++child) {
      const auto known = parents.find(child->content);
      hierarchy.add_instance(child->link, known != parents.end() ? known->second : foreign(child->content),
                             {key, child->keys});
      key += child->keys;
    }
  }
  return objects_.empty() ? -1 : parents[objects_[0].id];
}

LitObjects list_area_lights(Drafts& drafts, std::span<const std::uint32_t> order, LightStore& lights) {
  const std::vector<Census> census = take_census(drafts, order, lights);
  if (census[0].frames > LightHierarchy::max_frames) {
    throw Error("emitting objects are instanced {:.0f} times in what an edit or a frame adds; expected at most {:.0f}",
                census[0].frames, LightHierarchy::max_frames);
  }
  return add_objects(drafts, order, census, lights);
}

void add_area_lights(Drafts& drafts, std::span<const std::uint32_t> order, LightStore& lights,
                     const TextureTable& textures, Diagnostics& diagnostics) {
  const std::vector<Census> census = take_census(drafts, order, lights);
  if (census[0].has_own) add_shapes(drafts, drafts[0], {0, 0, 0}, lights);
  LightHierarchy hierarchy;
  if (census[0].frames <= LightHierarchy::max_frames) {
    add_objects(drafts, order, census, lights).add_to(hierarchy, lights, 0, {});
  } else {
    const bool complete = census[0].found_by_rays;
    diagnostics.report(complete ? Finding::note : Finding::unsupported, {},
                       fmt::format("emitting objects are instanced {:.0f} times, and at most {:.0f} can be sampled; {}",
                                   census[0].frames, LightHierarchy::max_frames,
                                   complete ? "they are found only by chance, which is noisy"
                                            : "those that are hidden or cast no shadows light nothing"));
  }
  lights.finish(textures, std::move(hierarchy), drafts[0].anchor);
}

}  // namespace motu
