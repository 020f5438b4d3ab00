#pragma once
#include <pxr/usd/usd/prim.h>
#include <pxr/usd/usd/stage.h>

#include <filesystem>
#include <set>

#include "motu/input_log.h"
#include "usd/stage/payloads.h"
#include "usd/stage/usd_messages.h"

namespace motu::usd {

/// A composed stage with every payload loaded, but for those of its `HeavyInstances`. While it lives, USD's own
/// warnings and errors are kept, not printed.
class OpenStage {
 public:
  /// Reports what could not be composed, and tells `log` of every layer that is used or missing. Throws `Error` if the
  /// root layer cannot be read. The references must outlive it.
  OpenStage(const std::filesystem::path& file, Diagnostics& diagnostics, InputLog& log,
            const UsdStagePopulationMask& mask = UsdStagePopulationMask::All());

  const UsdStageRefPtr& stage() const { return stage_; }

  /// The same for all the instances that hold the same, whether that is loaded or not.
  SdfPath prototype_of(const UsdPrim& instance) const;
  bool lacks_contents(const UsdPrim& instance) const { return heavy_.contains(instance.GetPath()); }
  // Of an instance that lacks its contents. Meanwhile no other thread may use the stage.
  void load(const UsdPrim& instance);
  /// The next `load` unloads it, while other threads open the layers of its own instance.
  void release(const UsdPrim& instance) { released_ = instance.GetPath(); }

  /// Call it when the stage has been read. Reports what USD has said, and tells the log of the value clips, which USD
  /// opens only as it needs them. Returns `UsdImport::unwatched`.
  std::string settle();

 private:
  void unload_released();
  /// Tells the log of those that are new. False if one of them has changed since `opened_`.
  bool watch_layers();
  void watch_asset(const SdfLayerHandle& anchor, const std::string& asset);
  void report_composition();

  std::filesystem::path file_;
  Diagnostics& diagnostics_;
  InputLog& log_;
  UsdMessages messages_;
  UsdStageRefPtr stage_;
  HeavyInstances heavy_;
  SdfPath released_;
  timespec opened_{};
  std::set<std::string> watched_;
  std::set<std::tuple<Finding, std::string, std::string>> reported_;
  std::string unwatched_;
};

}  // namespace motu::usd
