#pragma once
#include <filesystem>
#include <string_view>

namespace motu {

/// Throws `Error` unless `write_file` could create or replace `path`. Leaves nothing behind.
void check_can_write_file(const std::filesystem::path& path);

/// The file appears whole or not at all. Throws `std::system_error` if it cannot be written.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace motu
