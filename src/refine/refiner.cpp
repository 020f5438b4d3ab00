#include <fmt/format.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <utility>

#include "motu/refine.h"
#include "refine/pending_meshes.h"
#include "refine/rules.h"

namespace motu {
namespace {

/// Makes room: the next sink may have given out ids before the refiner stood in front of it.
template <class T, class Id>
T& entry(std::vector<T>& table, Id id) {
  const auto index = static_cast<std::size_t>(id);
  if (index >= table.size()) table.resize(index + 1);
  return table[index];
}

void refuse_refinement(const Appearance& appearance, const char* shape) {
  if (appearance.subdivision || appearance.displacement)
    throw Error("{} is to be subdivided or displaced; expected a mesh", shape);
}

}  // namespace

struct Refiner::State {
  struct Object {
    std::string name;
    bool known = false, closed = false;
    bool waits = false;  ///< It has pending meshes, so the next sink has not been told that it is closed.
  };

  SceneSink& next;
  Diagnostics& diagnostics;
  Rules rules;
  std::optional<std::uint64_t> memory, texture_memory;

  std::vector<Object> objects{{.known = true}};
  std::vector<ObjectLoad> loads{ObjectLoad{}};
  std::vector<std::string> material_names;
  HeightTextures textures;
  PendingMeshes pending;

  /// Null if it was not added here; the next sink will know whether it exists.
  Object* find(ObjectId id) {
    const auto index = static_cast<std::size_t>(id);
    return index < objects.size() && objects[index].known ? &objects[index] : nullptr;
  }

  /// Calls `add`, which gives something to the next sink, and counts that.
  template <class Add>
  void pass_on(ObjectId parent, const ObjectLoad& load, const Add& add) {
    const Object* object = find(parent);
    if (object) check_open(*object);
    add();
    if (!object) return;
    loads[static_cast<std::size_t>(parent)].primitives += load.primitives;
    loads[static_cast<std::size_t>(parent)].instances += load.instances;
  }

  static void check_open(const Object& object) {
    if (object.closed) throw Error("the object \"{}\" is closed", object.name);
  }

  std::string_view name_of(std::string_view own, MaterialId material) const {
    const auto index = static_cast<std::size_t>(material);
    return own.empty() && index < material_names.size() ? material_names[index] : own;
  }

  Error error_in(std::string_view name, MaterialId material, ObjectId parent, std::string_view what) const {
    const std::string_view shown = name_of(name, material);
    const std::string& object = objects[static_cast<std::size_t>(parent)].name;
    return Error("{}{}: {}", shown.empty() ? "a mesh with no name" : fmt::format("the mesh \"{}\"", shown),
                 object.empty() ? "" : fmt::format(" in the object \"{}\"", object), what);
  }
  Error error_in(const PendingMesh& mesh, std::string_view what) const {
    return error_in(mesh.name, mesh.appearance.material, mesh.parent, what);
  }

  /// What the scene asks for, unless a rule says otherwise.
  std::optional<Subdivision> subdivision_of(const Mesh& mesh, const Object* parent, const Appearance& appearance) {
    std::optional<Subdivision> subdivision;
    if (appearance.subdivision) subdivision = *appearance.subdivision;
    if (subdivision && subdivision->scheme == Subdivision::Scheme::none) return {};
    const bool has_cage = subdivision && subdivision->cage;
    if (!rules.empty() && (has_cage || is_cage(mesh)) && parent) {
      const std::string_view name = name_of(appearance.name, appearance.material);
      if (const std::optional<int> level = rules.level_for(name, parent->name, appearance.emission && !has_cage)) {
        if (!subdivision) subdivision.emplace();
        subdivision->level = *level;
      }
    }
    if (subdivision && subdivision->level == 0 && (has_cage || subdivision->scheme != Subdivision::Scheme::loop))
      return {};
    return subdivision;
  }

  /// None if it cannot be subdivided.
  std::optional<CopiedCage> copy_cage(const Subdivision& subdivision, std::string_view name) {
    const Location where{std::string(name)};
    try {
      CopiedCage cage(subdivision, pending.empty() ? nullptr : pending.back().refinement.copied_cage());
      if (const std::size_t stray = subdivision.creases.size() - cage.subdivision().creases.size())
        diagnostics.report(Finding::fallback, where, "a crease that is not along an edge was left out", stray);
      return cage;
    } catch (const Error& error) {
      diagnostics.report(Finding::fallback, where, fmt::format("a mesh is not subdivided, because {}", error.what()));
      return {};
    }
  }

  double available() const { return memory ? static_cast<double>(*memory) : available_memory(); }

  void keep(ObjectId parent, const Mesh& mesh, const std::optional<Subdivision>& subdivision,
            std::optional<CopiedCage> cage, const Transform& transform, Appearance appearance) {
    Object* object = find(parent);
    if (!object) throw Error("there is no object {}", static_cast<std::uint32_t>(parent));
    check_open(*object);
    const std::string_view name = std::exchange(appearance.name, {});
    const std::string_view file = std::exchange(appearance.file, {});
    appearance.material_name = {};
    const std::optional<Displacement> displacement = std::exchange(appearance.displacement, {});
    try {
      Refinement refinement = cage ? Refinement(std::move(*cage), displacement, transform.linear, textures)
                                   : Refinement(mesh, subdivision, displacement, transform.linear, textures);
      const MeshSize size = refinement.size();
      pending.push_back(
          {std::move(refinement), parent, transform, appearance, std::string(name), std::string(file), size});
    } catch (const Error& error) {
      throw error_in(name, appearance.material, parent, error.what());
    }
    // What a scene asks for and can never be is refused now, while the caller knows the place. A rule has no place, and
    // the level to suggest for it depends on the whole scene.
    if (rules.empty() && !pending.back().size.is_possible()) {
      const Excess excess = *find_excess(pending, loads, available());
      pending.pop_back();
      throw error_in(name, appearance.material, parent, excess.explanation + " the scene up to here");
    }
    object->waits = true;
  }

  /// Refines the first `count` pending meshes side by side, while those that are ready go on in their order.
  void run_wave(std::size_t count, PatchCache& patches) {
    struct Group {
      std::size_t first = 0, end = 0;
      std::vector<OwnedMesh> meshes;
    };
    const auto naming_errors = [&](const PendingMesh& mesh, const auto& work) {
      try {
        work();
      } catch (const Error& error) {
        throw error_in(mesh, error.what());
      }
    };
    std::size_t taken = 0;
    const auto take = [&](tbb::flow_control& control) {
      if (taken == count) control.stop();
      const std::size_t first = taken;
      taken = end_of_run(first, count, 4096);
      return Group{first, taken};
    };
    const auto refine = [&](Group group) {
      for (std::size_t i = group.first; i < group.end; ++i) {
        naming_errors(pending[i],
                      [&] { group.meshes.push_back(std::move(pending[i].refinement).run(patches, textures)); });
      }
      return group;
    };
    const auto hand_on = [&](const Group& group) {
      for (std::size_t i = group.first; i < group.end; ++i) {
        const PendingMesh& mesh = pending[i];
        Appearance appearance = mesh.appearance;
        appearance.name = mesh.name;
        appearance.file = mesh.file;
        naming_errors(mesh, [&] {
          next.add_mesh(mesh.parent, group.meshes[i - group.first].view(), mesh.transform, appearance);
        });
      }
    };
    tbb::parallel_pipeline(std::size_t{4} * tbb::this_task_arena::max_concurrency(),
                           tbb::make_filter<void, Group>(tbb::filter_mode::serial_in_order, take) &
                               tbb::make_filter<Group, Group>(tbb::filter_mode::parallel, refine) &
                               tbb::make_filter<Group, void>(tbb::filter_mode::serial_in_order, hand_on));
    pending.erase(pending.begin(), pending.begin() + static_cast<std::ptrdiff_t>(count));
  }

  /// Takes one pending mesh, and more while they stay within `triangles`.
  std::size_t end_of_run(std::size_t first, std::size_t end, double triangles) const {
    for (std::size_t i = first; i < end; ++i) {
      triangles -= pending[i].size.triangles;
      if (triangles < 0 && i > first) return i;
    }
    return end;
  }
};

Refiner::Refiner(SceneSink& next, Diagnostics& diagnostics, RefinerOptions options)
    : SceneFilter(next),
      state_(std::make_unique<State>(next, diagnostics, Rules(std::move(options.rules)), options.memory,
                                     options.texture_memory)) {}
Refiner::~Refiner() = default;

TextureId Refiner::add_texture(const Texture& texture) {
  const TextureId id = state_->next.add_texture(texture);
  state_->textures.remember(id, texture);
  return id;
}

MaterialId Refiner::add_material(const Material& material, std::string_view name) {
  const MaterialId id = state_->next.add_material(material, name);
  entry(state_->material_names, id) = name;
  return id;
}

ObjectId Refiner::add_object(std::string_view name) {
  const ObjectId id = state_->next.add_object(name);
  entry(state_->objects, id) = {.name = std::string(name), .known = true};
  entry(state_->loads, id) = {};
  return id;
}

void Refiner::close_object(ObjectId id) {
  State::Object* object = state_->find(id);
  if (!object || !object->waits) state_->next.close_object(id);
  if (object) object->closed = true;
}

bool Refiner::subdivides_by_rule() const { return !state_->rules.empty(); }

void Refiner::add_mesh(ObjectId parent, const Mesh& mesh, const Transform& parent_from_mesh,
                       const Appearance& appearance) {
  std::optional<Subdivision> subdivision = state_->subdivision_of(mesh, state_->find(parent), appearance);
  std::optional<CopiedCage> cage;
  if (subdivision && subdivision->cage) cage = state_->copy_cage(*std::exchange(subdivision, {}), appearance.name);
  Appearance plain = appearance;
  plain.subdivision = nullptr;
  if (subdivision || cage || appearance.displacement)
    return state_->keep(parent, mesh, subdivision, std::move(cage), parent_from_mesh, plain);
  state_->pass_on(parent, {.primitives = static_cast<double>(mesh.indices.size()) / 6},
                  [&] { state_->next.add_mesh(parent, mesh, parent_from_mesh, plain); });
}

void Refiner::add_curves(ObjectId parent, const Curves& curves, const Transform& parent_from_curves,
                         const Appearance& appearance) {
  refuse_refinement(appearance, "a curve");
  state_->pass_on(parent, {.primitives = static_cast<double>(curves.points.size()) / 2},
                  [&] { state_->next.add_curves(parent, curves, parent_from_curves, appearance); });
}

void Refiner::add_sphere(ObjectId parent, double radius, const Transform& parent_from_sphere,
                         const Appearance& appearance) {
  refuse_refinement(appearance, "a sphere");
  state_->pass_on(parent, {.instances = 1},
                  [&] { state_->next.add_sphere(parent, radius, parent_from_sphere, appearance); });
}

void Refiner::add_disk(ObjectId parent, double radius, const Transform& parent_from_disk,
                       const Appearance& appearance) {
  refuse_refinement(appearance, "a disk");
  state_->pass_on(parent, {.instances = 1},
                  [&] { state_->next.add_disk(parent, radius, parent_from_disk, appearance); });
}

void Refiner::add_revolution(ObjectId parent, const Revolution& revolution, const Transform& parent_from_revolution,
                             const Appearance& appearance) {
  refuse_refinement(appearance, "a surface of revolution");
  state_->pass_on(parent, {.instances = 2},
                  [&] { state_->next.add_revolution(parent, revolution, parent_from_revolution, appearance); });
}

void Refiner::add_instance(ObjectId parent, ObjectId object, TransformKeys parent_from_object,
                           const InstanceControls& controls) {
  state_->pass_on(parent, {.instances = 1},
                  [&] { state_->next.add_instance(parent, object, parent_from_object, controls); });
}

double Refiner::estimated_bytes() const { return estimate_peak(state_->pending, state_->loads); }

void Refiner::finish() {
  const std::unique_ptr<State> state = std::move(state_);
  state->rules.report_unmatched(state->diagnostics);
  if (state->pending.empty()) return;
  if (const std::optional<Excess> excess = find_excess(state->pending, state->loads, state->available()))
    throw state->error_in(*excess->largest, excess->explanation);

  state->textures.finish(state->texture_memory.value_or(HeightTextures::max_cache_bytes));
  PatchCache patches;
  while (!state->pending.empty()) state->run_wave(state->end_of_run(0, state->pending.size(), wave_triangles), patches);
  for (std::uint32_t id = 0; id < state->objects.size(); ++id)
    if (state->objects[id].waits && state->objects[id].closed) state->next.close_object(static_cast<ObjectId>(id));
}

}  // namespace motu
