#pragma once
#include <filesystem>

#include "motu/demo.h"

namespace motu::usd_out {

/// What `write_demo_usd` does once the module is loaded.
void write_island(const DemoOptions& options, const std::filesystem::path& folder);

}  // namespace motu::usd_out
