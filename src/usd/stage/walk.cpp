#include "usd/stage/walk.h"

#include "usd/shot/arcs.h"
#include "usd/shot/movers.h"
#include "usd/stage/point_instancer.h"
#include "usd/stage/prototypes.h"
#include "usd/stage/shapes.h"

namespace motu::usd {
namespace {

class Walker {
 public:
  explicit Walker(const Walk& walk) : walk_(walk) {}

  bool run(const UsdStage& stage) {
    visit_children(stage.GetPseudoRoot(), {}, world_);
    shapes_.flush();
    return shapes_.has_emitters();
  }

  bool run(std::span<const LonePrim> prims, Group& parent) {
    for (const auto& [prim, outer, role] : prims) {
      const Verdict verdict = outer->verdict | walk_.patterns.judge(prim.GetPath());
      if (role == Role::shape) {
        shapes_.push(prim, kinds_(prim), outer, verdict, parent);
        continue;
      }
      const Authored authored(prim);
      Inherited own = outer->then(authored, walk_.view);
      own.verdict = verdict;
      if (own.is_visible) role == Role::light ? add_light(authored, own, parent) : add_instances(authored, own, parent);
    }
    shapes_.flush();
    return shapes_.has_emitters();
  }

 private:
  using Role = UsdAnimation::Role;
  using SharedInherited = std::shared_ptr<const Inherited>;

  void visit_children(const UsdPrim& prim, const Inherited& inherited, Group& parent) {
    const auto shared = std::make_shared<const Inherited>(inherited);
    for (const UsdPrim& child : children_of(prim)) visit(child, shared, parent);
  }

  void visit(const UsdPrim& prim, const SharedInherited& outer, Group& parent) {
    const PrimKind kind = kinds_(prim);
    if (kind == PrimKind::ignored) return;
    const Verdict verdict = outer->verdict | walk_.patterns.judge(prim.GetPath());
    if (is_gprim(kind)) {
      if (!verdict.is_excluded || StageLights::is_light(prim)) shapes_.push(prim, kind, outer, verdict, parent);
      const UsdPrimSiblingRange children = children_of(prim);
      if (std::all_of(children.begin(), children.end(),
                      [&](const UsdPrim& child) { return kinds_(child) == PrimKind::ignored; }))
        return;
    }

    const Authored authored(prim);
    Inherited own = outer->then(authored, walk_.view);
    own.verdict = verdict;
    if (!own.is_visible) return;
    const bool is_drawn = walk_.view.draws(own.purpose);
    if (!is_gprim(kind) && StageLights::is_light(prim)) {
      if (is_drawn) add_light(authored, own, parent);
    } else if (kind == PrimKind::unknown && is_drawn && verdict.is_chosen && !verdict.is_excluded) {
      walk_.diagnostics.report(Finding::fallback, location_of(prim),
                               fmt::format("USD has no schema for the type {}; only what is below such a prim is drawn",
                                           prim.GetTypeName().GetString()));
    }

    if (kind != PrimKind::point_instancer && !prim.IsInstance()) return visit_children(prim, own, parent);
    if (verdict.is_excluded || (kind == PrimKind::point_instancer && !is_drawn)) return;
    add_instances(authored, own, parent);
  }

  void add_instances(const Authored& authored, const Inherited& own, Group& parent) {
    const UsdPrim& prim = authored.prim();
    try {
      kinds_(prim) == PrimKind::point_instancer ? add_points(authored, own, parent) : add_instance(prim, own, parent);
    } catch (const BadArrays& error) {
      walk_.diagnostics.report(Finding::damaged_file, location_of(prim), error.what());
    }
  }

  /// Gives the prim's place to what the sink finds meanwhile.
  template <class Add>
  void at_prim(const UsdPrim& prim, const Add& add) {
    const std::size_t known = walk_.diagnostics.entries().size();
    add();
    if (walk_.diagnostics.entries().size() > known) walk_.diagnostics.locate(known, location_of(prim));
  }

  void add_light(const Authored& authored, const Inherited& own, Group& parent) {
    const UsdPrim& prim = authored.prim();
    if (walk_.movers && (own.moves() || own.primvars_change || contents_change(authored)))
      return walk_.movers->read_anew(prim, Role::light, parent);
    at_prim(prim, [&] { walk_.lights.add(prim, parent.open(walk_.sink), own.placing.keys(walk_.view.moment, prim)); });
    parent.count(1);
  }

  void add_instance(const UsdPrim& prim, const Inherited& own, Group& parent) {
    const Group& object = object_of_instance(prim, own, {parent.scope, &prim});
    if (walk_.movers && own.primvars_change) return walk_.movers->read_anew(prim, Role::instances, parent);
    if ((walk_.movers && walk_.movers->place(prim, own, object, parent)) || object.empty()) return;
    const std::vector<Transform> keys = own.placing.keys(walk_.view.moment, prim);
    if (is_collapsed(keys)) return;
    at_prim(prim, [&] { walk_.sink.add_instance(parent.open(walk_.sink), object.id(), keys); });
    parent.count(1);
  }

  void add_points(const Authored& authored, const Inherited& own, Group& parent) {
    const UsdPrim& prim = authored.prim();
    const auto show = [&](const UsdPrim& prototype, const Inherited& outer) {
      return show_prototype(prototype, outer, {parent.scope, &prim, &prototype});
    };
    if (walk_.movers) return at_prim(prim, [&] { walk_.movers->add_points(authored, own, walk_, show, parent); });
    const PointInstancer instancer(authored, own, walk_, show);
    at_prim(prim, [&] {
      parent.place(walk_.sink, prim.GetPath().GetAsString(), own.placing.keys(walk_.view.moment, prim),
                   [&](Group& group, const Transform& transform) { instancer.add_to(group, transform); });
    });
  }

  /// `own` has the instance's own.
  const Group& object_of_instance(const UsdPrim& prim, const Inherited& own, const Movers::User& user) {
    const auto fill = [&](const Inherited& inside, Group& group) {
      if (walk_.movers) walk_.movers->begin(group, user, true);
      walk_.open.lacks_contents(prim) ? load_and_visit(prim, inside, group) : visit_children(prim, inside, group);
      shapes_.flush();
    };
    return prototypes_.object_of(walk_.open.prototype_of(prim), prim.GetPath(), own, fill);
  }

  void load_and_visit(const UsdPrim& instance, Inherited inside, Group& group) {
    shapes_.flush();
    walk_.open.load(instance);
    // Its own bindings may be to what has only now appeared.
    const Bindings outer = inside.bindings.above(instance.GetPath().GetParentPath());
    inside.bindings = outer.then(Authored(instance), walk_.view.binding_purposes);
    const auto varying_materials = [&] { return walk_.movers ? walk_.movers->varying_materials() : 0; };
    const std::size_t known = varying_materials();
    visit_children(instance, inside, group);
    shapes_.flush();
    // What frames will need is looked at again after the walk.
    if (!group.varies && varying_materials() == known) walk_.open.release(instance);
  }

  /// Of a point instancer's prototype. One that is only an instance needs no object of its own, which spares rays a
  /// level.
  Shown show_prototype(const UsdPrim& prim, const Inherited& outer, const Movers::User& user) {
    const auto shown = [&](const Group& object, const SdfPath& source, const Transform& transform) {
      if (object.empty() && !object.varies) return Shown();
      return Shown{&object, transform == Transform() ? std::nullopt : std::optional(transform),
                   &prototypes_.primvars_read(source)};
    };
    if (prim.IsInstance() && kinds_(prim) == PrimKind::group && !StageLights::is_light(prim)) {
      Inherited own = outer.then(Authored(prim), walk_.view);
      own.verdict = own.verdict | walk_.patterns.judge(prim.GetPath());
      if (!own.is_visible || own.verdict.is_excluded) return {};
      if (!own.moves() && !own.primvars_change)
        return shown(object_of_instance(prim, own, user), walk_.open.prototype_of(prim),
                     own.placing.at(walk_.view.moment.frame));
    }
    const SdfPath source = shared_path(prim);
    const Group& object =
        prototypes_.object_of(source, prim.GetPath(), outer, [&](const Inherited& inside, Group& group) {
          if (walk_.movers) walk_.movers->begin(group, user, false);
          visit(prim, std::make_shared<const Inherited>(inside), group);
          shapes_.flush();
        });
    return shown(object, source, {});
  }

  const Walk& walk_;
  PrimKinds kinds_;
  Group world_ = Group::world();
  Prototypes prototypes_{walk_};
  ShapeQueue shapes_{walk_};
};

}  // namespace

bool walk_stage(const UsdStage& stage, const Walk& walk) { return Walker(walk).run(stage); }

bool walk_prims(std::span<const LonePrim> prims, Group& parent, const Walk& walk) {
  return Walker(walk).run(prims, parent);
}

}  // namespace motu::usd
