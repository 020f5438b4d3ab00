#pragma once
#include <pxr/usd/usdShade/material.h>

#include <memory>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "usd/looks/look.h"

namespace motu::usd {

/// Gives a sink each material and texture of a stage once, when it is first used. Use from one thread at a time.
class StageLooks {
 public:
  /// The references must outlive it.
  StageLooks(SceneSink& sink, Diagnostics& diagnostics, InputLog& log, pxr::UsdTimeCode time);
  ~StageLooks();

  /// Whether no shape has asked for a look.
  bool is_unused() const;

  /// For one shape or subset. An invalid `material` gives the look of `displayColor`. After a material's first use this
  /// costs a hash lookup, and a call of `primvars` for each that it reads. The result lives as long as this object.
  const BoundLook& bind(const pxr::UsdShadeMaterial& material, const PrimvarLookup& primvars);

  /// Whether some input of `material` has time samples.
  bool might_vary(const pxr::UsdShadeMaterial& material);

  /// Reads a valid `material` that will soon be used. Unlike the others, any thread may call it at any time.
  void read_ahead(const pxr::UsdShadeMaterial& material);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu::usd
