#include "usd/stage/point_instancer.h"

#include <pxr/usd/usdGeom/pointInstancer.h>

#include "usd/geometry/palette.h"
#include "usd/geometry/values_of.h"

namespace motu::usd {

PointInstancer::PointInstancer(const Authored& instancer, const Inherited& inherited, const Walk& walk,
                               const Show& show, const InstancerChanges* changes)
    : instancer_(instancer),
      inherited_(inherited),
      walk_(walk),
      points_(instancer, changes ? Moment{walk.view.moment.frame} : walk.view.moment, walk.diagnostics),
      choices_(points_.choices),
      mask_(points_.mask) {
  SdfPathVector prototypes;
  UsdGeomPointInstancer(instancer.prim()).GetPrototypesRel().GetForwardedTargets(&prototypes);
  check_indices(choices_, "protoIndices", prototypes.size(), "prototypes");
  if (changes && !changes->points) mask_.clear();
  if (changes && changes->points) {
    if (!changes->points->empty() && changes->points->back() >= size())
      throw BadArrays("an array is longer than \"protoIndices\"; expected {} entries", size());
    for (const std::uint32_t point : *changes->points)
      if (!mask_.empty()) mask_[point] = true;
  }

  std::vector<bool> is_used(prototypes.size(), changes && changes->choices);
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
      const Inherited outer = inherited_by(prim);
      inherits_change_ |= outer.primvars_change;
      shown_[i] = show(prim, outer);
      if (shown_[i].object) part_by_primvars(i, prim, show);
    }
  }
}

/// As in Hydra: its bindings are its own ancestors', its primvars are theirs or else the instancer's, and the prims
/// between have no say in where or whether it is seen.
Inherited inherited_by_prototype(const UsdPrim& instancer, const Inherited& own, const UsdPrim& prototype,
                                 const Walk& walk) {
  const SdfPath &path = prototype.GetPath(), &own_path = instancer.GetPath();
  const SdfPath common = path.GetCommonPrefix(own_path);
  std::vector<UsdPrim> between;
  for (UsdPrim prim = prototype.GetParent(); prim && !common.HasPrefix(prim.GetPath()); prim = prim.GetParent())
    between.insert(between.begin(), prim);

  Inherited inherited = own;
  inherited.bindings = inherited.bindings.above(path);
  for (const UsdPrim& prim : between) {
    inherited = inherited.then(Authored(prim), walk.view);
    inherited.is_visible = true;
    inherited.purpose = own.purpose;
  }
  inherited.placing = Placing();
  inherited.blinks = false;
  if (common != own_path && walk.lights.has_links() && !inherited.lit_by)
    inherited.lit_by = walk.lights.lit_by(own_path);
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
  has_copies_ = true;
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

std::vector<int> PointInstancer::choices_among_copies(const PointChoice& instances) const {
  if (!has_copies_) return {};
  if (!instances) return {choices_.cbegin(), choices_.cend()};
  std::vector<int> choices(instances->size());
  std::ranges::transform(*instances, choices.begin(), [&](std::uint32_t instance) { return choices_[instance]; });
  return choices;
}

void PointInstancer::hide(std::span<const std::uint32_t> instances) {
  if (!instances.empty()) mask_.resize(size(), true);
  for (const std::uint32_t instance : instances) mask_[instance] = false;
}

void PointInstancer::add_to(Group& parent, const Transform& parent_from_instancer) const {
  const auto outer = parent_from_instancer == Transform() ? std::nullopt : std::optional(parent_from_instancer);
  std::vector<Transform> keys;
  for (std::size_t i = 0; i < size(); ++i) {
    const Shown* shown = shown_by(i);
    if (!shown || shown->object->empty() || !points_.place(i, outer, shown->parent_from_object, keys)) continue;
    walk_.sink.add_instance(parent.open(walk_.sink), shown->object->id(), keys);
    parent.count(1);
  }
}

}  // namespace motu::usd
