#include "fuzz/files.h"

#include <libdeflate.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <fstream>
#include <memory>

namespace motu::fuzz {

namespace fs = std::filesystem;

std::string gzipped(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  std::string zipped(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()), 0);
  zipped.resize(libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), zipped.data(), zipped.size()));
  return zipped;
}

std::map<std::string, std::string> project_files(const fs::path& folder, std::string_view ending) {
  const fs::path root = MOTU_SOURCE_DIR / folder;
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_regular_file() || !entry.path().native().ends_with(ending)) continue;
    std::string& bytes = files[entry.path().lexically_relative(root)] = std::string(entry.file_size(), 0);
    std::ifstream(entry.path(), std::ios::binary).read(bytes.data(), std::ssize(bytes));
  }
  return files;
}

std::string literals_in(const fs::path& folder) {
  std::string literals;
  for (const char* ending : {".cpp", ".h"}) {
    for (const auto& [name, source] : project_files(folder, ending)) {
      for (std::size_t open = source.find('"'); open != std::string::npos; open = source.find('"', open + 1)) {
        const std::size_t close = source.find_first_of("\" /", open + 1);  // Not messages, nor headers.
        if (close != std::string::npos && source[close] == '"') literals.append(source, open, close - open);
      }
    }
  }
  return literals;
}

std::string confined(std::string text) {
  const auto at = [&](std::size_t i) -> unsigned char { return i < text.size() ? text[i] : 0; };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_obj_corner = at(i - 1) == '/' && std::isdigit(at(i - 2)) != 0;  // As in 1//2.
    const bool is_within_a_name = std::isalnum(at(i - 1)) != 0 || at(i - 1) == ':' || is_obj_corner;
    // In a pbrt name, a tab may be what has become of a backslash and a t.
    const bool is_escaped_letter =
        text[i] == '\b' || text[i] == '\f' || text[i] == '\t' || (text[i] == '\r' && at(i + 1) != '\n');
    if (is_escaped_letter && !is_within_a_name) text[i] = ' ';
    const bool could_start_a_path = (text[i] == '/' || text[i] == '\\') && !is_within_a_name;
    const bool is_json_code = text[i] == '\\' && at(i + 1) == 'u';
    const bool is_gzip_mark = text[i] == '\x1f' && at(i + 1) == 0x8b;
    if (could_start_a_path || is_json_code || is_gzip_mark || (text[i] == '.' && at(i - 1) == '.')) text[i] = '_';
  }
  return text;
}

SceneFolder::SceneFolder(std::string_view input, const std::string& first) {
  constexpr std::string_view mark = "\n==== ";
  const std::string text = confined(std::string(input));
  std::string name = first;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(mark, start), text.size());
    const std::string_view bytes = std::string_view(text).substr(start, end - start);
    add(name, name.ends_with(".gz") ? gzipped(bytes) : bytes);
    if (end == text.size()) break;
    start = std::min(text.find('\n', end + 1), text.size()) + 1;
    name = text.substr(end + mark.size(), start - 1 - end - mark.size());
  }
}

void SceneFolder::add(const std::string& name, std::string_view bytes) const {
  const fs::path file = root_ / name;
  std::error_code ignored;  // A name that no file can have only leaves that file out.
  fs::create_directories(file.parent_path(), ignored);
  std::ofstream(file, std::ios::binary) << bytes;
}

void SceneFolder::will_use(const fs::path& path, Use /*use*/) {
  constexpr std::string_view working_folder = "/proc/self/cwd";
  std::string name = path.lexically_normal();
  if (name.starts_with(working_folder)) name.replace(0, working_folder.size(), fs::current_path());
  if (name.starts_with(scratch_.path().native() + "/")) return;
  std::fprintf(stderr, "%s is outside the scratch folder\n", path.c_str());
  std::abort();
}

}  // namespace motu::fuzz
