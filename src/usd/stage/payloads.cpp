#include "usd/stage/payloads.h"

#include <pxr/usd/sdf/layerUtils.h>
#include <pxr/usd/sdf/primSpec.h>
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/relationship.h>
#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usd/usdSkel/root.h>

#include <filesystem>

namespace motu::usd {
namespace {

constexpr std::uint64_t heavy_payload_bytes = 4 << 20;

bool awaits_loading(const UsdPrim& prim) { return !prim.IsLoaded() && prim.HasAuthoredPayloads(); }

/// USD looks through all the load rules for each instance. Where there would be too many, it loads everything instead,
/// and returns false.
bool load(UsdStage& stage, const SdfPathSet& prims, UsdLoadPolicy policy) {
  constexpr std::size_t max_rules = 4096;
  const bool fits = stage.GetLoadRules().GetRules().size() + prims.size() <= max_rules;
  fits ? stage.LoadAndUnload(prims, {}, policy) : stage.SetLoadRules(UsdStageLoadRules::LoadAll());
  return fits;
}

/// Leaves the payloads within instances. Each round finds those that the last has brought.
void load_outside_instances(UsdStage& stage) {
  SdfPathSet loaded{SdfPath::AbsoluteRootPath()};
  while (true) {
    SdfPathSet found;
    for (const SdfPath& root : loaded) {
      const UsdPrimRange prims(stage.GetPrimAtPath(root), UsdPrimIsActive);
      for (auto prim = prims.begin(); prim != prims.end(); ++prim) {
        if (!awaits_loading(*prim) || prim->GetPath() == root) continue;
        found.insert(prim->GetPath());
        prim.PruneChildren();
      }
    }
    if (found.empty()) return;
    loaded = std::move(found);
    if (!load(stage, loaded, UsdLoadWithoutDescendants)) return;
  }
}

std::vector<std::string> payload_layers(const UsdPrim& prim) {
  std::vector<std::string> layers;
  for (const SdfPrimSpecHandle& spec : prim.GetPrimStack())
    for (const SdfPayload& payload : spec->GetPayloadList().GetAppliedItems())
      if (!payload.GetAssetPath().empty())
        layers.push_back(SdfComputeAssetPathRelativeToLayer(spec->GetLayer(), payload.GetAssetPath()));
  return layers;
}

/// The size of the files that prototypes have yet to load, as far as that shows without opening them.
class PayloadScales {
 public:
  /// At least 1 if there is any.
  std::uint64_t operator()(const UsdPrim& prototype) {
    if (const auto known = known_.find(prototype.GetPath()); known != known_.end()) return known->second;
    std::uint64_t bytes = 0;
    for (const UsdPrim& prim : UsdPrimRange(prototype, UsdPrimIsActive)) {
      if (prim.IsInstance()) bytes = std::max(bytes, (*this)(prim.GetPrototype()));
      if (awaits_loading(prim)) bytes += 1 + bytes_of_payloads(prim);
    }
    return known_[prototype.GetPath()] = bytes;
  }

 private:
  static std::uint64_t bytes_of_payloads(const UsdPrim& prim) {
    std::uint64_t bytes = 0;
    for (const std::string& layer : payload_layers(prim)) {
      std::error_code problem;
      const auto size = std::filesystem::file_size(layer, problem);
      if (!problem) bytes += size;
    }
    return bytes;
  }

  std::unordered_map<SdfPath, std::uint64_t, SdfPath::Hash> known_;
};

bool is_in_skel_root(UsdPrim prim) {
  while (prim && !prim.IsA<UsdSkelRoot>()) prim = prim.GetParent();
  return prim.IsValid();
}

/// Moves from `heavy` to `light` what the rest of the stage needs to see: what a relationship reaches into, and all if
/// a camera is to be made that frames the stage.
void keep_what_is_needed(UsdStage& stage, HeavyInstances& heavy, SdfPathSet& light) {
  bool has_camera = false;
  SdfPathVector targets;
  for (const UsdPrim& prim : stage.Traverse(UsdPrimIsActive)) {
    has_camera |= prim.IsDefined() && !prim.IsAbstract() && prim.IsA<UsdGeomCamera>();
    for (const UsdRelationship& relationship : prim.GetAuthoredRelationships()) {
      if (relationship.GetName().GetString().starts_with("collection:")) continue;  // They go by paths alone.
      relationship.GetTargets(&targets);
      for (const SdfPath& target : targets)
        for (const SdfPath& above : target.GetPrimPath().GetParentPath().GetAncestorsRange())
          if (above != prim.GetPath() && heavy.erase(above)) light.insert(above);
    }
  }
  if (has_camera) return;
  for (const auto& [instance, prototype] : std::exchange(heavy, {})) light.insert(instance);
}

}  // namespace

HeavyInstances load_light_payloads(UsdStage& stage) {
  load_outside_instances(stage);
  HeavyInstances heavy;
  if (stage.GetPrototypes().empty()) return heavy;
  SdfPathSet light;
  PayloadScales bytes_of;
  for (const UsdPrim& prim : stage.Traverse(UsdPrimIsActive)) {
    const std::uint64_t bytes = prim.IsInstance() ? bytes_of(prim.GetPrototype()) : 0;
    if (bytes >= heavy_payload_bytes && !prim.IsA<UsdGeomBoundable>() && !is_in_skel_root(prim)) {
      heavy[prim.GetPath()] = prim.GetPrototype().GetPath();
    } else if (bytes > 0) {
      light.insert(prim.GetPath());
    }
  }
  if (!heavy.empty()) keep_what_is_needed(stage, heavy, light);
  if (!load(stage, light, UsdLoadWithDescendants)) heavy.clear();
  return heavy;
}

std::set<std::string> awaited_layers(const UsdPrim& prototype) {
  std::set<std::string> layers;
  for (const UsdPrim& prim : UsdPrimRange(prototype, UsdPrimIsActive))
    if (awaits_loading(prim)) std::ranges::move(payload_layers(prim), std::inserter(layers, layers.end()));
  return layers;
}

}  // namespace motu::usd
