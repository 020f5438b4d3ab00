#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/pointInstancer.h>

#include <numeric>
#include <unordered_set>

#include "usd/shot/samples.h"
#include "usd/stage/prim_kinds.h"
#include "usd/stage/walk.h"

namespace motu::usd {
namespace {

/// The face sizes of the mesh where it is largest, as far as a few of its samples show. A simulation often starts
/// empty.
VtIntArray most_faces(const Authored& mesh, double frame) {
  const TfToken& name = UsdGeomTokens->faceVertexCounts;
  const auto corners = [](const VtIntArray& sizes) { return std::accumulate(sizes.begin(), sizes.end(), 0.); };
  auto most = mesh.value(name, frame).GetWithDefault<VtIntArray>();
  const UsdAttribute attribute = mesh.prim().GetAttribute(name);
  std::vector<double> times;
  if (attribute.ValueMightBeTimeVarying()) attribute.GetTimeSamples(&times);
  const std::size_t probes = std::min<std::size_t>(times.size(), 8);
  for (std::size_t probe = 1; probe <= probes; ++probe) {
    const auto sizes = mesh.value(name, times[probe * times.size() / probes - 1]).GetWithDefault<VtIntArray>();
    if (corners(sizes) > corners(most)) most = sizes;
  }
  return most;
}

/// Counts each mesh that is ever visible once, however often it is shown, until no level can fit.
class FaceCount {
 public:
  /// `open` is null for a stage that has all its payloads.
  FaceCount(const OpenStage* open, const StageView& view, FaceBudget& budget)
      : open_(open), view_(view), budget_(budget) {}

  void visit(const UsdPrim& prim, TfToken purpose) {
    const PrimKind kind = kinds_(prim);
    if (kind == PrimKind::ignored || budget_.level() == 0) return;
    const auto& tokens = *UsdGeomTokens;
    const double frame = view_.moment.frame;
    const Authored authored(prim);
    if (authored.value(tokens.visibility, frame) == tokens.invisible &&
        !ever_changes(prim.GetAttribute(tokens.visibility)))
      return;
    purpose = authored.value(tokens.purpose, frame).GetWithDefault<TfToken>(purpose);

    if (kind == PrimKind::mesh && view_.draws(purpose)) {
      budget_.count(most_faces(authored, frame),
                    authored.value(tokens.subdivisionScheme, frame).GetWithDefault<TfToken>());
    }
    if (kind == PrimKind::point_instancer) {
      SdfPathVector targets;
      if (view_.draws(purpose)) UsdGeomPointInstancer(prim).GetPrototypesRel().GetForwardedTargets(&targets);
      for (const SdfPath& target : targets) {
        const UsdPrim prototype = prim.GetStage()->GetPrimAtPath(target);
        if (prototype && is_new(shared_path(prototype), purpose)) visit(prototype, purpose);
      }
    } else if (open_ && open_->lacks_contents(prim)) {
      if (is_new(open_->prototype_of(prim), purpose)) visit_apart(prim, purpose);
    } else if (!prim.IsInstance() || is_new(prim.GetPrototype().GetPath(), purpose)) {
      for (const UsdPrim& child : children_of(prim)) visit(child, purpose);
    }
  }

 private:
  bool is_new(const SdfPath& prototype, const TfToken& purpose) { return seen_.emplace(prototype, purpose).second; }

  /// On a stage of its own, since other threads are reading the walk's.
  void visit_apart(const UsdPrim& instance, const TfToken& purpose) {
    const SdfPath path = instance.GetPath();
    const UsdStageRefPtr apart =
        UsdStage::OpenMasked(open_->stage()->GetRootLayer(), UsdStagePopulationMask().Add(path));
    FaceCount(nullptr, view_, budget_).visit(apart->GetPrimAtPath(path), purpose);
  }

  const OpenStage* open_;
  const StageView& view_;
  FaceBudget& budget_;
  PrimKinds kinds_;
  std::unordered_set<std::pair<SdfPath, TfToken>, TfHash> seen_;
};

}  // namespace

int choose_level(const OpenStage& open, const StageView& view, Diagnostics& diagnostics) {
  FaceBudget budget;
  FaceCount count(&open, view, budget);
  for (const UsdPrim& prim : children_of(open.stage()->GetPseudoRoot())) count.visit(prim, UsdGeomTokens->default_);
  const int level = budget.level();
  const double millions = FaceBudget::max_faces / 1e6;
  diagnostics.report(
      Finding::note, {open.stage()->GetRootLayer()->GetRealPath()},
      level == 0
          ? fmt::format("subdivision level 0, since level 1 would make {} M faces or more; --subdivide sets it",
                        millions)
          : fmt::format(
                "subdivision level {}, the highest up to {} that keeps the stage under {} M faces; --subdivide sets it",
                level, FaceBudget::max_level, millions));
  return level;
}

}  // namespace motu::usd
