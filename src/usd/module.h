// What the program and the USD module know of each other. It includes nothing of USD's.
#pragma once
#include <filesystem>

#include "motu/import_usd.h"
#include "motu/usd_writer.h"

namespace motu {

struct UsdModule {
  decltype(&import_usd) import_stage;
  decltype(&write_demo_usd) write_island;
};

/// Where the module is, without loading it. Throws `std::runtime_error` if it is not in the library path.
const std::filesystem::path& usd_module_file();
/// Loads it, and with it USD, for good. Throws `std::runtime_error` if that fails.
const UsdModule& load_usd_module();

}  // namespace motu

extern "C" __attribute__((visibility("default"))) const motu::UsdModule* motu_usd_module();
