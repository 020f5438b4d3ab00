#pragma once
#include <pxr/base/tf/diagnosticMgr.h>

#include <atomic>
#include <mutex>
#include <set>
#include <string>

#include "motu/diagnostics.h"
#include "usd/values.h"

namespace motu::usd {

/// While it lives, the warnings and errors of USD, from any thread of the process, come here and are not printed.
class UsdMessages final : public TfDiagnosticMgr::Delegate {
 public:
  UsdMessages() { TfDiagnosticMgr::GetInstance().AddDelegate(this); }
  ~UsdMessages() override { TfDiagnosticMgr::GetInstance().RemoveDelegate(this); }
  UsdMessages(const UsdMessages&) = delete;
  UsdMessages& operator=(const UsdMessages&) = delete;

  void IssueError(const TfError& error) override { keep(Finding::damaged_file, error); }
  void IssueWarning(const TfWarning& warning) override;
  void IssueStatus(const TfStatus&) override {}
  void IssueFatalError(const TfCallContext&, const std::string& message) override;

  /// All so far, in an order that does not depend on the threads.
  Diagnostics take();
  bool lacks_a_clip() const { return lacks_a_clip_; }

 private:
  void keep(Finding kind, const TfDiagnosticBase& message);

  std::mutex mutex_;
  std::set<std::pair<Finding, std::string>> messages_;
  std::atomic<bool> lacks_a_clip_ = false;
};

/// With single spaces in place of line breaks.
std::string on_one_line(const std::string& text);

}  // namespace motu::usd
