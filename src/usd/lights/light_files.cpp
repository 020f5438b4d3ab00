#include "usd/lights/light_files.h"

#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolver.h>

#include "motu/image_io.h"
#include "motu/image_source.h"
#include "usd/lights/dome_maps.h"
#include "usd/lights/ies.h"

namespace motu::usd {

LightFiles::Contents LightFiles::find(const SdfAssetPath& asset, const std::string& manner, const std::string& owner,
                                      const Request& request, const Read& read) {
  const std::string& path = asset.GetResolvedPath().empty() ? asset.GetAssetPath() : asset.GetResolvedPath();
  if (path.empty()) return {};
  const std::string on_disk = ArSplitPackageRelativePathOuter(path).first;
  log_.will_use(on_disk, InputLog::Use::contents);
  std::error_code missing;
  const auto date = std::filesystem::last_write_time(on_disk, missing);
  if (missing || asset.GetResolvedPath().empty()) {
    request.diagnostics.report(Finding::missing_file, request.light, path);
    return {};
  }

  const std::string source = manner + " " + path, key = owner.empty() ? source : owner;
  if (const auto known = entries_.find(key);
      known != entries_.end() && known->second.source == source && known->second.date == date)
    return known->second.contents;
  try {
    return (entries_[key] = {source, date, read(path)}).contents;
  } catch (const Error& error) {
    const std::string_view fault = error.what();
    request.diagnostics.report(Finding::damaged_file, request.light,
                               fault.starts_with(path) ? std::string(fault) : fmt::format("{}: {}", path, fault));
    return {};
  }
}

LightFiles::Contents LightFiles::dome_map(const SdfAssetPath& asset, const std::string& format,
                                          const Request& request) {
  return find(asset, format, request.light.file, request, [&](const std::string& path) {
    return Contents{.map = std::make_shared<const Image>(as_lat_long(read_image(path), format))};
  });
}

LightFiles::Contents LightFiles::picture(const SdfAssetPath& asset, const Request& request) {
  return find(asset, "picture", {}, request, [&](const std::string& path) {
    const std::shared_ptr<const TileSource> source = open_image(path);
    return Contents{
        .texture = request.add_texture(ImageTexture{
            .encoding = light_texture_encoding(source->type), .wrap = ImageTexture::Wrap::clamp, .source = source})};
  });
}

LightFiles::Contents LightFiles::profile(const SdfAssetPath& asset, double angle_scale, const Request& request) {
  return find(asset, fmt::to_string(angle_scale), {}, request, [&](const std::string& path) {
    const std::shared_ptr<ArAsset> file = ArGetResolver().OpenAsset(ArResolvedPath(path));
    const std::shared_ptr<const char> text = file && file->GetSize() > 0 ? file->GetBuffer() : nullptr;
    if (!text) throw Error("it is empty or cannot be read; expected an IES LM-63 file");
    const IesProfile profile({text.get(), file->GetSize()});
    return Contents{.texture = request.add_texture(profile.texture(angle_scale)),
                    .mean_intensity = profile.mean_intensity()};
  });
}

}  // namespace motu::usd
