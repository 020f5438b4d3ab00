#include "usd/looks/texture_files.h"

#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/ar/resolverScopedCache.h>
#include <pxr/usd/usdShade/udimUtils.h>

#include "motu/image_source.h"
#include "motu/textures.h"

namespace motu::usd::looks {

std::optional<std::filesystem::file_time_type> TextureFiles::look_for(const std::string& path) {
  log_.will_use(path, InputLog::Use::presence);
  std::string on_disk = path;
  if (pxr::ArIsPackageRelativePath(path)) {
    on_disk = pxr::ArSplitPackageRelativePathOuter(path).first;
    log_.will_use(on_disk, InputLog::Use::contents);
    if (!pxr::ArGetResolver().Resolve(path)) return {};
  }
  std::error_code missing;
  const std::filesystem::file_time_type written = std::filesystem::last_write_time(on_disk, missing);
  return missing ? std::nullopt : std::optional(written);
}

void TextureFiles::report_damage(const std::string& path, const Error& error, Diagnostics& diagnostics,
                                 const Location& where) {
  log_.will_use(path, InputLog::Use::contents);  // Mending it changes the scene.
  diagnostics.report(Finding::damaged_file, where, error.what());
}

std::shared_ptr<const TileSource> TextureFiles::image(const std::string& path, Diagnostics& diagnostics,
                                                      const Location& where) {
  const auto written = look_for(path);
  if (!written) {
    diagnostics.report(Finding::missing_file, where, path);
    return nullptr;
  }
  Opened& opened = images_[path];
  try {
    if (!opened.source || opened.written != *written) opened = {*written, open_image(path)};
  } catch (const Error& error) {
    report_damage(path, error, diagnostics, where);
    return nullptr;
  }
  return opened.source;
}

std::vector<std::shared_ptr<const TileSource>> TextureFiles::tiles(const std::string& pattern, Diagnostics& diagnostics,
                                                                   const Location& where) {
  constexpr int last_number = 1100;  // As far as USD looks.
  const pxr::ArResolverScopedCache keeps_packages_open;
  std::vector<std::shared_ptr<const TileSource>> found;
  for (int number = UdimTexture::first_number; number <= last_number; ++number) {
    const std::string path = pxr::UsdShadeUdimUtils::ReplaceUdimPattern(pattern, std::to_string(number));
    if (!look_for(path)) continue;
    found.resize(number - UdimTexture::first_number);
    found.push_back(image(path, diagnostics, where));
  }
  if (found.empty()) diagnostics.report(Finding::missing_file, where, pattern);
  return found;
}

std::optional<PtexHeader> TextureFiles::ptex(const std::string& path, Diagnostics& diagnostics, const Location& where) {
  if (!look_for(path)) {
    diagnostics.report(Finding::missing_file, where, path);
  } else if (pxr::ArIsPackageRelativePath(path)) {
    diagnostics.report(Finding::unsupported, where, "a Ptex file within a package, which is left out");
  } else {
    try {
      return read_ptex_header(path);
    } catch (const Error& error) {
      report_damage(path, error, diagnostics, where);
    }
  }
  return {};
}

}  // namespace motu::usd::looks
