#pragma once
#include <string>
#include <vector>

#include "motu/selection.h"
#include "scene/selection_pattern.h"
#include "usd/stage/inherited.h"

namespace motu::usd {

/// A `Selection` over prim paths. Use from one thread at a time.
class PathPatterns {
 public:
  /// `others` bear only on `bearing_below`.
  PathPatterns(const Selection& selection, const std::vector<std::string>& others);

  bool selects() const { return !selection_.empty(); }
  Verdict judge(const SdfPath& path) { return selects() ? judge(path.GetAsString()) : Verdict{.is_chosen = true}; }
  Verdict judge(const std::string& name);

  /// Text that is equal for two instances only if each pattern matches the same prims in both.
  std::string bearing_below(const SdfPath& instance) const;

  void report_unmatched(Diagnostics& diagnostics) const;

 private:
  std::vector<SelectionPattern> selection_;
  std::vector<std::string> others_;
  bool chooses_all_;
  std::vector<std::string> beginnings_;  ///< Every one of every pattern.
};

}  // namespace motu::usd
