#pragma once
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "motu/diagnostics.h"

namespace motu::hydra {

/// What the host is told. Each message becomes a warning once, however often edits bring it up again.
/// Any thread may call it.
class Messages {
 public:
  void warn(const std::string& message);
  /// Warns of all that changes the picture, as one list. Notes are only kept.
  void show(const Diagnostics& findings);

  /// Runs `work`. What it throws, and the errors that USD posts meanwhile, become warnings: a host would take either
  /// for a reason to stop. Returns whether it ran to its end.
  bool guard(const std::function<void()>& work) noexcept;

  /// In the order in which they came.
  std::vector<std::string> all() const;

 private:
  /// Whether it is new. Past a limit none is, since a value that is dragged makes another message at every step.
  bool keep(const std::string& message);

  mutable std::mutex mutex_;
  std::set<std::string> known_;
  std::vector<std::string> in_order_;
};

}  // namespace motu::hydra
