// A .usdz file is a zip archive without compression. The offsets are from section 4.3.7 of PKWARE's APPNOTE.TXT.
#include "image/package.h"

#include <cstring>
#include <fstream>
#include <vector>

#include "motu/error.h"

namespace motu {
namespace {

/// The package, then the name at each level within it. A backslash makes a bracket part of a name.
std::vector<std::string> package_levels(std::string_view path) {
  std::vector<std::string> levels(1);
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool is_escape = path[i] == '\\' && i + 1 < path.size() && (path[i + 1] == '[' || path[i + 1] == ']');
    const bool is_inside = levels.size() > 1;
    if (is_escape) {
      levels.back() += path[++i];
    } else if (path[i] == '[' && (is_inside || levels.back().ends_with(".usdz"))) {
      levels.emplace_back();
    } else if (path[i] != ']' || !is_inside) {
      levels.back() += path[i];
    }
  }
  return levels;
}

struct ZipRange {
  std::uint64_t start, end;
};

ZipRange find_in_zip(std::ifstream& file, const ZipRange& archive, const std::string& wanted, const Location& where) {
  constexpr std::uint64_t header_bytes = 30;
  for (std::uint64_t at = archive.start; at + header_bytes <= archive.end;) {
    char header[header_bytes];
    if (!file.seekg(static_cast<std::streamoff>(at)).read(header, header_bytes) ||
        std::memcmp(header, "PK\3\4", 4) != 0)
      break;
    const auto number = [&](int offset, int bytes) {
      std::uint64_t value = 0;
      std::memcpy(&value, header + offset, bytes);
      return value;
    };
    std::string name(number(26, 2), 0);
    file.read(name.data(), std::ssize(name));
    const std::uint64_t start = at + header_bytes + name.size() + number(28, 2), end = start + number(18, 4);
    if (end > archive.end) throw Error(where, "at byte {}: the package is cut short; expected {} bytes", at, end);
    if (name == wanted && number(8, 2) != 0)
      throw Error(where, "at byte {}: the file is compressed; expected a .usdz package to store it as it is", at);
    if (name == wanted) return {start, end};
    at = end;
  }
  throw Error(where, "the package has no file {:?}", wanted);
}

}  // namespace

std::optional<std::string> read_packaged_file(const std::filesystem::path& path) {
  if (!path.native().ends_with(']')) return {};
  const std::vector<std::string> levels = package_levels(path.native());
  if (levels.size() == 1) return {};
  const Location where{path.string()};
  std::error_code problem;
  ZipRange range{0, std::filesystem::file_size(levels.front(), problem)};
  if (problem) throw Error(where, "cannot read the package: {}", problem.message());
  std::ifstream file(levels.front(), std::ios::binary);
  if (!file) throw Error(where, "cannot read the package: {}", std::generic_category().message(errno));
  for (std::size_t level = 1; level < levels.size(); ++level) range = find_in_zip(file, range, levels[level], where);
  std::string bytes(range.end - range.start, 0);
  if (!file.seekg(static_cast<std::streamoff>(range.start)).read(bytes.data(), std::ssize(bytes)))
    throw Error(where, "near byte {}: the package is cut short", range.start);
  return bytes;
}

}  // namespace motu
