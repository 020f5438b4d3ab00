// The looks that shapes wear.
#pragma once
#include <set>

#include "hydra/scene/journal.h"
#include "hydra/scene/workshop.h"
#include "usd/looks/translator.h"

namespace motu::hydra {

/// A material with the primvars that it reads. Shapes whose values are the same constants share one.
struct WornLook {
  SdfPath material;
  std::map<TfToken, std::optional<usd::ShapeValue>> values;
  usd::BoundLook bound;
  std::uint64_t revision = 0;  ///< Counts the changes to what goes with its shapes.
};

/// What Hydra last said of each material.
using Networks = std::map<SdfPath, std::vector<HdMaterialNetwork2>>;
/// Returns the paths of those that have changed.
std::set<SdfPath> read_materials(const Notes& notes, Networks& networks);

/// The looks of one scene.
class Closet {
 public:
  /// `networks` must outlive it.
  explicit Closet(const Networks& networks) : networks_(networks) {}

  /// An empty path, or one of no material, gives the look of `displayColor`.
  std::shared_ptr<WornLook> wear(const SdfPath& material, const usd::PrimvarLookup& primvars, Workshop& shop);
  /// Those that the material reads.
  const TfTokenVector& primvars_of(const SdfPath& material);

  /// Edits the looks of materials that have changed. Returns those whose shapes must change too.
  std::set<SdfPath> revise(const std::set<SdfPath>& materials, Workshop& shop);
  /// Hands on the material and the textures of each look that no shape wears.
  void tidy();
  bool any_emits() const;

 private:
  std::span<const HdMaterialNetwork2> networks_of(const SdfPath& material) const;
  /// Returns whether its shapes are outdated. `more` is asked for the primvars that the look has no value for.
  bool tailor(const std::string& key, WornLook& look, const usd::PrimvarLookup& more, Workshop& shop);

  const Networks& networks_;
  usd::LookTranslator translator_;
  usd::EditedLooks edited_;
  std::map<SdfPath, TfTokenVector> primvars_;
  std::map<std::string, std::shared_ptr<WornLook>> worn_;  ///< Each key starts with the material's path and a space.
  std::uint64_t unshared_ = 0;
};

}  // namespace motu::hydra
