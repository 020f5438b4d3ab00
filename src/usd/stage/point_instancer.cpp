#include "usd/stage/point_instancer.h"

#include <pxr/usd/usdGeom/pointInstancer.h>

#include "usd/geometry/palette.h"
#include "usd/geometry/values_of.h"

namespace motu::usd {

PointInstancer::PointInstancer(const Authored& instancer, const Inherited& inherited, const Walk& walk,
                               const Show& show)
    : instancer_(instancer), inherited_(inherited), walk_(walk) {
  const auto& tokens = *UsdGeomTokens;
  const double frame = walk.view.moment.frame;
  const UsdGeomPointInstancer schema(instancer.prim());
  SdfPathVector prototypes;
  schema.GetPrototypesRel().GetForwardedTargets(&prototypes);
  choices_ = instancer.get<VtIntArray>(tokens.protoIndices, frame);
  check_indices(choices_, "protoIndices", prototypes.size(), "prototypes");
  arrays_ = {.positions = instancer.get<VtVec3fArray>(tokens.positions, frame),
             .scales = instancer.get<VtVec3fArray>(tokens.scales, frame),
             .orientations = instancer.get<VtQuatfArray>(tokens.orientationsf, frame)};
  if (arrays_.orientations.empty()) arrays_.half_orientations = instancer.get<VtQuathArray>(tokens.orientations, frame);
  if (arrays_.positions.empty() && size() > 0)
    throw BadArrays("there are no positions; expected {}, one for each of \"protoIndices\"", size());
  arrays_.check(size());
  mask_ = schema.ComputeMaskAtTime(frame);
  if (!mask_.empty() && mask_.size() != size())
    throw BadArrays("there are {} ids; expected {}, one for each instance", mask_.size(), size());

  std::vector<bool> is_used(prototypes.size());
  for (std::size_t i = 0; i < size(); ++i)
    if (mask_.empty() || mask_[i]) is_used[choices_.AsConst()[i]] = true;
  shown_.resize(prototypes.size());
  for (std::size_t i = 0; i < prototypes.size(); ++i) {
    if (!is_used[i]) continue;
    const UsdPrim prim = instancer.prim().GetStage()->GetPrimAtPath(prototypes[i]);
    if (!prim) {
      walk.diagnostics.report(
          Finding::damaged_file, location_of(instancer.prim()),
          fmt::format("the prototype {} does not exist; expected a prim", prototypes[i].GetAsString()));
    } else if (prim.IsActive()) {
      shown_[i] = show(prim, inherited_by(prim));
      if (shown_[i].object) part_by_primvars(i, prim, show);
    }
  }
}

/// As in Hydra: its bindings are its own ancestors', its primvars are theirs or else the instancer's, and the prims
/// between have no say in where or whether it is seen.
Inherited PointInstancer::inherited_by(const UsdPrim& prototype) const {
  const SdfPath &path = prototype.GetPath(), &own_path = instancer_.prim().GetPath();
  const SdfPath common = path.GetCommonPrefix(own_path);
  std::vector<UsdPrim> between;
  for (UsdPrim prim = prototype.GetParent(); prim && !common.HasPrefix(prim.GetPath()); prim = prim.GetParent())
    between.insert(between.begin(), prim);

  Inherited inherited = inherited_;
  inherited.bindings = inherited.bindings.above(path);
  for (const UsdPrim& prim : between) {
    inherited = inherited.then(Authored(prim), walk_.view);
    inherited.is_visible = true;
    inherited.purpose = inherited_.purpose;
  }
  inherited.placing = Placing();
  if (common != own_path && walk_.lights.has_links() && !inherited.lit_by)
    inherited.lit_by = walk_.lights.lit_by(own_path);
  return inherited;
}

/// A shape has one material wherever it is shown, so instances whose primvars differ need copies of the prototype.
void PointInstancer::part_by_primvars(std::size_t prototype, const UsdPrim& prim, const Show& show) {
  const std::string path = instancer_.prim().GetPath().GetAsString();
  std::vector<std::pair<TfToken, ValuesOf<Vec3f>>> primvars;
  for (const TfToken& name : *shown_[prototype].primvars_read) {
    const Primvar primvar = instancer_.primvar(name.GetString(), walk_.view.moment.frame);
    if (primvar.interpolation == Interpolation::constant) continue;
    ValuesOf<Vec3f> values(primvar, name.GetString(), {1, size(), size(), size(), size()}, {walk_.diagnostics, path});
    if (!values.empty()) primvars.emplace_back(name, std::move(values));
  }
  if (primvars.empty()) return;

  std::vector<std::size_t> instances;
  std::vector<float> numbers;
  for (std::size_t i = 0; i < size(); ++i) {
    if (std::cmp_not_equal(choices_.AsConst()[i], prototype) || !shown_by(i)) continue;
    instances.push_back(i);
    for (const auto& [name, values] : primvars) numbers.insert(numbers.end(), {values[i].x, values[i].y, values[i].z});
  }
  const Palette palette = make_palette(numbers, 3 * primvars.size(), most_copies_of(shown_[prototype].object->size()));
  if (!palette.is_exact) {
    walk_.diagnostics.report(Finding::fallback, {path},
                             fmt::format("the primvars of the instances of {} are rounded to {} looks",
                                         prim.GetName().GetString(), palette.examples.size()));
  }

  const std::size_t first = shown_.size();
  const Inherited outer = inherited_by(prim);
  for (const std::uint32_t example : palette.examples) {
    InheritedPrimvars::Entries entries;
    for (const auto& [name, values] : primvars) {
      entries.emplace_back(name, constant_primvar(values[instances[example]]));
    }
    Inherited inherited = outer;
    inherited.primvars = outer.primvars.then(std::move(entries));
    shown_.push_back(show(prim, inherited));
  }
  for (std::size_t i = 0; i < instances.size(); ++i)
    choices_[instances[i]] = static_cast<int>(first + palette.group_of[i]);
}

void PointInstancer::add_to(Group& parent, const Transform& parent_from_instancer) const {
  const bool is_in_place = parent_from_instancer == Transform();
  for (std::size_t i = 0; i < size(); ++i) {
    const Shown* shown = shown_by(i);
    if (!shown) continue;
    // A scale of zero is a common way to hide an instance.
    if (!arrays_.scales.empty() && arrays_.scales[i] == GfVec3f(0)) continue;
    Transform transform = arrays_.at(i);
    if (shown->parent_from_object) transform = transform * *shown->parent_from_object;
    walk_.sink.add_instance(parent.open(walk_.sink), shown->object->id(),
                            is_in_place ? transform : parent_from_instancer * transform);
    parent.count(1);
  }
}

}  // namespace motu::usd
