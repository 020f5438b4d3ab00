#pragma once
#include <pxr/usd/usd/stage.h>

#include <filesystem>
#include <set>

#include "motu/input_log.h"
#include "usd/stage/usd_messages.h"

namespace motu::usd {

/// A composed stage with every payload loaded. While it lives, USD's own warnings and errors are kept, not printed.
class OpenStage {
 public:
  /// Reports what could not be composed, and tells `log` of every layer that is used or missing. Throws `Error` if the
  /// root layer cannot be read. The references must outlive it.
  OpenStage(const std::filesystem::path& file, Diagnostics& diagnostics, InputLog& log,
            const UsdStagePopulationMask& mask = UsdStagePopulationMask::All());

  const UsdStageRefPtr& stage() const { return stage_; }

  /// Call it when the stage has been read. Reports what USD has said, and tells the log of the value clips, which USD
  /// opens only as it needs them. Returns `UsdImport::unwatched`.
  std::string settle();

 private:
  /// Tells the log of those that are new. False if one of them has changed since `opened_`.
  bool watch_layers();
  void watch_asset(const SdfLayerHandle& anchor, const std::string& asset);
  void report_composition();

  std::filesystem::path file_;
  Diagnostics& diagnostics_;
  InputLog& log_;
  UsdMessages messages_;
  UsdStageRefPtr stage_;
  timespec opened_{};
  std::set<std::string> watched_;
  std::string unwatched_;
};

}  // namespace motu::usd
