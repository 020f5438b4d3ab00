#include "import/pbrt/context.h"

#include <fmt/format.h>

#include "import/pbrt/scene_files.h"
#include "motu/image_io.h"
#include "motu/image_source.h"

namespace motu::pbrt {

void Context::begin_world(SceneSink& sink, Diagnostics& diagnostics, InputLog& log) {
  sink_ = &sink;
  diagnostics_ = &diagnostics;
  log_ = &log;
}

void Context::report_formatted(Finding kind, const Place& place, fmt::string_view format, fmt::format_args args) {
  diagnostics_->report(kind, place, fmt::vformat(format, args));
}

void Context::report_unused(const Parameters& parameters, std::string_view kind, std::string_view name) {
  for (const Parameter& parameter : parameters.list) {
    if (parameter.used && parameter.wanted_size)
      mistake(parameter.place, "\"{}\" has {} values; expected {}", parameter.name, parameter.size(),
              parameter.wanted_size);
    if (parameter.used) continue;
    if (parameter.is_extension)
      throw Error(parameter.place, "\"{}\" means nothing to this {} \"{}\"; expected it to be left out", parameter.name,
                  kind, name);
    if (parameter.wanted)
      mistake(parameter.place, "\"{}\" of {} \"{}\" has the type {}; expected {}", parameter.name, kind, name,
              name_of_type(parameter.type), name_of_type(parameter.wanted));
    else  // v3 steps over it. v4 stops, since it is most likely a misspelling.
      report(v3() ? Finding::note : Finding::fallback, parameter.place, "\"{}\" of {} \"{}\" is not used",
             parameter.name, kind, name);
  }
}

void Context::report_search(const Place& place, const FoundFile& file) {
  switch (file.way) {
    case FoundFile::Way::as_written:
      return;
    case FoundFile::Way::respelled:
      return report(Finding::note, place, "a file was found under other slashes, letter case or coding of accents");
    case FoundFile::Way::off_its_drive:
      return report(Finding::fallback, place, "a file on a Windows drive was taken from the scene's folder instead");
    case FoundFile::Way::in_working_folder:
      return report(Finding::note, place, "a file was found in the working folder, and not beside the scene");
    case FoundFile::Way::missing:
      if (file.rivals.empty()) return report(Finding::missing_file, place, "{}", file.path.string());
      return report(Finding::missing_file, place, "{}, which could be {}; expected the letter case of one of them",
                    file.path.string(), file.rivals);
  }
}

void Context::report_scene_file_search(const Place& place, const FoundFile& file) {
  report_search(place, file);
  lacks_scene_file_ |= !file.exists();
}

std::optional<std::filesystem::path> Context::find_file(const Parameter& name, Use use) {
  if (name.text().empty()) throw Error(name.place, "\"{}\" is empty; expected a file's name", name.name);
  const FoundFile file = files_.find(name.text(), use);
  report_search(name.place, file);
  if (!file.exists()) return {};
  return *files_found_.insert(file.path).first;
}

std::filesystem::path Context::identity_of(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path identity = std::filesystem::canonical(path, error);
  if (error) return path;
  // Two names share a texture only for as long as a link joins them.
  const std::filesystem::path& first = first_spellings_.try_emplace(identity, path).first->second;
  if (first.lexically_normal() != path.lexically_normal())
    for (const std::filesystem::path* each : {&first, &path}) log_->will_use(*each, Use::contents);
  return identity;
}

template <class Read>
auto Context::unless_damaged(const Place& place, const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    diagnostics_->report(Finding::damaged_file, place, error.what());
    return {};
  }
}

template <class Read>
auto Context::read_header(const Place& place, const std::filesystem::path& path, const Read& read)
    -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error&) {
    // Mending it would change the result. The log must hear that before the reading that counts.
    log_->will_use(path, Use::contents);
    return unless_damaged(place, read);
  }
}

TriangleMesh Context::mesh(const std::filesystem::path& path) { return files_.read_mesh(path); }

std::optional<PtexHeader> Context::ptex_header(const Place& place, const std::filesystem::path& path) {
  return read_header(place, path, [&] { return read_ptex_header(path); });
}

std::shared_ptr<const Image> Context::image(const Parameter& name) {
  const std::optional<std::filesystem::path> path = find_file(name);
  if (!path) return nullptr;
  std::shared_ptr<const Image>& image = images_[identity_of(*path)];
  if (!image)
    image =
        unless_damaged(name.place, [&] { return std::make_shared<const Image>(read_image(*path)); }).value_or(nullptr);
  return image;
}

std::shared_ptr<const TileSource> Context::image_source(const Parameter& name, Use use) {
  const std::optional<std::filesystem::path> path = find_file(name, use);
  if (!path) return nullptr;
  std::shared_ptr<const TileSource>& source = image_sources_[identity_of(*path)];
  if (!source) source = read_header(name.place, *path, [&] { return open_image(*path); }).value_or(nullptr);
  return source;
}

bool Context::has_transparency(const Parameter& name, const TileSource& source) {
  const auto [known, is_new] = transparent_.try_emplace(&source);
  if (is_new)
    known->second = unless_damaged(name.place, [&] { return motu::has_transparency(source); }).value_or(false);
  return known->second;
}

}  // namespace motu::pbrt
