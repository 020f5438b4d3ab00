#include "usd/shot/stage_mask.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/relationship.h>

#include <algorithm>
#include <map>

namespace motu::usd {
namespace {

/// USD goes through all of a mask's paths for each instance on the stage.
constexpr std::size_t most_mask_paths = 1000;

/// Replaces the largest families of siblings by their parents, until few paths are left.
void coarsen(std::set<SdfPath>& whole, std::set<SdfPath>& alone) {
  while (whole.size() + alone.size() > most_mask_paths) {
    std::map<SdfPath, std::size_t> families;
    for (const auto* paths : {&whole, &alone})
      for (const SdfPath& path : *paths) ++families[path.GetParentPath()];
    const std::size_t largest =
        std::ranges::max_element(families, {}, [](const auto& family) { return family.second; })->second;
    for (const auto& [parent, size] : families) {
      if (2 * size <= largest || parent.IsEmpty()) continue;
      for (auto* paths : {&whole, &alone}) {
        auto path = paths->lower_bound(parent);  // A path's descendants come straight after it.
        while (path != paths->end() && path->HasPrefix(parent)) path = paths->erase(path);
      }
      whole.insert(parent);
    }
  }
}

}  // namespace

void StageMask::add_alone(const SdfPath& path) { alone_.insert(path); }

void StageMask::follow(const UsdRelationship& relationship) {
  if (!followed_.insert(relationship.GetPath()).second) return;
  const bool is_collection = relationship.GetName().GetString().starts_with("collection:");
  SdfPathVector targets;
  relationship.GetTargets(&targets);
  for (const SdfPath& target : targets) {
    if (!target.IsPropertyPath()) {
      if (!is_collection) waiting_.push_back(target);  // Members are known by their paths.
    } else if (const UsdPrim owner = stage_.GetPrimAtPath(target.GetPrimPath())) {
      add_with_collections(owner);
      if (const UsdRelationship forwarded = owner.GetRelationship(target.GetNameToken())) follow(forwarded);
    }
  }
}

void StageMask::add_with_collections(const UsdPrim& prim) {
  add_alone(prim.GetPath());
  for (const UsdRelationship& relationship : prim.GetAuthoredRelationships())
    if (relationship.GetName().GetString().starts_with("collection:")) follow(relationship);
}

void StageMask::follow_bindings(const UsdPrim& prim) {
  if (prim.IsPseudoRoot() || !followed_.insert(prim.GetPath()).second) return;
  for (const UsdRelationship& relationship : prim.GetAuthoredRelationships()) {
    const std::string& name = relationship.GetName().GetString();
    if (name.starts_with("material:binding") || name.starts_with("skel:")) follow(relationship);
  }
  follow_bindings(prim.GetParent());
}

void StageMask::add_whole(const SdfPath& path) {
  for (waiting_.push_back(path); !waiting_.empty();) {
    const UsdPrim root = stage_.GetPrimAtPath(waiting_.back());
    waiting_.pop_back();
    if (!root || SdfPathFindLongestPrefix(whole_, root.GetPath()) != whole_.end()) continue;
    whole_.insert(root.GetPath());
    // It enters no instance, since nothing in one can lead out of it.
    UsdPrimRange below(root, UsdPrimIsActive);
    for (auto prim = below.begin(); prim != below.end(); ++prim) {
      if (prim->IsInstance()) prim.PruneChildren();
      for (const UsdProperty& property : prim->GetAuthoredProperties()) {
        if (const auto relationship = property.As<UsdRelationship>()) follow(relationship);
        SdfPathVector sources;
        if (const auto attribute = property.As<UsdAttribute>()) attribute.GetConnections(&sources);
        for (const SdfPath& source : sources) waiting_.push_back(source.GetPrimPath());
      }
    }
    if (!root.IsPseudoRoot()) follow_bindings(root.GetParent());
  }
}

std::vector<std::string> StageMask::paths() const {
  std::set<SdfPath> whole = whole_, alone = alone_;
  coarsen(whole, alone);
  std::vector<std::string> paths;
  paths.reserve(whole.size() + alone.size());
  for (const SdfPath& path : whole) paths.push_back(path.GetAsString());
  // A mask holds all that is below its paths. Naming a child that does not exist keeps the real ones out.
  for (const SdfPath& path : alone) paths.push_back(path.AppendChild(TfToken("_motu_no_child_")).GetAsString());
  return paths;
}

}  // namespace motu::usd
