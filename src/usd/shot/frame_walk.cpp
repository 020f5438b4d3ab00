#include "usd/shot/frame_walk.h"

#include <tbb/parallel_for.h>

#include "motu/scene_filter.h"
#include "usd/geometry/values_of.h"
#include "usd/shot/arcs.h"
#include "usd/stage/point_instancer.h"

namespace motu::usd {
namespace {

UsdPrim prim_of_animation(const UsdStage& stage, const std::string& path) {
  if (UsdPrim prim = stage.GetPrimAtPath(SdfPath(path))) return prim;
  throw Error(Location{path}, "this prim has gone since the rest of the stage was read; start again");
}

class FrameWalker {
 public:
  FrameWalker(const UsdStage& stage, const UsdAnimation& animation, const Walk& walk)
      : stage_(stage), animation_(animation), walk_(walk), scopes_(animation.scopes.size()) {}

  bool run() {
    scopes_[0].inherited[SdfPath::AbsoluteRootPath()] = std::make_shared<const Inherited>();
    Group world = Group::world();
    fill(0, world);
    return emits_;
  }

 private:
  using Mover = UsdAnimation::Mover;
  using Parts = UsdAnimation::Parts;
  using SharedInherited = std::shared_ptr<const Inherited>;

  struct ScopeState {
    std::unordered_map<SdfPath, SharedInherited, SdfPath::Hash> inherited;  ///< With each prim's own.
    std::optional<Group> object;
  };

  Inherited descend(const Inherited& outer, const UsdPrim& prim) const {
    Inherited own = outer.then(Authored(prim), walk_.view);
    own.verdict = outer.verdict | walk_.patterns.judge(prim.GetPath());
    return own;
  }

  /// Starts a prototype's scope as `Walker` and `Prototypes` do.
  void enter(std::uint32_t scope) {
    const UsdAnimation::Origin& origin = animation_.scopes[scope].origin;
    const UsdPrim user = prim_of_animation(stage_, origin.user);
    Inherited inside = *inherited_at(origin.scope, user);
    UsdPrim top = user;
    if (!origin.prototype.empty()) {
      const UsdPrim prototype = prim_of_animation(stage_, origin.prototype);
      inside = inherited_by_prototype(user, inside, prototype, walk_);
      if (origin.is_inside) inside = descend(inside, prototype);
      top = origin.is_inside ? prototype : prototype.GetParent();
    }
    inside.start_object();
    scopes_[scope].inherited[top.GetPath()] = std::make_shared<const Inherited>(std::move(inside));
  }

  SharedInherited inherited_at(std::uint32_t scope, const UsdPrim& prim) {
    auto& known = scopes_[scope].inherited;
    if (known.empty()) enter(scope);
    if (const auto found = known.find(prim.GetPath()); found != known.end()) return found->second;
    const SharedInherited outer = inherited_at(scope, prim.GetParent());
    return known[prim.GetPath()] = std::make_shared<const Inherited>(descend(*outer, prim));
  }

  /// Null if it has nothing in this frame.
  const Group* object_of(const Parts& parts) {
    if (!parts.scope) return nullptr;
    std::optional<Group>& object = scopes_[*parts.scope].object;
    if (!object) {
      const UsdAnimation::Origin& origin = animation_.scopes[*parts.scope].origin;
      fill(*parts.scope, object.emplace((origin.prototype.empty() ? origin.user : origin.prototype) + " (animated)"));
      object->close(walk_.sink);
    }
    return object->empty() ? nullptr : &*object;
  }

  void show(const Parts& parts, const std::vector<Transform>& keys, Group& parent) {
    const Group* varying = object_of(parts);
    if (parts.still) walk_.sink.add_instance(parent.open(walk_.sink), *parts.still, keys);
    if (varying) walk_.sink.add_instance(parent.open(walk_.sink), varying->id(), keys);
    if (parts.still || varying) parent.count(1);
  }

  void fill(std::uint32_t scope, Group& parent) {
    const std::vector<Mover>& movers = animation_.scopes[scope].movers;
    std::vector<LonePrim> prims, anew;
    for (const Mover& mover : movers) {
      const UsdPrim prim = prim_of_animation(stage_, mover.path);
      prims.push_back({prim, inherited_at(scope, prim.GetParent()), mover.role});
      if (mover.role != UsdAnimation::Role::placed) anew.push_back(prims.back());
    }
    if (!anew.empty()) emits_ |= walk_prims(anew, parent, walk_);

    std::vector<std::vector<Transform>> keys(movers.size());  // None for those that are not seen.
    tbb::parallel_for(std::size_t{0}, movers.size(), [&](std::size_t i) {
      const auto& [prim, outer, role] = prims[i];
      if (role != UsdAnimation::Role::placed) return;
      const Inherited own = outer->then_gprim(Authored(prim), walk_.view);
      if (own.is_visible) keys[i] = own.placing.keys(walk_.view.moment, prim);
    });
    for (std::size_t i = 0; i < movers.size(); ++i) {
      if (keys[i].empty() || is_collapsed(keys[i])) continue;
      const std::size_t known = walk_.diagnostics.entries().size();
      show(movers[i].parts, keys[i], parent);
      try {
        if (const auto& points = movers[i].points) {
          parent.place(walk_.sink, movers[i].path + " (animated)", keys[i],
                       [&](Group& group, const Transform& outer) { add_points(prims[i].prim, *points, outer, group); });
        }
      } catch (const BadArrays& error) {
        walk_.diagnostics.report(Finding::damaged_file, {movers[i].path}, error.what());
      }
      if (walk_.diagnostics.entries().size() > known) walk_.diagnostics.locate(known, {movers[i].path});
    }
  }

  void add_points(const UsdPrim& prim, const UsdAnimation::Points& plan, const Transform& parent_from_instancer,
                  Group& parent) {
    const auto& [prototypes, changing, own_choices] = plan;
    const auto has_scope = [](const UsdAnimation::Prototype& prototype) { return prototype.parts.scope.has_value(); };
    const bool takes_all = !changing || std::ranges::any_of(prototypes, has_scope);
    const PointChoice all;
    const InstancerPoints points(Authored(prim), walk_.view.moment, walk_.diagnostics, takes_all ? all : changing);
    const std::size_t count = takes_all ? points.choices.size() : changing->size();
    const auto outer = parent_from_instancer == Transform() ? std::nullopt : std::optional(parent_from_instancer);

    VtIntArray choices(own_choices.begin(), own_choices.end());
    for (std::size_t k = choices.size(); k < count; ++k)
      choices.push_back(points.choices[takes_all ? k : (*changing)[k]]);
    check_indices(choices, "protoIndices", prototypes.size(), "prototypes");
    std::vector<Transform> keys;
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t point = takes_all ? k : (*changing)[k];
      if (!points.mask.empty() && !points.mask[point]) continue;
      const UsdAnimation::Prototype& prototype = prototypes[choices.AsConst()[k]];
      Parts parts = prototype.parts;
      if (takes_all && changing && !std::ranges::binary_search(*changing, point)) parts.still.reset();
      if ((parts.still || parts.scope) && points.place(k, outer, prototype.parent_from_object, keys))
        show(parts, keys, parent);
    }
  }

  const UsdStage& stage_;
  const UsdAnimation& animation_;
  const Walk& walk_;
  std::vector<ScopeState> scopes_;
  bool emits_ = false;
};

/// Keeps the materials that it is given, and passes none on.
class MaterialCatcher final : public SceneFilter {
 public:
  using SceneFilter::SceneFilter;

  MaterialId add_material(const Material& material, std::string_view) override {
    caught.push_back(material);
    return static_cast<MaterialId>(caught.size() - 1);
  }

  std::vector<Material> caught;
};

}  // namespace

bool walk_frame(const UsdStage& stage, const UsdAnimation& animation, const Walk& walk) {
  return FrameWalker(stage, animation, walk).run();
}

std::vector<std::pair<MaterialId, Material>> materials_at(const UsdStage& stage, const UsdAnimation& animation,
                                                          double frame, SceneSink& sink, Diagnostics& diagnostics,
                                                          InputLog& log) {
  MaterialCatcher catcher(sink);
  StageLooks looks(catcher, diagnostics, log, frame);
  std::vector<std::pair<MaterialId, Material>> materials;
  for (const auto& [path, id] : animation.materials) {
    const MaterialId caught = looks.bind(UsdShadeMaterial(prim_of_animation(stage, path)), {}).appearance.material;
    materials.emplace_back(id, catcher.caught[static_cast<std::size_t>(caught)]);
  }
  return materials;
}

}  // namespace motu::usd
