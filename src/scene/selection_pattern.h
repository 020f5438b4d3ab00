#pragma once
#include <optional>
#include <string>
#include <vector>

#include "motu/selection.h"
#include "scene/near_names.h"

namespace motu {

/// One pattern of a `Selection`, which remembers whether it has matched.
struct SelectionPattern {
  std::string text;
  bool excludes;
  std::optional<NearNames> near;  ///< Until it has matched.

  bool try_on(const std::string& name);
  /// `things` says what it was tried on.
  void report_if_unmatched(const char* things, Diagnostics& diagnostics) const;
};

std::vector<SelectionPattern> patterns_of(const Selection& selection);

}  // namespace motu
