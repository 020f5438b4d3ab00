#include "usd/stage/usd_messages.h"

#include <pxr/base/tf/stringUtils.h>

namespace motu::usd {

std::string on_one_line(const std::string& text) { return TfStringJoin(TfStringTokenize(text)); }

void UsdMessages::keep(Finding kind, const TfDiagnosticBase& message) {
  const std::lock_guard lock(mutex_);
  messages_.emplace(kind, "USD says: " + on_one_line(message.GetCommentary()));
}

void UsdMessages::IssueWarning(const TfWarning& warning) {
  // The stage lists the errors of composition itself, with their prims and assets.
  if (warning.GetSourceFunction().ends_with("UsdStage::_ReportErrors")) return;
  const bool is_of_clip = warning.GetCommentary().starts_with("Unable to open clip layer");
  if (is_of_clip) lacks_a_clip_ = true;
  keep(is_of_clip ? Finding::damaged_file : Finding::fallback, warning);
}

void UsdMessages::IssueFatalError(const TfCallContext&, const std::string& message) {
  fmt::print(stderr, "USD cannot go on: {}\n", message);  // It ends the process next.
}

Diagnostics UsdMessages::take() {
  const std::lock_guard lock(mutex_);
  Diagnostics all;
  for (const auto& [kind, message] : std::exchange(messages_, {})) all.report(kind, {}, message);
  return all;
}

}  // namespace motu::usd
