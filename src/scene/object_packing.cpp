#include "scene/object_packing.h"

#include <tbb/parallel_for.h>

#include <memory>
#include <optional>

#include "bvh/quad_leaves.h"
#include "bvh/tree.h"
#include "scene/frames.h"
#include "scene/instance_leaves.h"

namespace motu {
namespace {

constexpr std::uint64_t words_per_line = line_bytes / 4;

/// Sets how many extra leaf places each object's slivers may take. Memory spent on an object is shared by all its
/// uses, so those shown most get most; but a large scene cannot afford much.
void allow_cuts(Drafts& drafts, std::span<const std::uint32_t> objects) {
  const auto quads = [&](std::uint32_t id) { return static_cast<double>(drafts[id].geometry.quads.size()); };
  const auto wanted = [&](std::uint32_t id) { return std::min(0.05 * drafts[id].uses, 2.) * quads(id); };
  double affordable = 4e6, all_wanted = 0;
  for (const std::uint32_t id : objects) {
    affordable += 0.05 * quads(id);
    all_wanted += wanted(id);
  }
  const double share = std::min(affordable / all_wanted, 1.);
  for (const std::uint32_t id : objects) drafts[id].spare_quads = static_cast<std::size_t>(share * wanted(id));
}

/// One object, laid out but not yet written: header, tree, shapes, face ids, and the leaves' other attributes.
class ObjectPlan {
 public:
  ObjectPlan(const Drafts& drafts, const DraftObject& object, const std::byte* block)
      : object_(object),
        quads_(object.geometry, object.spare_quads),
        instances_(drafts, object, block, items_),
        tree_(all_items()),
        first_shape_(tree_.lines() * words_per_line),
        first_face_(first_shape_ + object.geometry.shapes.size() * sizeof(Shape) / 4),
        first_attribute_(first_face_ + object.face_ids.size()) {
    if (lines() > max_object_lines) throw Error("the object \"{}\" takes over 16 GiB, which is the limit", object.name);
    for (const DraftPlacement& instance : object.instances) {
      const PackedObject& child = drafts[instance.content].packed;
      deepest_.levels = std::max(deepest_.levels, child.levels);
      deepest_.stack_depth = std::max(deepest_.stack_depth, child.stack_depth);
      deepest_.id_count = std::max(deepest_.id_count, child.id_count);
    }
  }

  std::uint64_t lines() const {
    return (first_attribute_ + quads_.outside_words() + words_per_line - 1) / words_per_line;
  }

  void count(SceneSummary::Bytes& bytes) const {
    bytes.nodes += tree_.node_count() * sizeof(Node);
    bytes.geometry += (quads_.lines() + object_.spheres.size()) * line_bytes;
    bytes.instances += instances_.size() * sizeof(Instance);
    bytes.attributes += (1 + lines() - tree_.lines()) * line_bytes;
  }

  PackedObject write(std::byte* block, std::uint32_t line) const {
    std::byte* start = block + line * line_bytes;
    // Member by member, here and for spheres, so that padding stays zero.
    auto& header = *reinterpret_cast<ObjectHeader*>(start);
    header.id_stride = deepest_.id_count;
    header.shapes = static_cast<std::uint32_t>(first_shape_);
    auto* shapes = reinterpret_cast<Shape*>(start + first_shape_ * 4);
    for (Shape shape : object_.geometry.shapes) {
      if (shape.face_ids == Shape::Faces::stored) shape.faces += first_face_;
      *shapes++ = shape;
    }
    std::ranges::copy(object_.face_ids, reinterpret_cast<std::uint32_t*>(start) + first_face_);

    const Box box = tree_.write(start, [&](const Item& leaf, std::byte* to) {
      if (leaf.kind == Kind::quads) {
        quads_.write(leaf.index, to, start, static_cast<std::uint32_t>(first_attribute_));
      } else if (leaf.kind == Kind::instance) {
        *reinterpret_cast<Instance*>(to) = instances_.record(leaf.index);
      } else {
        auto& sphere = *reinterpret_cast<Sphere*>(to);
        sphere.placement = make_placement(object_.spheres[leaf.index].transform, object_.anchor);
        sphere.shape = object_.spheres[leaf.index].content;
      }
    });

    const auto& root = *reinterpret_cast<const Node*>(start + byte_offset(Tree::root));
    return {.line = line,
            .start = root.count == 1 ? root.child_ref(Tree::root, 0) : Tree::root,
            .box = box,
            .levels = object_.instances.empty() ? 1 : 1 + deepest_.levels,
            .stack_depth = tree_.stack_depth() + deepest_.stack_depth,
            .id_count = 1 + object_.instances.size() * deepest_.id_count};
  }

 private:
  std::vector<Item> all_items() {
    quads_.list(items_);
    for (std::uint32_t i = 0; i < object_.spheres.size(); ++i) {
      const Placement placement = make_placement(object_.spheres[i].transform, object_.anchor);
      const Matrix3<double> rows = transform_of(placement).linear.transposed();
      const Float4 radii = to_float4(Vec3d{length(rows.x), length(rows.y), length(rows.z)}.as<float>());
      items_.push_back({.index = i, .kind = Kind::analytic, .lines = 1});
      items_.back().set_box(placed_box({-radii, radii}, placement));
    }
    return std::move(items_);
  }

  const DraftObject& object_;
  std::vector<Item> items_;
  QuadLeaves quads_;
  InstanceLeaves instances_;
  Tree tree_;
  std::uint64_t first_shape_, first_face_, first_attribute_;  ///< In words.
  PackedObject deepest_;                                      ///< The largest of each figure among the children.
};

/// Packs objects that do not contain each other, side by side.
void pack_batch(Drafts& drafts, std::span<const std::uint32_t> batch, Block& block, SceneSummary::Bytes& bytes) {
  std::vector<std::unique_ptr<ObjectPlan>> plans(batch.size());
  tbb::parallel_for(std::size_t{0}, batch.size(), [&](std::size_t i) {
    plans[i] = std::make_unique<ObjectPlan>(drafts, drafts[batch[i]], block.data());
  });
  std::vector<std::uint32_t> first_lines;
  for (const auto& plan : plans) {
    first_lines.push_back(block.append(plan->lines()));
    plan->count(bytes);
  }
  tbb::parallel_for(std::size_t{0}, batch.size(), [&](std::size_t i) {
    DraftObject& object = drafts[batch[i]];
    object.packed = plans[i]->write(block.data(), first_lines[i]);
    plans[i].reset();
    object.geometry = {};
    object.meshes = decltype(object.meshes)();
    object.face_ids = decltype(object.face_ids)();
    object.instances.clear();
  });
}

}  // namespace

void pack_objects(Drafts& drafts, std::span<const std::uint32_t> order, Block& block, SceneSummary::Bytes& bytes) {
  constexpr std::size_t batch_primitives = 4 << 20;  // Bounds the scratch memory.
  allow_cuts(drafts, order);
  std::vector<int> heights(drafts.size());
  std::array<std::vector<std::uint32_t>, max_levels> by_height;
  for (const std::uint32_t id : order) {
    for (const DraftPlacement& instance : drafts[id].instances)
      heights[id] = std::max(heights[id], 1 + heights[instance.content]);
    by_height.at(heights[id]).push_back(id);
  }
  for (std::span<const std::uint32_t> left : by_height) {
    while (!left.empty()) {
      std::size_t count = 0;
      for (std::size_t primitives = 0; count < left.size() && primitives < batch_primitives; ++count) {
        const DraftObject& object = drafts[left[count]];
        primitives += 64 + object.geometry.quads.size() + object.instances.size() + object.spheres.size();
      }
      pack_batch(drafts, left.first(count), block, bytes);
      left = left.subspan(count);
    }
  }
}

}  // namespace motu
