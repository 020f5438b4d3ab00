#include "import/pbrt/file_finder.h"

#include <fmt/ranges.h>
#include <unicode/normalizer2.h>

#include <cctype>
#include <set>

namespace motu::pbrt {
namespace {

namespace fs = std::filesystem;

/// No scene's folder is this far above one of its files. It bounds the search for the end of a drive's path.
constexpr std::ptrdiff_t max_tail_folders = 8;

bool has_drive_letter(std::string_view name) {
  return name.size() > 3 && std::isalpha(static_cast<unsigned char>(name[0])) && name.substr(1, 2) == ":/";
}

}  // namespace

std::string folded(const std::string& name) {
  icu::UnicodeString text = icu::UnicodeString::fromUTF8(name);
  if (text.indexOf(u'\uFFFD') >= 0) text = icu::UnicodeString(name.c_str(), "windows-1252");
  UErrorCode status = U_ZERO_ERROR;
  std::string key;
  return icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(text, status).toUTF8String(key);
}

std::string with_forward_slashes(std::string_view name) {
  constexpr std::string_view escaped = "\b\f\n\r\t", letters = "bfnrt";
  std::string path;
  for (const char c : name) {
    const std::size_t escape = escaped.find(c);
    if (c == '\\' || escape != escaped.npos) path += '/';
    if (c != '\\') path += escape == escaped.npos ? c : letters[escape];
  }
  return path;
}

bool FileFinder::is_there(const fs::path& path, InputLog::Use use) {
  log_->will_use(path, use);
  std::error_code ignored;  // Whoever opens it says what else is wrong.
  return fs::status(path, ignored).type() != fs::file_type::not_found;
}

const FileFinder::Listing& FileFinder::listing_of(const fs::path& folder, const std::string& sought) {
  const fs::path path = folder.empty() ? "." : folder;
  log_->will_search(path, sought);
  const auto [known, is_new] = listings_.try_emplace(folder);
  if (!is_new) return known->second;
  std::error_code error;
  for (fs::directory_iterator entry(path, error); entry != fs::directory_iterator(); entry.increment(error))
    known->second.emplace(folded(entry->path().filename()), entry->path().filename());
  return known->second;
}

fs::path FileFinder::respell(const fs::path& name, InputLog::Use use, std::string& rivals) {
  fs::path path = folder_;
  for (auto part = name.begin(); part != name.end(); ++part) {
    const InputLog::Use part_use = std::next(part) == name.end() ? use : InputLog::Use::presence;
    if (is_there(path / *part, part_use)) {
      path /= *part;
      continue;
    }
    std::set<std::string> fitting;
    for (auto [entry, end] = listing_of(path, *part).equal_range(folded(*part)); entry != end; ++entry)
      fitting.insert(entry->second);
    if (fitting.size() > 1) rivals = fmt::to_string(fmt::join(fitting, " and "));
    if (fitting.size() != 1) return {};
    path /= *fitting.begin();
    if (!is_there(path, part_use)) return {};
  }
  return path;
}

FoundFile FileFinder::find(std::string_view name, InputLog::Use use) {
  using enum FoundFile::Way;
  FoundFile file{folder_ / name, as_written};
  if (is_there(file.path, use)) return file;

  const fs::path slashed = with_forward_slashes(name);
  if (has_drive_letter(slashed.native())) {
    const std::vector<fs::path> parts(std::next(slashed.begin()), slashed.end());
    for (std::ptrdiff_t count = std::min(std::ssize(parts), max_tail_folders + 1); count > 0; --count) {
      fs::path tail;
      for (auto part = parts.end() - count; part != parts.end(); ++part) tail /= *part;
      if (fs::path path = respell(tail, use, file.rivals); !path.empty()) return {std::move(path), off_its_drive};
      if (!file.rivals.empty()) break;
    }
  } else if (fs::path path = respell(slashed, use, file.rivals); !path.empty()) {
    return {std::move(path), respelled};
  } else if (slashed.is_relative() && file.rivals.empty() &&
             is_there("/proc/self/cwd" / slashed, InputLog::Use::contents)) {
    // By that name, a cached scene is checked against the working folder of whoever opens it next.
    if (path = fs::absolute(slashed); is_there(path, use)) return {std::move(path), in_working_folder};
  }
  file.way = missing;
  return file;
}

}  // namespace motu::pbrt
