#include "cli/commands.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "motu/error.h"
#include "motu/moana_writer.h"
#include "motu/usd_writer.h"

namespace motu::cli {
namespace {

/// Returns what to give `motu render`.
std::filesystem::path write_island(const DemoCommand& command) {
  const Heartbeat heartbeat("writing");
  const auto& [folder, options, format] = command;
  if (format == DemoFormat::json) {
    write_demo_json(options, folder);
    return folder;
  }
  if (format == DemoFormat::usd) {
    write_demo_usd(options, folder);
    return folder / "usd/island.usda";
  }
  write_demo(options, folder, format == DemoFormat::pbrt_v3 ? PbrtDialect::v3 : PbrtDialect::v4);
  return folder / "island.pbrt";
}

}  // namespace

int run(const DemoCommand& command) {
  if (command.folder.empty()) throw Error("DIR is empty; expected a folder's name");
  say("wrote " + write_island(command).string());
  return 0;
}

}  // namespace motu::cli
