#include "scene/object_plan.h"

#include <numbers>

#include "packed/revolution_records.h"
#include "scene/frames.h"
#include "scene/instance_leaves.h"
#include "scene/partition.h"

namespace motu {
namespace {

constexpr std::uint64_t first_shape_word = sizeof(ObjectHeader) / 4;

// Sources for `Partition::deal`.
template <class T>
struct ListSource {
  static constexpr std::size_t run_size = 1 << 16;
  std::span<const T> list;

  std::size_t size() const { return list.size(); }
  T take(std::size_t i) const { return list[i]; }
  void release(std::size_t) const {}
};

struct QuadSource : ListSource<Quad> {
  const QuadMesh& mesh;

  /// Lamps that no ray sees have been made into lights, and have no more use.
  bool is_kept(std::size_t i) const { return mesh.shapes[list[i].shape].visibility != 0; }
  Vec3f centre(std::size_t i) const {
    return (mesh.positions[list[i].vertices[0]] + mesh.positions[list[i].vertices[2]]) * 0.5f;
  }
};

struct ItemSource : ListSource<Item> {
  bool is_kept(std::size_t) const { return true; }
  Vec3f centre(std::size_t i) const { return (list[i].lower + list[i].upper) * 0.5f; }
};

template <class... Sources>
Partition partition_for(std::size_t piece_primitives, const Sources&... sources) {
  constexpr std::size_t samples_in_a_piece = 251;  // A prime, so that the stride seldom matches a grid's rows.
  const std::size_t stride = piece_primitives / samples_in_a_piece + 1;
  std::vector<Partition::Point> sample;
  const auto add = [&](const auto& source) {
    for (std::size_t i = 0; i < source.size(); i += stride) {
      if (source.is_kept(i)) sample.push_back({source.centre(i), static_cast<std::uint32_t>(i)});
    }
  };
  (add(sources), ...);
  return {sample, (sources.size() + ...) / piece_primitives + 1};
}

std::vector<LightChannels> channels_of(const DraftObject& object) {
  const auto relinks = [](const InstanceExtra& extra) { return extra.controls.lit_by.has_value(); };
  std::vector<LightChannels> channels(std::ranges::any_of(object.extras, relinks) ? object.instances.size() : 0);
  for (std::size_t i = 0; i < channels.size(); ++i)
    channels[i] = object.extra_of(object.instances[i].extra()).controls.lit_by.value_or(0);
  return channels;
}

/// About the cylinder along z that fills `bounds`, after `linear`.
Box box_of_barrel(const Bounds& bounds, const Matrix3<double>& linear) {
  Vec3d lower, upper;
  for (int axis = 0; axis < 3; ++axis) {
    const double radius = bounds.upper.x * std::hypot(linear.x[axis], linear.y[axis]);
    const double bottom = bounds.lower.z * linear.z[axis], top = bounds.upper.z * linear.z[axis];
    lower[axis] = std::min(bottom, top) - radius;
    upper[axis] = std::max(bottom, top) + radius;
  }
  return {to_float4(lower.as<float>()), to_float4(upper.as<float>())};
}

void write_revolution(const UnitRevolution& unit, RevolutionRecord& record) {
  const auto narrow = [](double value) { return static_cast<float>(value); };
  const Vec3d &from = unit.from, &to = unit.to;
  const double turn = unit.degrees * std::numbers::pi / 180;
  record.quadric.is_revolution = true;
  record.a = narrow(unit.squared_radius.a);
  record.b = narrow(unit.squared_radius.b);
  record.c = narrow(unit.squared_radius.c);
  record.first = narrow(unit.is_flat() ? length(from) : from.z);
  record.last = narrow(unit.is_flat() ? length(to) : to.z);
  record.start = {narrow(from.x), narrow(from.y)};
  record.drift = {narrow(to.x - from.x), narrow(to.y - from.y)};
  record.turn = narrow(turn);
  record.end = {narrow(std::cos(turn)), narrow(std::sin(turn))};
  record.profile = unit.profile;
  record.is_closed = unit.degrees == 360;
}

}  // namespace

ObjectPlan::ObjectPlan(const Drafts& drafts, DraftObject& object, const std::byte* block, std::size_t piece_primitives)
    : object_(object),
      curves_(object.curves, object.geometry.shapes, object.spare_curve_pieces),
      channels_(channels_of(object)),
      instances_(drafts, object, block),
      first_face_(first_shape_word + object.geometry.shapes.size() * sizeof(Shape) / 4),
      first_channels_(first_face_ + object.face_ids.size()),
      first_curve_word_(first_channels_ + channels_.size()),
      table_lines_(lines_for_words(first_curve_word_ + curves_.outside_words())) {
  const std::vector<Item> others = list_others();
  for (const Item& leaf : others) other_lines_ += leaf.lines;
  const QuadSource quad_source{{object.geometry.quads}, object.geometry};
  const ItemSource other_source{{others}};
  const Partition partition = is_large(object, piece_primitives)
                                  ? partition_for(piece_primitives, quad_source, instances_, other_source)
                                  : Partition();
  auto dealt_instances = partition.deal(instances_);
  auto dealt_quads = partition.deal(quad_source);
  auto dealt_others = partition.deal(other_source);
  for (std::size_t i = 0; i < partition.cells(); ++i) {
    if (dealt_quads[i].empty() && dealt_instances[i].empty() && dealt_others[i].empty()) continue;
    const std::size_t spare = object.spare_quads * dealt_quads[i].size() / std::max<std::size_t>(quad_source.size(), 1);
    pieces.push_back({std::move(dealt_quads[i]), std::move(dealt_instances[i]), std::move(dealt_others[i]), spare});
  }
  object.geometry.quads = decltype(object.geometry.quads)();
  object.meshes = decltype(object.meshes)();
}

std::vector<Item> ObjectPlan::list_others() const {
  std::vector<Item> items;
  curves_.list(items);
  for (std::uint32_t i = 0; i < object_.quadrics.size(); ++i) {
    const DraftQuadric& quadric = object_.quadrics[i];
    if (!object_.geometry.shapes[quadric.shape].visibility) continue;
    const Placement placement = make_placement(quadric.transform, object_.anchor);
    Matrix3<double> linear = transform_of(placement).linear;
    if (quadric.revolution != DraftQuadric::whole) {
      items.push_back({.index = i, .kind = Kind::tagged, .lines = 2, .tag = RecordTag::quadric});
      items.back().set_box(placed_box(box_of_barrel(object_.unit_bounds(quadric), linear), placement.coarse));
      continue;
    }
    if (quadric.is_disk) linear.z = {0, 0, 0};
    const Matrix3<double> rows = linear.transposed();
    const Float4 radii = to_float4(Vec3d{length(rows.x), length(rows.y), length(rows.z)}.as<float>());
    items.push_back({.index = i, .kind = Kind::tagged, .lines = 1, .tag = RecordTag::quadric});
    items.back().set_box(placed_box({-radii, radii}, placement.coarse));
  }
  return items;
}

PackedTotals ObjectPlan::totals() const {
  const bool deforms = !object_.geometry.later.empty();
  return {.bytes = {.geometry = other_lines_ * line_bytes, .attributes = table_lines_ * line_bytes},
          .has_tags = other_lines_ > 0,
          .deforms = deforms,
          .moves = deforms || object_.curves.deforms()};
}

Sweep ObjectPlan::sweep_of_other(const Item& leaf) const {
  return leaf.tag == RecordTag::curves ? curves_.sweep(leaf) : Sweep{leaf.box(), leaf.box()};
}

// Member by member, here and for the header, so that padding stays zero.
void ObjectPlan::write_other(const Item& leaf, std::byte* to) const {
  if (leaf.tag == RecordTag::curves)
    return curves_.write(leaf.index, to, static_cast<std::uint32_t>(first_curve_word_));
  const DraftQuadric& draft = object_.quadrics[leaf.index];
  auto& quadric = *reinterpret_cast<Quadric*>(to);
  quadric.tag = RecordTag::quadric;
  quadric.is_disk = draft.is_disk;
  quadric.filtered = !object_.geometry.shapes[draft.shape].stops_every_ray();
  quadric.shape = draft.shape;
  quadric.placement = make_placement(draft.transform, object_.anchor);
  if (draft.revolution != DraftQuadric::whole)
    write_revolution(object_.revolutions[draft.revolution], *reinterpret_cast<RevolutionRecord*>(to));
}

void ObjectPlan::write_tables(std::byte* start) const {
  auto& header = *reinterpret_cast<ObjectHeader*>(start);
  header.id_stride = object_.id_stride;
  header.shapes = first_shape_word;
  header.instance_channels = static_cast<std::uint32_t>(first_channels_);
  header.id = object_.id;
  header.anchor = object_.anchor;
  auto* words = reinterpret_cast<std::uint32_t*>(start);
  auto* shapes = reinterpret_cast<Shape*>(words + first_shape_word);
  for (Shape shape : object_.geometry.shapes) {
    if (shape.has_words()) shape.faces += first_face_;
    *shapes++ = shape;
  }
  std::ranges::copy(object_.face_ids, words + first_face_);
  std::ranges::copy(channels_, words + first_channels_);
  curves_.write_strands(start, static_cast<std::uint32_t>(first_curve_word_));
}

}  // namespace motu
