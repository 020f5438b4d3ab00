#pragma once
#include <filesystem>

#include "motu/demo.h"

namespace motu {

/// Writes the demo island as the Moana Island's USD release is laid out: usd/ and textures/ in `folder`, with
/// usd/island.usda on top. It loads USD, and holds only a few payloads at a time.
/// Throws `Error` if there is no room, if `folder` has a usd/ that is not a demo's, or if a file cannot be written.
void write_demo_usd(const DemoOptions& options, const std::filesystem::path& folder);

}  // namespace motu
