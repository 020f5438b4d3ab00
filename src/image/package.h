#pragma once
#include <filesystem>
#include <optional>
#include <string>

namespace motu {

/// The bytes of a file within a .usdz package, named as USD names it: "set.usdz[wood.png]", or
/// "set.usdz[chair.usdz[wood.png]]". Nothing for any other path. Throws `Error` if the package is damaged or lacks it.
std::optional<std::string> read_packaged_file(const std::filesystem::path& path);

}  // namespace motu
