#include "hydra/messages.h"

#include <pxr/base/tf/diagnostic.h>
#include <pxr/base/tf/errorMark.h>

namespace motu::hydra {
namespace {

constexpr std::size_t most_messages = 1000;

std::string line_of(const Diagnostics::Entry& entry) {
  const std::string place = entry.first_seen.text();
  return fmt::format("{}{}{}{}", place, place.empty() ? "" : ": ",
                     entry.kind == Finding::missing_file ? "cannot find " : "", entry.message);
}

void post_warning(const std::string& text) {
  using namespace pxr;
  TF_WARN("motu: %s", text.c_str());
}

}  // namespace

bool Messages::keep(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (in_order_.size() == most_messages || !known_.insert(message).second) return false;
  in_order_.push_back(message);
  return true;
}

void Messages::warn(const std::string& message) {
  if (keep(message)) post_warning(message);
}

void Messages::show(const Diagnostics& findings) {
  std::string list;
  for (const Diagnostics::Entry& entry : findings.entries()) {
    const std::string line = line_of(entry);
    if (!keep(line) || entry.kind == Finding::note) continue;
    list += "\n  " + line + (entry.count > 1 ? fmt::format(" ({} times)", entry.count) : "");
  }
  if (!list.empty()) post_warning("the picture has substitutes for these, or lacks them:" + list);
}

bool Messages::guard(const std::function<void()>& work) noexcept {
  const pxr::TfErrorMark errors;
  bool finished = false;
  try {
    work();
    finished = true;
  } catch (const std::exception& failure) {
    warn(failure.what());
  }
  for (const pxr::TfError& error : errors) warn(error.GetCommentary());
  errors.Clear();
  return finished;
}

std::vector<std::string> Messages::all() const {
  const std::lock_guard lock(mutex_);
  return in_order_;
}

}  // namespace motu::hydra
