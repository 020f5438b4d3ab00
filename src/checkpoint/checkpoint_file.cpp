#include "checkpoint/checkpoint_file.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <sstream>

#include "motu/error.h"

namespace motu {
namespace {

static_assert(std::endian::native == std::endian::little, "a double's low half is taken to come first");

constexpr int format_version = 1;
const std::string own_prefix = "motu/checkpoint/";
const std::string version_key = own_prefix + "version", checksum_key = own_prefix + "checksum",
                  dropped_key = own_prefix + "dropped_samples", damage_key = own_prefix + "keep_going",
                  files_key = own_prefix + "files", scene_prefix = own_prefix + "scene/",
                  setting_prefix = own_prefix + "setting/";
/// Converting a checkpoint's colours as it is written and read would round them, and so break its checksum.
const std::string primaries_key = "motu/primaries", put_off_primaries_key = own_prefix + "primaries";
constexpr std::array<const char*, 2> lobe_prefixes{"sums.", "negative_sums."};

/// Binds every member, so that a new one cannot be forgotten.
std::vector<ExrChannel> channels_of(const FilmSums& sums) {
  const auto& [window, light, details, dropped_samples] = sums;
  std::vector<ExrChannel> channels;
  for (const int lobe : {0, 1}) {
    std::size_t stride = 0;
    const auto add_word = [&](const std::string& name, const void* first) {
      channels.push_back({lobe_prefixes[lobe] + name, false, first, stride});
    };
    // EXR has no doubles.
    const auto add_double = [&](const std::string& name, const double& first) {
      add_word(name + "_low", &first);
      add_word(name + "_high", reinterpret_cast<const char*>(&first) + sizeof(std::uint32_t));
    };
    if (!light[lobe].empty()) {
      const auto& [radiance, alpha, samples] = light[lobe][0];
      stride = sizeof(FilmSums::Light);
      for (const int axis : {0, 1, 2}) add_double({"RGB"[axis]}, radiance[axis]);
      add_word("alpha", &alpha);
      add_word("samples", &samples);
    }
    if (!details[lobe].empty()) {
      const auto& [albedo, normal, cost] = details[lobe][0];
      stride = sizeof(FilmSums::Detail);
      for (const int axis : {0, 1, 2}) {
        add_double(fmt::format("albedo_{}", "RGB"[axis]), albedo[axis]);
        add_double(fmt::format("N_{}", "XYZ"[axis]), normal[axis]);
      }
      add_double("cost", cost);
    }
  }
  return channels;
}

std::string checksum_of(const Picture& picture, const FilmSums& sums) {
  std::uint64_t hash = 0;
  const auto add = [&](const void* bytes, std::size_t size) { hash = XXH3_64bits_withSeed(bytes, size, hash); };
  const PixelBox& box = picture.window;
  const std::int32_t sizes[] = {picture.width, picture.height, box.x0, box.y0, box.x1, box.y1};
  add(sizes, sizeof sizes);
  for (const auto& [name, value] : picture.metadata) {
    if (!name.starts_with("motu/") || name == checksum_key) continue;
    add(name.data(), name.size());
    const auto add_value = [&]<class T>(const T& held) {
      if constexpr (std::is_same_v<T, std::string>) {
        add(held.data(), held.size());
      } else {
        add(&held, sizeof held);
      }
    };
    std::visit(add_value, value);
  }

  std::vector<ExrChannel> channels = channels_of(sums);
  std::ranges::move(exr_channels(picture), std::back_inserter(channels));
  std::ranges::sort(channels, {}, &ExrChannel::name);
  std::vector<std::uint32_t> row(box.width());
  for (std::size_t y = 0; y < static_cast<std::size_t>(box.height()); ++y) {
    for (const ExrChannel& channel : channels) {
      const char* from = static_cast<const char*>(channel.first) + y * row.size() * channel.stride;
      for (std::size_t x = 0; x < row.size(); ++x) std::memcpy(&row[x], from + x * channel.stride, sizeof row[x]);
      add(row.data(), row.size() * sizeof row[0]);
    }
  }
  return fmt::format("{:016x}", hash);
}

/// Empty if there is none.
std::string text_in(const Metadata& metadata, const std::string& key) {
  const auto found = metadata.find(key);
  const std::string* text = found == metadata.end() ? nullptr : std::get_if<std::string>(&found->second);
  return text ? *text : "";
}

void rename_attribute(const std::string& from, const std::string& to, Metadata& metadata) {
  if (auto attribute = metadata.extract(from)) metadata[to] = std::move(attribute.mapped());
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, CheckpointContents contents) {
  const auto& [recipe, despite_damage] = contents.header;
  Metadata& metadata = contents.picture.metadata;
  metadata[version_key] = format_version;
  rename_attribute(primaries_key, put_off_primaries_key, metadata);
  metadata[dropped_key] = std::to_string(contents.sums.dropped_samples);
  if (despite_damage) metadata[damage_key] = 1;
  for (const auto& [name, text] : recipe.settings) metadata[setting_prefix + name] = text;
  for (const auto& [name, text] : recipe.scene.parts) metadata[scene_prefix + name] = text;
  std::string files;
  for (const auto& [name, digest] : recipe.scene.files) files += fmt::format("{} {}\n", digest, name);
  if (!files.empty()) metadata[files_key] = std::move(files);
  metadata[checksum_key] = checksum_of(contents.picture, contents.sums);

  // Not compressed: sums are noise to a compressor, and after a signal there may be only a second.
  const auto fill = [&](const WriteAt& write) {
    write_exr(contents.picture, channels_of(contents.sums), ExrPacking::none, write);
  };
  write_file(path, fill, Survives::power_cut);
}

Metadata picture_metadata(Metadata metadata) {
  rename_attribute(put_off_primaries_key, primaries_key, metadata);
  std::erase_if(metadata, [](const auto& entry) { return entry.first.starts_with(own_prefix); });
  return metadata;
}

std::optional<CheckpointHeader> read_checkpoint_header(const ExrReader& file) {
  const Metadata& metadata = file.outline().metadata;
  const auto version = metadata.find(version_key);
  if (version == metadata.end() || !std::holds_alternative<int>(version->second)) return {};
  if (const int number = std::get<int>(version->second); number > format_version) {
    throw Error(Location{file.path().string()},
                "this checkpoint has version {}, from a later motu; expected version {} or earlier", number,
                format_version);
  }

  CheckpointHeader header{.despite_damage = metadata.contains(damage_key)};
  Recipe& recipe = header.recipe;
  for (const auto& [key, value] : metadata) {
    if (key.starts_with(setting_prefix)) recipe.settings[key.substr(setting_prefix.size())] = text_in(metadata, key);
    if (key.starts_with(scene_prefix)) recipe.scene.parts[key.substr(scene_prefix.size())] = text_in(metadata, key);
  }
  std::istringstream files(text_in(metadata, files_key));
  for (std::string digest, name; std::getline(files, digest, ' ') && std::getline(files, name);)
    recipe.scene.files[name] = digest;
  return header;
}

CheckpointContents read_checkpoint(ExrReader& file) {
  CheckpointContents contents{read_checkpoint_header(file).value()};
  FilmSums& sums = contents.sums;
  sums.window = file.outline().window;
  const std::size_t pixels = static_cast<std::size_t>(sums.window.width()) * sums.window.height();
  for (const int lobe : {0, 1}) {
    const std::string prefix = lobe_prefixes[lobe];
    if (lobe == 0 || file.has_channel(prefix + "samples")) sums.light[lobe].resize(pixels);
    if (file.has_channel(prefix + "cost_low")) sums.details[lobe].resize(pixels);
  }
  contents.picture = file.read(channels_of(sums));

  Metadata& metadata = contents.picture.metadata;
  if (text_in(metadata, checksum_key) != checksum_of(contents.picture, sums))
    throw Error(Location{file.path().string()}, "this checkpoint is damaged: its checksum is wrong");
  const std::string dropped = text_in(metadata, dropped_key);
  std::from_chars(dropped.data(), dropped.data() + dropped.size(), sums.dropped_samples);
  metadata = picture_metadata(std::move(metadata));
  return contents;
}

}  // namespace motu
