#include "scene/packing_sink.h"

#include <fmt/format.h>

#include "motu/memory.h"
#include "scene/appearance.h"
#include "scene/curve_intake.h"
#include "scene/frames.h"
#include "scene/hierarchy.h"
#include "scene/instance_keys.h"
#include "scene/mesh_intake.h"
#include "scene/object_packing.h"

namespace motu {
namespace {

void stand_in_for(const ObjectEntry& entry, DraftObject& draft) {
  draft.closed = draft.is_foreign = true;
  draft.is_centred = entry.anchor == Vec3d{0, 0, 0};
  draft.expanded = entry.expanded;
  draft.bounds = entry.bounds;
  if (!entry.packed.box.empty()) draft.seen_bounds = entry.bounds;
  draft.anchor = entry.anchor;
  // As if one instance had all the ids within it.
  draft.numbered_instances = 1;
  draft.id_stride = static_cast<std::uint64_t>(std::min(entry.id_count, 0x1p63)) - 1;
  draft.id_count = entry.id_count;
  draft.light_parent = entry.light_parent;
  draft.light_frames = entry.light_frames;
  draft.packed = entry.packed;
  draft.packed.totals.bytes = {};
}

Transform scaling_to(double radius, std::string_view kind) {
  if (!(radius >= 0)) throw Error("the {}'s radius is {}; expected 0 or more", kind, radius);
  return Transform::scale({radius, radius, radius});
}

}  // namespace

PackingSink::PackingSink(std::shared_ptr<PackedScene> scene, SceneView& view, Diagnostics& diagnostics,
                         const BuilderOptions& options)
    : scene_(std::move(scene)),
      diagnostics_(diagnostics),
      view_(view),
      options_(options),
      first_object_(scene_->directory.first_object),
      first_shape_(scene_->directory.first_shape),
      ledger_(options.memory ? static_cast<double>(*options.memory) : free_memory()) {
  drafts_.emplace_back("world", first_object_).is_world = true;
}

std::uint32_t PackingSink::place_of(ObjectId object) {
  const auto id = static_cast<std::uint32_t>(object);
  if (id == 0) return 0;
  if (id >= first_object_ && id - first_object_ < own_places_.size()) return own_places_[id - first_object_];
  if (const auto known = foreign_places_.find(id); known != foreign_places_.end()) return known->second;
  const ObjectEntry* entry = id < first_object_ ? find_foreign(object) : nullptr;
  if (!entry) throw Error("there is no object {}", id);
  stand_in_for(*entry, drafts_.emplace_back(std::to_string(id), id));
  return foreign_places_[id] = static_cast<std::uint32_t>(drafts_.size() - 1);
}

std::uint32_t PackingSink::open_place_of(ObjectId object) {
  const std::uint32_t place = place_of(object);
  if (drafts_[place].closed) throw Error("the object \"{}\" is closed", drafts_[place].name);
  return place;
}

ObjectId PackingSink::add_object(std::string_view name) {
  const auto id = static_cast<std::uint32_t>(first_object_ + own_places_.size());
  scene_->summary.object_names.emplace_back(name);
  own_places_.push_back(static_cast<std::uint32_t>(drafts_.size()));
  drafts_.emplace_back(std::string(name), id);
  return ObjectId{id};
}

void PackingSink::close_object(ObjectId object) {
  DraftObject& draft = drafts_[place_of(object)];
  if (draft.closed) return;
  draft.close();
  if (first_object_ == 0) early_packer_.offer(draft);  // It needs a block of its own, in which it can move objects.
  draft.geometry.positions.shrink_to_fit();
  draft.geometry.normals.shrink_to_fit();
  draft.geometry.uvs.shrink_to_fit();
  draft.geometry.quads.shrink_to_fit();
  draft.geometry.later.shrink_to_fit();
}

void PackingSink::keep_object(ObjectId object, double uses) {
  if (!(uses > 0 && std::isfinite(uses))) throw Error("an object is kept for {} uses; expected more than 0", uses);
  DraftObject& draft = drafts_[place_of(object)];
  if (draft.is_world) throw Error("the world cannot be instanced; expected another object");
  draft.later_uses += uses;
  draft.pivots = true;  // It is not known how it will turn.
}

Shape PackingSink::make_shape(Appearance appearance) {
  check_appearance(appearance, material_count(), texture_count(), view_.media.count);
  const std::int32_t emitter = appearance.emission ? scene_->light_store.add_emitter(*appearance.emission) : -1;
  resolve_alpha(appearance, [&](const Texture& texture, float value) {
    const auto [known, is_new] = constant_alphas_.try_emplace(value);
    if (is_new) known->second = add_texture(texture);
    return known->second;
  });
  note_appearance(appearance, view_);
  const TextureId alpha = appearance.alpha.texture;
  const bool tints = passes_shadows(appearance.material);
  view_.has_tinted_shadows |= tints;
  return Shape{.material = static_cast<std::int32_t>(appearance.material),
               .emitter = emitter,
               .first_light = -1,
               .id = first_shape_ + static_cast<std::uint32_t>(scene_->name_store.shapes()),
               .color_texture = static_cast<std::int32_t>(appearance.color),
               .alpha_texture = static_cast<std::int32_t>(alpha),
               .lit_by = appearance.lit_by,
               .front_medium = number_of(appearance.media.front),
               .back_medium = number_of(appearance.media.back),
               .reversed = appearance.reversed,
               .tangent_rule = appearance.tangent_rule,
               .face_level = Shape::no_grid,
               .flipped = appearance.reversed,
               .visibility = ray_kinds_of(appearance.visibility),
               .see_through = alpha != TextureId::none || tints || appearance.media.hollow,
               .hollow = appearance.media.hollow};
}

/// Calls `Bounds add(object, shape)` unless the shape has no effect on the picture.
template <class Add>
void PackingSink::add_shape(ObjectId parent, const Appearance& appearance, const Add& add) {
  const std::uint32_t place = open_place_of(parent);
  DraftObject& object = drafts_[place];
  const Shape shape = make_shape(appearance);
  const Bounds bounds = shape.visibility || shape.emitter >= 0 ? add(object, shape) : Bounds{};
  NameStore& names = scene_->name_store;
  DirectoryStore& directory = scene_->directory_store;
  names.add_shape(appearance.name.empty() ? name_of(appearance.material) : names.keep(appearance.name));
  auto file = files_.find(appearance.file);
  if (file == files_.end()) file = files_.emplace(appearance.file, files_.size()).first;
  directory.add_shape({object.id, file->second}, bounds);
  ledger_.update(drafts_, place);
}

void PackingSink::add_quadric(ObjectId parent, bool is_disk, const UnitRevolution* revolution,
                              Transform parent_from_unit, const Appearance& appearance) {
  const char* kind = revolution ? "surface of revolution" : is_disk ? "disk" : "sphere";
  if (is_disk) {
    // Only the side that z points to matters, so a disk may be flattened along it.
    Matrix3<double>& linear = parent_from_unit.linear;
    const Vec3d normal = cross(linear.x, linear.y);
    linear.z = normal * std::copysign(1 / std::sqrt(length(normal)), linear.determinant() < 0 ? -1. : 1.);
  }
  add_shape(parent, appearance, [&](DraftObject& object, const Shape& shape) {
    if (!is_placeable(parent_from_unit)) {
      diagnostics_.report(Finding::fallback, {},
                          fmt::format("a {} that is flat, NaN or beyond 1e12 was left out", kind));
      return Bounds{};
    }
    object.quadrics.push_back({parent_from_unit, static_cast<std::uint32_t>(object.geometry.shapes.size()),
                               revolution ? static_cast<std::uint32_t>(object.revolutions.size()) : DraftQuadric::whole,
                               is_disk});
    if (revolution) object.revolutions.push_back(*revolution);
    object.geometry.shapes.push_back(shape);
    return object.unit_bounds(object.quadrics.back()).under(parent_from_unit);
  });
}

/// An object that was packed about an anchor, and then given an instance that turns it about its origin, becomes the
/// local frame of a new one.
void PackingSink::restore_origin(std::uint32_t place, std::vector<std::uint32_t>& order) {
  DraftObject& object = drafts_[place];
  if (!object.pivots || object.anchor == Vec3d{0, 0, 0}) return;
  DraftObject& frame = drafts_[add_local_frame(drafts_, object)];
  std::swap(frame.anchor, object.anchor);
  std::swap(frame.packed, object.packed);
  object.shapes_line = frame.packed.line;
  order.push_back(place);
}

void PackingSink::add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                           const Appearance& appearance) {
  check_mesh(mesh);
  add_shape(parent, appearance, [&](DraftObject& object, const Shape& shape) {
    if (const std::uint64_t left_out = take_mesh(object, mesh, parent_from_mesh, shape)) {
      diagnostics_.report(Finding::fallback, {}, "a triangle with a corner that is NaN or beyond 1e12 was left out",
                          left_out);
    }
    scene_->directory_store.add_bake_uvs(shape.id, mesh.bake_uvs);
    const bool is_kept = !object.meshes.empty() && object.geometry.shapes[object.meshes.back().shape].id == shape.id;
    return is_kept ? object.meshes.back().bounds : Bounds{};
  });
}

void PackingSink::add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                             const Appearance& appearance) {
  check_curves(curves);
  if (appearance.emission) throw Error("curves cannot emit light; expected a mesh, a sphere or a disk");
  add_shape(parent, appearance, [&](DraftObject& object, const Shape& shape) {
    return take_curves(object, curves, parent_from_curves, shape, diagnostics_);
  });
}

void PackingSink::add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                             const Appearance& appearance) {
  add_quadric(parent, false, nullptr, parent_from_sphere * scaling_to(radius, "sphere"), appearance);
}

void PackingSink::add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                           const Appearance& appearance) {
  add_quadric(parent, true, nullptr, parent_from_disk * scaling_to(radius, "disk"), appearance);
}

void PackingSink::add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                                 const Appearance& appearance) {
  // Light samples and rays must find the very same surface, and lights are made of triangles.
  if (appearance.emission) return add_as_mesh(parent, revolution, parent_from_revolution, appearance);
  const UnitRevolution unit(revolution);
  add_quadric(parent, unit.is_flat(), &unit, parent_from_revolution * unit.given_from_unit, appearance);
}

void PackingSink::add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                               const InstanceControls& controls) {
  const std::uint32_t place = open_place_of(parent), content = place_of(object);
  DraftObject &draft = drafts_[place], &shown = drafts_[content];
  const std::span<const Transform> keys = usable_keys(parent_from_object);
  if (keys.empty()) {
    diagnostics_.report(Finding::fallback, {},
                        "an instance whose transform is singular, NaN or beyond 1e12 was left out");
    return;
  }

  // Rounding would make a nearly singular map another one.
  const Matrix3<double>& linear = keys[0].linear;
  const double squares = dot(linear.x, linear.x) * dot(linear.y, linear.y) * dot(linear.z, linear.z);
  const bool may_round = shown.is_centred && linear.determinant() * linear.determinant() > 0.01 * squares;
  draft.add_instance(content, may_round, keys, controls);
  for (const Transform& key : keys.subspan(1)) shown.pivots |= key.linear != keys[0].linear;
  view_.note_controls(controls.visibility, controls.lit_by.value_or(default_channels));
  ledger_.update(drafts_, place);
}

PackedTotals PackingSink::pack() {
  const std::vector<std::uint32_t> shown = resolve_hierarchy(drafts_, diagnostics_, scene_->summary);
  number_instances(drafts_, shown);
  early_packer_.finish(drafts_);
  std::vector<std::uint32_t> order;
  for (const std::uint32_t place : shown) {
    drafts_[place].packed_early ? restore_origin(place, order) : settle_frames(drafts_, place, order);
  }
  for (DraftObject& object : drafts_) {
    if (object.uses == 0) object.free_parts();
  }
  add_lamps(order);
  scene_->directory_store.add_lamps(drafts_, order);
  allow_cuts(drafts_, order);
  pack_objects(drafts_, order, scene_->block, options_.piece_primitives);

  PackedTotals totals;
  for (const DraftObject& object : drafts_) {
    totals.add(object.packed.totals);
    if (object.packed.levels + (object.id == 0 ? 0 : 1) <= max_levels) continue;
    throw Error("instances are nested {} deep, and {}; expected at most {}", max_instance_depth,
                first_object_ == 0 ? "turn an object that is far from its origin" : "are added by an edit or a frame",
                max_instance_depth - 1);
  }
  scene_->directory_store.add_objects(drafts_, own_places_, totals, scene_->block.data());
  scene_->directory = scene_->directory_store.table();
  scene_->directory.first_object = first_object_;
  scene_->directory.first_shape = first_shape_;
  scene_->names = scene_->name_store.table();
  scene_->files.resize(files_.size());
  for (const auto& [file, index] : files_) scene_->files[index] = file;

  SceneSummary& summary = scene_->summary;
  summary.moves = totals.moves;
  summary.bytes = totals.bytes;
  summary.lights = scene_->light_store.size();
  summary.bytes.lights = scene_->light_store.bytes();
  summary.bytes.directory =
      scene_->name_store.bytes() + scene_->directory_store.bytes() + scene_->light_store.source_bytes();
  if (const DraftObject& world = drafts_[0]; !world.packed.box.empty()) {
    summary.lower = world.anchor + to_vec3(world.packed.box.lower).as<double>();
    summary.upper = world.anchor + to_vec3(world.packed.box.upper).as<double>();
  }
  return totals;
}

}  // namespace motu
