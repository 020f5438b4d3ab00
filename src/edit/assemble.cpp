#include "edit/assemble.h"

#include <tbb/task_arena.h>

#include "edit/keys.h"
#include "scene/assembly.h"
#include "scene/instance_keys.h"
#include "scene/packing_sink.h"

namespace motu {
namespace {

class AssemblySink final : public PackingSink {
 public:
  AssemblySink(EditState& edit, const std::shared_ptr<Assembly>& assembly, Diagnostics& findings)
      : PackingSink(assembly, edit.data.view, findings, {}), edit_(edit), assembly_(*assembly) {
    drafts_[0].name = assembly_.summary.object_names[0];
  }

  TextureId add_texture(const Texture& texture) override { return edit_.add_texture(texture); }
  MaterialId add_material(const Material& material, std::string_view name) override {
    return edit_.add_material(material, name);
  }
  void add_light(const Light& light) override { edit_.add_light(light); }

  void add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                    const InstanceControls& controls) override {
    const DraftObject& shown = drafts_[place_of(object)];
    if (!shown.is_foreign || shown.is_centred || usable_keys(parent_from_object).size() < 2)
      return PackingSink::add_instance(parent, object, parent_from_object, controls);
    // It is too late to keep its origin as its anchor, so the anchor's arc needs keys of its own.
    std::vector<Transform> keys = composed(parent_from_object, Transform::translate(shown.anchor));
    for (Transform& key : keys) key = key * Transform::translate(-shown.anchor);
    PackingSink::add_instance(parent, object, keys, controls);
  }

  void finish() {
    pack();
    assembly_.trim();
    assembly_.view.lights = assembly_.light_store.table();
  }

 private:
  std::size_t material_count() const override { return edit_.scene().material_count(); }
  std::size_t texture_count() const override { return edit_.texture_store().size(); }

  bool passes_shadows(MaterialId material) override {
    const auto [known, is_new] = passes_shadows_.try_emplace(material);
    if (is_new) known->second = edit_.passes_shadows(material);
    return known->second;
  }

  std::uint32_t name_of(MaterialId material) override {
    return assembly_.name_store.keep(edit_.scene().name_of(material));
  }

  const ObjectEntry* find_foreign(ObjectId object) override {
    const auto id = static_cast<std::uint32_t>(object);
    const ObjectEntry& entry = edit_.scene().object(object);
    const PackedScene* home = edit_.data.home_of_object(id);
    if (!home || !entry.is_shown) {
      throw Error("an assembly shows the object \"{}\"; expected one that an import or an assembly has shown or kept",
                  edit_.data.object_name(object));
    }
    if (home != edit_.data.packed.get()) assembly_.shown.push_back(assembly_from(edit_.data.assemblies, id));
    return &entry;
  }

  void add_lamps(std::span<const std::uint32_t> order) override {
    assembly_.lit = list_area_lights(drafts_, order, assembly_.light_store);
  }

  EditState& edit_;
  Assembly& assembly_;
  std::map<MaterialId, bool> passes_shadows_;
};

/// Removes the world's instances of the objects from `first` to `last`, and what edits have said of their shapes.
void forget_objects(EditState& edit, ObjectId first, ObjectId last) {
  std::vector<InstancePath> instances;
  edit.edits.instances.visit_from({{first, 0}}, [&](const InstancePath& path, const InstanceChange&) {
    if (path.size() == 1 && path[0].object <= last) instances.push_back(path);
    return path[0].object <= last;
  });
  for (const InstancePath& path : instances) edit.remove_instance(path);
  for (auto id = static_cast<std::uint32_t>(first); ObjectId{id} <= last; ++id)
    edit.edits.added_copies.erase(ObjectId{id});

  std::vector<ShapeId> shapes;
  edit.edits.shapes.for_each([&](ShapeId id, const ShapeChange& shape) {
    if (shape.object >= first && shape.object <= last) shapes.push_back(id);
  });
  for (const ShapeId id : shapes) {
    edit.edits.shapes.erase(id);
    edit.data.added_shape_names.erase(static_cast<std::uint32_t>(id));
    edit.outdated.patches = true;
  }
}

}  // namespace

ObjectId assemble(EditState& edit, std::string_view name, const std::function<void(SceneSink&)>& fill,
                  Diagnostics& findings) {
  const auto assembly = std::make_shared<Assembly>(edit.data.packed);
  Directory& directory = assembly->directory;
  directory.first_object = static_cast<std::uint32_t>(edit.scene().object_count());
  directory.first_shape = static_cast<std::uint32_t>(edit.scene().shape_count());
  assembly->summary.object_names.emplace_back(name);

  const Edits edits = edit.edits;
  const SceneView view = edit.data.view;
  try {
    AssemblySink sink(edit, assembly, findings);
    fill(sink);
    tbb::this_task_arena::isolate([&] { sink.finish(); });  // As in `SceneEdit::commit`.
  } catch (...) {
    edit.edits = edits;
    edit.data.view = view;
    throw;
  }

  edit.edits.added_objects += directory.objects.count;
  edit.edits.added_shapes += directory.shapes.count;
  edit.data.assemblies.set(assembly->last_object(), assembly);
  if (directory.shapes.count > 0) edit.data.assemblies_by_shape.set(assembly->end_of_shapes() - 1, assembly);
  // Where a lamp's lights are in the scene's tables changes with every lighting, so it needs a patch.
  for (const Shape& lamp : directory.lamps)
    edit.keep_shape(ShapeId{lamp.id}, edit.scene().shape(ShapeId{lamp.id}), false);
  edit.outdated.lights |= assembly->lit.size() > 0;
  return ObjectId{directory.first_object};
}

void remove_objects(EditState& edit, ObjectId object) {
  const auto id = static_cast<std::uint32_t>(object);
  if (edit.edits.objects.find(object)) {
    forget_objects(edit, object, object);
    edit.edits.objects.erase(object);
    edit.data.added_object_names.erase(id);
    return;
  }
  const std::string_view name = edit.data.object_name(object);
  const std::shared_ptr<const Assembly> assembly = assembly_from(edit.data.assemblies, id);
  if (!assembly || assembly->directory.first_object != id)
    throw Error("the object \"{}\" cannot be removed; expected one that add_object or add_assembly has returned", name);
  edit.data.assemblies.visit_from(assembly->last_object(), [&](std::uint32_t, const auto& later) {
    if (std::ranges::count(later->shown, assembly) > 0) {
      throw Error("the assembly \"{}\" shows a part of \"{}\"; expected it to be removed first",
                  later->summary.object_names[0], name);
    }
    return true;
  });
  forget_objects(edit, object, ObjectId{assembly->last_object()});
  edit.data.assemblies.erase(assembly->last_object());
  if (assembly->directory.shapes.count > 0) edit.data.assemblies_by_shape.erase(assembly->end_of_shapes() - 1);
  edit.outdated.lights |= assembly->lit.size() > 0;
}

}  // namespace motu
