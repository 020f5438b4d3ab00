#pragma once
#include <pxr/usd/usd/stage.h>

#include <filesystem>
#include <memory>

#include "motu/diagnostics.h"
#include "motu/input_log.h"
#include "usd/values.h"

namespace motu::usd {

/// A composed stage with every payload loaded. While it lives, USD's own warnings and errors are kept, not printed.
class OpenStage {
 public:
  /// Reports what could not be composed, and tells `log` of every layer that is used or missing. Throws `Error` if the
  /// root layer cannot be read.
  OpenStage(const std::filesystem::path& file, Diagnostics& diagnostics, InputLog& log);
  ~OpenStage();

  const UsdStageRefPtr& stage() const;

  /// Call it when the stage has been read. Reports what USD has said since, and tells the log of the value clips, which
  /// USD opens only as it needs them. Returns the file of every layer.
  std::vector<std::filesystem::path> settle(Diagnostics& diagnostics, InputLog& log);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace motu::usd
