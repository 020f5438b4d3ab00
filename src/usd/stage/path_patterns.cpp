#include "usd/stage/path_patterns.h"

#include <fnmatch.h>

namespace motu::usd {

PathPatterns::PathPatterns(const Selection& selection, const std::vector<std::string>& others)
    : selection_(patterns_of(selection)), others_(others), chooses_all_(selection.only.empty()) {
  for (const std::vector<std::string>* patterns : {&selection.only, &selection.exclude, &others}) {
    for (const std::string& pattern : *patterns) {
      const std::string whole = pattern.starts_with('/') ? pattern : "*/" + pattern;
      for (std::size_t size = 1; size <= whole.size(); ++size) beginnings_.push_back(whole.substr(0, size));
    }
  }
}

Verdict PathPatterns::judge(const std::string& name) {
  Verdict verdict{.is_chosen = chooses_all_};
  for (SelectionPattern& pattern : selection_)
    if (pattern.try_on(name)) (pattern.excludes ? verdict.is_excluded : verdict.is_chosen) = true;
  return verdict;
}

std::string PathPatterns::bearing_below(const SdfPath& instance) const {
  if (beginnings_.empty()) return {};
  // The states that a matcher would be in after the instance's path, and the patterns that are done by then.
  const std::string path = instance.GetAsString() + "/";
  std::string states;
  for (const std::string& beginning : beginnings_)
    states += fnmatch(beginning.c_str(), path.c_str(), 0) == 0 ? '1' : '0';
  for (const std::string& pattern : others_) states += matches_pattern(pattern, path) ? '1' : '0';
  return states;
}

void PathPatterns::report_unmatched(Diagnostics& diagnostics) const {
  for (const SelectionPattern& pattern : selection_) pattern.report_if_unmatched("prim or material", diagnostics);
}

}  // namespace motu::usd
