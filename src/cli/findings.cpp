#include "cli/findings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/console.h"

namespace motu::cli {
namespace {

bool is_fault(Finding kind, Strictness strictness) {
  return kind == Finding::fallback ? strictness == Strictness::strict : kind != Finding::note;
}

std::string_view label(Finding kind) {
  constexpr std::string_view labels[] = {"note",         "fallback",     "unsupported feature",
                                         "missing file", "damaged file", "unapplied edit"};
  return labels[static_cast<int>(kind)];
}

}  // namespace

std::string describe(const Diagnostics::Entry& entry) {
  const std::string place = entry.first_seen.text();
  return fmt::format("{}{}{}: {}{}", place, place.empty() ? "" : ": ", label(entry.kind), entry.message,
                     entry.count > 1 ? fmt::format(" ({} times)", entry.count) : "");
}

bool must_stop(const Diagnostics& diagnostics, Strictness strictness) {
  return strictness != Strictness::keep_going && std::ranges::any_of(diagnostics.entries(), [&](const auto& entry) {
           return is_fault(entry.kind, strictness);
         });
}

void report_findings(const Diagnostics& diagnostics, Strictness strictness) {
  std::vector<std::string> faults, totals;
  for (const Finding kind : {Finding::missing_file, Finding::damaged_file, Finding::unapplied_edit,
                             Finding::unsupported, Finding::fallback, Finding::note}) {
    const std::size_t before = faults.size();
    for (const Diagnostics::Entry& entry : diagnostics.entries()) {
      if (entry.kind != kind) continue;
      if (is_fault(kind, strictness)) {
        faults.push_back(describe(entry));
      } else {
        say(describe(entry));
      }
    }
    if (faults.size() > before) totals.push_back(counted(static_cast<double>(faults.size() - before), label(kind)));
  }
  if (faults.empty()) return;

  for (const std::string& fault : faults) warn(fault);
  if (must_stop(diagnostics, strictness))
    throw Error("the scene has {}; {}--keep-going renders it anyway", fmt::join(totals, " and "),
                strictness == Strictness::strict ? "in place of --strict, " : "");
  warn(fmt::format("warning: the scene has {}, so the picture will not be as it intends", fmt::join(totals, " and ")));
}

}  // namespace motu::cli
