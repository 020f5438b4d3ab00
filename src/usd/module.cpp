#include "usd/module.h"

#include "usd/stage/import.h"

const motu::UsdModule* motu_usd_module() {
  static const motu::UsdModule module{.import_stage = motu::usd::import_stage};
  return &module;
}
