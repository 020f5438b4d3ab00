#include "load/usd_source.h"

#include <link.h>

#include <cstdlib>
#include <fstream>

#include "usd/module.h"

namespace motu {
namespace {

/// The notes of a shared library, among which is its build id.
std::string notes_of(const std::filesystem::path& library) {
  std::ifstream file(library, std::ios::binary);
  const auto read = [&](std::uint64_t offset, void* to, std::size_t bytes) {
    if (!file.seekg(static_cast<std::streamoff>(offset))
             .read(static_cast<char*>(to), static_cast<std::streamsize>(bytes)))
      throw std::runtime_error("cannot read " + library.string());
  };
  ElfW(Ehdr) header;
  read(0, &header, sizeof header);
  std::string notes;
  for (int i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment;
    read(header.e_phoff + i * sizeof segment, &segment, sizeof segment);
    if (segment.p_type != PT_NOTE) continue;
    std::string bytes(segment.p_filesz, 0);
    read(segment.p_offset, bytes.data(), bytes.size());
    notes += bytes;
  }
  return notes;
}

}  // namespace

UsdOptions usd_options(const LoadOptions& options) {
  UsdOptions usd{
      .selection = options.selection, .check = options.check, .only_still = true, .bake_uvs = options.bake_uvs};
  for (const auto& [level, pattern] : options.refinement.rules) {
    if (pattern.empty()) usd.level = level;
    if (!pattern.empty()) usd.patterns.push_back(pattern);
  }
  return usd;
}

std::string usd_circumstances(const SceneSource& source) {
  // A process keeps the module that it first loaded, whatever becomes of the file.
  static const std::string build = notes_of(usd_module_file());
  // USD takes ".." from the path as it is spelled, and not from where its links lead.
  std::string text = build + '\0' + std::filesystem::absolute(source.file()).lexically_normal().string();
  for (const char* variable : {"PXR_AR_DEFAULT_SEARCH_PATH", "PXR_PLUGINPATH_NAME"}) {
    const char* value = std::getenv(variable);
    text += '\0' + std::string(value ? value : "");
  }
  return text;
}

}  // namespace motu
