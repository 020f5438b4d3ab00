// What a prim gets from its ancestors.
#pragma once
#include <pxr/usd/usdSkel/cache.h>

#include <memory>
#include <optional>

#include "usd/shot/sampling.h"
#include "usd/stage/bindings.h"

namespace motu::usd {

/// How a stage is looked at.
struct StageView {
  Moment moment;
  TfTokenVector purposes;          ///< Of the prims that are drawn.
  TfTokenVector binding_purposes;  ///< In order of preference.
  /// For a still import: what is visible at some times only counts as visible, and is marked as `Inherited::blinks`.
  bool is_timeless = false;

  bool draws(const TfToken& purpose) const { return std::ranges::find(purposes, purpose) != purposes.end(); }
};

/// The constant primvars of a prim and its ancestors. Copies are cheap.
class InheritedPrimvars {
 public:
  /// An empty primvar hides an outer one.
  using Entries = std::vector<std::pair<TfToken, Primvar>>;

  InheritedPrimvars then(Entries entries) const;
  /// The same primvars, but the name of each that is looked for through the result is added to `asked`, once.
  InheritedPrimvars watched(TfTokenVector& asked) const;

  /// Use from one thread at a time.
  Primvar find(const TfToken& name) const;
  friend bool operator==(const InheritedPrimvars&, const InheritedPrimvars&) = default;

 private:
  struct Link;
  std::shared_ptr<const Link> innermost_;
};

/// What `--only` and `--exclude` make of a path.
struct Verdict {
  bool is_chosen = false, is_excluded = false;

  Verdict operator|(const Verdict& other) const {
    return {is_chosen || other.is_chosen, is_excluded || other.is_excluded};
  }
};

struct Inherited {
  Inherited();

  /// That of a gprim, which reads its own primvars only when they are asked for.
  Inherited then_gprim(const Authored& child, const StageView& view) const;
  Inherited then(const Authored& child, const StageView& view) const;
  /// Makes it what the contents of a new object inherit.
  void start_object();
  /// Whether frames must place and show the prim, in a timeless view.
  bool moves() const { return placing.varies() || blinks; }

  Placing placing;
  bool is_visible = true;
  // Set only in a timeless view.
  bool blinks = false, primvars_change = false;
  bool has_clips = false;  ///< Value clips. A gprim's own are not counted.

  TfToken purpose;
  Bindings bindings;
  InheritedPrimvars primvars;
  std::shared_ptr<const UsdSkelCache> skeletons;  ///< Within a SkelRoot.
  SdfPath animation;                              ///< The `shared_path` of the nearest `skel:animationSource`.
  // Of an instancer, for prototypes that are not below it.
  Verdict verdict;
  std::optional<LightChannels> lit_by;
};

}  // namespace motu::usd
