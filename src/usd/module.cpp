#include "usd/module.h"

#include <mutex>

#include "usd/materialx/file_format.h"
#include "usd/stage/import.h"
#include "usd/writer/island_writer.h"

const motu::UsdModule* motu_usd_module() {
  static std::once_flag once;
  std::call_once(once, motu::usd::register_materialx_format);
  static const motu::UsdModule module{.import_stage = motu::usd::import_stage,
                                      .write_island = motu::usd_out::write_island};
  return &module;
}
