#include "edit/hit_tables.h"

#include "edit/lighting.h"

namespace motu {
namespace {

/// Whether an imported material has come to pass shadows, which the leaves of its shapes do not expect.
bool newly_passes_shadows(const PackedScene& packed, const Edits& edits, const MaterialStore& materials) {
  bool any = edits.outdates_leaves;
  edits.materials.for_each([&](MaterialId id, const MaterialChange&) {
    const auto index = static_cast<std::size_t>(id);
    if (index >= packed.directory.materials.count || !materials.passes_shadows(id)) return;
    MaterialStore imported;
    any |= !imported.passes_shadows(imported.add(packed.directory.materials[index].material, SIZE_MAX));
  });
  return any;
}

}  // namespace

void BitFilterStore::add(std::uint32_t number) {
  words_[(number & mask()) / 64] |= std::uint64_t{1} << number % 64;
  is_empty_ = false;
}

void BitFilterStore::add_all() {
  std::ranges::fill(words_, ~std::uint64_t{0});
  is_empty_ = false;
}

HiddenInstances::HiddenInstances(const EditView& old, std::vector<HiddenInstance> more)
    : instances(old.hidden_count + more.size()), indices(instances.size()) {
  std::ranges::sort(more, {}, &HiddenInstance::id);
  std::ranges::merge(std::span(old.hidden, old.hidden_count), more, instances.begin(), {}, &HiddenInstance::id,
                     &HiddenInstance::id);
  for (const HiddenInstance& instance : instances) indices.add(instance.index);
}

void HiddenInstances::describe(EditView& view) const {
  view.hidden = instances.data();
  view.hidden_count = static_cast<std::uint32_t>(instances.size());
  view.hidden_indices = indices.view();
}

ShapePatches::ShapePatches(const PackedScene& packed, const Edits& edits, const MaterialStore& materials)
    : shapes(edits.shapes.size()), objects(edits.shapes.size()) {
  patches.reserve(edits.shapes.size());
  edits.shapes.for_each([&](ShapeId id, const ShapeChange& shape) {
    const Appearance& appearance = shape.appearance;
    const auto [emitter, first_light] =
        edits.lighting ? edits.lighting->indices_of(shape) : std::pair(shape.packed.emitter, shape.packed.first_light);
    const ShapePatch& patch = patches.emplace_back(
        static_cast<std::uint32_t>(id), static_cast<std::int32_t>(appearance.material), emitter, first_light,
        static_cast<std::int32_t>(appearance.color), static_cast<std::int32_t>(appearance.alpha.texture),
        appearance.lit_by, ray_kinds_of(shape.is_removed ? invisible : appearance.visibility),
        appearance.alpha.texture != TextureId::none || materials.passes_shadows(appearance.material) ||
            appearance.media.hollow,
        shape.origin == ShapeChange::Origin::imported && shape.content, appearance.media.hollow,
        number_of(appearance.media.front), number_of(appearance.media.back));
    shapes.add(patch.id);
    const bool has_leaves = shape.origin == ShapeChange::Origin::added ? patch.visibility : shape.packed.visibility;
    const bool stops_every_ray = patch.visibility == ray_kind::all && !patch.see_through;
    if (has_leaves && (patch.moved || (shape.packed.stops_every_ray() && !stops_every_ray)))
      objects.add(static_cast<std::uint32_t>(shape.object));
  });
  if (!newly_passes_shadows(packed, edits, materials)) return;
  for (std::size_t id = 0; id < materials.size(); ++id)
    passes_shadows.push_back(materials.passes_shadows(static_cast<MaterialId>(id)));
  objects.add_all();
}

void ShapePatches::describe(EditView& view) const {
  view.patches = patches.data();
  view.patch_count = static_cast<std::uint32_t>(patches.size());
  view.patched_shapes = shapes.view();
  view.filtered_objects = objects.view();
  view.passes_shadows = passes_shadows.empty() ? nullptr : passes_shadows.data();
}

}  // namespace motu
