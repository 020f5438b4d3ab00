#pragma once
#include <pxr/usd/sdf/assetPath.h>

#include <filesystem>
#include <map>
#include <optional>

#include "motu/input_log.h"
#include "usd/lights/translator.h"

namespace motu::usd {

/// The files that lights name. Each is read again only when its date changes. One that is missing or damaged is
/// reported, and is then like no file at all.
class LightFiles {
 public:
  struct Request {
    const Location& light;
    const LightTranslator::AddTexture& add_texture;
    Diagnostics& diagnostics;
  };
  struct Contents {
    std::shared_ptr<const Image> map;
    TextureId texture = TextureId::none;
    double mean_intensity = 1;
  };

  explicit LightFiles(InputLog& log) : log_(log) {}

  /// A `map`. Each light keeps only its latest.
  Contents dome_map(const SdfAssetPath& asset, const std::string& format, const Request& request);
  /// A `texture`.
  Contents picture(const SdfAssetPath& asset, const Request& request);
  /// A `texture`, and its `mean_intensity`.
  Contents profile(const SdfAssetPath& asset, double angle_scale, const Request& request);

 private:
  struct Entry {
    std::string source;  ///< The file, and how it was read.
    std::filesystem::file_time_type date;
    Contents contents;
  };
  using Read = std::function<Contents(const std::string& path)>;

  /// With no `owner`, all lights share the entry.
  Contents find(const SdfAssetPath& asset, const std::string& manner, const std::string& owner, const Request& request,
                const Read& read);

  InputLog& log_;
  std::map<std::string, Entry> entries_;
};

}  // namespace motu::usd
