#include <libdeflate.h>

#include "motu/error.h"
#include "motu/files.h"
#include "texture/components.h"
#include "texture/ptex/adjacency.h"
#include "texture/ptex/format.h"

namespace motu {
namespace {

using namespace ptex;

constexpr int log_tile_size = 7;  ///< That of the texture cache, so that a miss inflates nothing more than it keeps.
constexpr int log_smallest_level = 2;
constexpr std::size_t largest_small_metadata = 1024;

template <class T>
std::string_view text_of(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

template <class T>
void append(std::string& to, const T& value) {
  to += text_of<T>({&value, 1});
}

std::string zipped(std::string_view bytes) {
  using Compressor = std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>;
  thread_local const Compressor storing(libdeflate_alloc_compressor(0), libdeflate_free_compressor);
  thread_local const Compressor fastest(libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  // Huffman codes for a short block take far longer to make and to read than the few bytes that they save.
  const Compressor& compressor = bytes.size() < 1024 ? storing : fastest;
  if (!compressor) throw std::bad_alloc();
  std::string out(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), 0);
  out.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), out.data(), out.size()));
  return out;
}

struct Block {
  Coding coding = Coding::constant;
  std::string bytes;
};

/// Blocks back to back, and their directory.
struct BlockList {
  std::vector<Descriptor> descriptors;
  std::string bytes;

  void add(const Block& block) {
    if (block.bytes.size() > Descriptor::max_bytes)
      throw Error("a Ptex face takes {} bytes once compressed; expected under 1 GiB", block.bytes.size());
    descriptors.push_back({static_cast<std::uint32_t>(block.bytes.size() | std::size_t(block.coding) << 30)});
    bytes += block.bytes;
  }
  std::string directory() const { return zipped(text_of<Descriptor>(descriptors)); }
};

/// One level of one face. `T` is the type of a component.
template <class T>
struct FaceImage {
  int log_width, log_height, channels;
  std::vector<T> values;

  int width() const { return 1 << log_width; }
  int height() const { return 1 << log_height; }
  const T* at(int x, int y) const { return &values[((std::size_t{1} * y << log_width) + x) * channels]; }

  static T rounded(float value) { return static_cast<T>(std::is_integral_v<T> ? value + 0.5f : value); }

  bool is_constant(const PixelBox& box) const {
    for (int y = box.y0; y < box.y1; ++y)
      for (int x = box.x0; x < box.x1; ++x)
        if (std::memcmp(at(x, y), at(box.x0, box.y0), channels * sizeof(T)) != 0) return false;
    return true;
  }

  Block encode(const PixelBox& box) const {
    if (is_constant(box)) return {Coding::constant, std::string(text_of<T>({at(box.x0, box.y0), 1u * channels}))};
    const int columns = box.width(), step = channels;
    std::vector<T> planes(std::size_t{1} * columns * box.height() * channels);
    T* to = planes.data();
    for (int c = 0; c < channels; ++c) {
      for (int y = box.y0; y < box.y1; ++y) {
        const T* from = at(box.x0, y) + c;
        for (int x = 0; x < columns; ++x) *to++ = from[x * step];
      }
    }
    if constexpr (std::is_integral_v<T>) std::adjacent_difference(planes.begin(), planes.end(), planes.begin());
    return {std::is_integral_v<T> ? Coding::delta_planes : Coding::planes, zipped(text_of<T>(planes))};
  }

  Block encode() const {
    const int log_x = std::min(log_width, log_tile_size), log_y = std::min(log_height, log_tile_size);
    if (log_x == log_width && log_y == log_height) return encode({0, 0, width(), height()});
    BlockList tiles;
    for (int y = 0; y < height(); y += 1 << log_y)
      for (int x = 0; x < width(); x += 1 << log_x) tiles.add(encode({x, y, x + (1 << log_x), y + (1 << log_y)}));
    const std::string directory = tiles.directory();
    std::string bytes{static_cast<char>(log_x), static_cast<char>(log_y)};
    append(bytes, static_cast<std::uint32_t>(directory.size()));
    return {Coding::tiles, bytes + directory + tiles.bytes};
  }

  void premultiply(const PtexFormat& format) {
    for (int c = 0; c < channels; ++c) {
      if (!is_premultiplied(format, c)) continue;
      for (std::size_t i = 0; i < values.size(); i += channels)
        values[i + c] = rounded(float(values[i + c]) * (float(values[i + format.alpha_channel]) / full_scale<T>()));
    }
  }

  FaceImage halved(bool triangle) const {
    FaceImage half{log_width - 1, log_height - 1, channels, std::vector<T>(values.size() / 4)};
    T* to = half.values.data();
    for (int y = 0; y < height(); y += 2) {
      for (int x = 0; x < width(); x += 2) {
        const T *a = at(x, y), *b = at(x + 1, y), *c = at(x, y + 1);
        const T* d = triangle ? at(width() - 1 - y, width() - 1 - x) : at(x + 1, y + 1);
        for (int i = 0, count = channels; i < count; ++i) {
          if constexpr (std::is_integral_v<T>) {
            // Ties go up and down in turn, or each level would be brighter than the last.
            *to++ = static_cast<T>((a[i] + b[i] + c[i] + d[i] + 1 + ((x ^ y) >> 1 & 1)) / 4);
          } else {
            *to++ = static_cast<T>((float(a[i]) + float(b[i]) + float(c[i]) + float(d[i])) / 4);
          }
        }
      }
    }
    return half;
  }

  /// Of a premultiplied image, with straight alpha.
  std::vector<T> mean(const PtexFormat& format) const {
    std::vector<double> sums(channels);
    for (std::size_t i = 0; i < values.size(); ++i) sums[i % channels] += static_cast<float>(values[i]);
    std::vector<T> mean(channels);
    for (int c = 0; c < channels; ++c) {
      const bool weighted = is_premultiplied(format, c) && sums[format.alpha_channel] != 0;
      const double count = weighted ? sums[format.alpha_channel] / full_scale<T>() : 1. * width() * height();
      mean[c] = rounded(static_cast<float>(sums[c] / count));
    }
    return mean;
  }
};

/// Small values lie with their keys; large ones follow an index.
struct Metadata {
  std::string small, large_index, large_values;

  void add(std::string_view key, PtexMetadata::Type type, std::string_view value) {
    const bool is_large = value.size() > largest_small_metadata;
    std::string& entry = is_large ? large_index : small;
    entry += static_cast<char>(key.size() + 1);
    entry += key;
    entry += {'\0', static_cast<char>(type)};
    append(entry, static_cast<std::uint32_t>(value.size()));
    if (!is_large) {
      entry += value;
      return;
    }
    const std::string packed = zipped(value);
    append(entry, static_cast<std::uint32_t>(packed.size()));
    large_values += packed;
  }
};

void check(const PtexFormat& format, const PtexCage& cage) {
  if (format.channels < 1 || format.channels > max_channels || format.alpha_channel < -1 ||
      format.alpha_channel >= format.channels)
    throw Error("a Ptex file has {} channels, with alpha in {}; expected 1 to {}, with alpha in one of them or -1",
                format.channels, format.alpha_channel, max_channels);
  std::size_t corners = 0;
  for (const std::uint32_t count : cage.corner_counts) {
    if (count < 3 || (format.triangles && count != 3))
      throw Error("a Ptex cage has a polygon of {} corners; expected 3{}", count, format.triangles ? "" : " or more");
    corners += count;
  }
  if (corners != cage.indices.size() || corners == 0 || corners >= 1u << 29)
    throw Error("a Ptex cage has {} corners and {} indices; expected as many of each, from 3 to 2^29", corners,
                cage.indices.size());
  if (!cage.positions.empty() && std::ranges::max(cage.indices) >= cage.positions.size())
    throw Error("a Ptex cage has the index {}; expected one of its {} vertices", std::ranges::max(cage.indices),
                cage.positions.size());
}

}  // namespace

struct PtexWriter::State {
  PtexFormat format;
  std::vector<PtexFace> faces;
  std::vector<std::vector<Block>> levels;  ///< For each face; none until it is set.
  std::string means;
  Metadata metadata;

  template <class T>
  void set_face(std::uint32_t id, FaceImage<T> image) {
    const auto set_mean = [&](const T* mean) {
      std::memcpy(&means[std::size_t{id} * format.texel_bytes()], mean, format.texel_bytes());
    };
    faces[id].flags &= PtexFace::subface;
    if (image.is_constant({0, 0, image.width(), image.height()})) {
      faces[id].flags |= PtexFace::constant;
      levels[id] = {Block{}};
      return set_mean(image.at(0, 0));
    }
    levels[id] = {image.encode()};
    image.premultiply(format);
    while (std::min(image.log_width, image.log_height) > log_smallest_level) {
      image = image.halved(format.triangles);
      levels[id].push_back(image.encode());
    }
    set_mean(image.mean(format).data());
  }
};

PtexWriter::PtexWriter(const PtexFormat& format, const PtexCage& cage) : state_(std::make_unique<State>()) {
  const std::uint32_t usual = format.triangles ? 3 : 4;
  const std::vector<std::uint32_t> counts(cage.corner_counts.empty() ? cage.indices.size() / usual : 0, usual);
  const PtexCage whole{cage.corner_counts.empty() ? counts : cage.corner_counts, cage.indices, cage.positions};
  check(format, whole);
  state_->format = format;
  state_->faces = connect_faces(whole, format.triangles);
  state_->levels.resize(face_count());
  state_->means.resize(std::size_t{face_count()} * format.texel_bytes());
  if (cage.positions.empty()) return;
  state_->metadata.add("PtexFaceVertCounts", PtexMetadata::Type::i32, text_of(whole.corner_counts));
  state_->metadata.add("PtexFaceVertIndices", PtexMetadata::Type::i32, text_of(whole.indices));
  state_->metadata.add("PtexVertPositions", PtexMetadata::Type::f32, text_of(whole.positions));
}

PtexWriter::~PtexWriter() = default;

std::uint32_t PtexWriter::face_count() const { return static_cast<std::uint32_t>(state_->faces.size()); }

void PtexWriter::set_face(std::uint32_t face, int log_width, int log_height, std::span<const std::byte> texels) {
  const PtexFormat& format = state_->format;
  if (face >= face_count()) throw Error("the Ptex face is {}; expected one of the cage's {}", face, face_count());
  if (std::min(log_width, log_height) < 0 || std::max(log_width, log_height) > PtexFace::max_log_size ||
      (format.triangles && log_width != log_height))
    throw Error("a Ptex face is 2^{} by 2^{} texels; expected powers from 0 to {}, which are equal on a triangle",
                log_width, log_height, PtexFace::max_log_size);
  if (const std::size_t bytes = std::size_t(format.texel_bytes()) << (log_width + log_height); texels.size() != bytes)
    throw Error("a Ptex face has {} bytes of texels; expected {}", texels.size(), bytes);

  state_->faces[face].log_width = static_cast<std::int8_t>(log_width);
  state_->faces[face].log_height = static_cast<std::int8_t>(log_height);
  with_component(format.type, [&]<class T>(T) {
    FaceImage<T> image{log_width, log_height, format.channels, std::vector<T>(texels.size() / sizeof(T))};
    std::memcpy(image.values.data(), texels.data(), texels.size());
    state_->set_face(face, std::move(image));
  });
}

std::string PtexWriter::bytes() const {
  const auto& [format, faces, levels, means, metadata] = *state_;
  for (std::size_t face = 0; face < faces.size(); ++face)
    if (levels[face].empty()) throw Error("Ptex face {} has no texels; expected all set", face);

  const std::vector<std::uint32_t> order = mip_order(faces);
  std::string level_table, level_data;
  for (std::size_t level = 0; level < levels[order[0]].size(); ++level) {
    BlockList blocks;
    for (std::size_t i = 0; i < faces.size() && level < levels[order[i]].size(); ++i)
      blocks.add(levels[level == 0 ? i : order[i]][level]);
    const std::string directory = blocks.directory();
    append(level_table, LevelEntry{directory.size() + blocks.bytes.size(), static_cast<std::uint32_t>(directory.size()),
                                   static_cast<std::uint32_t>(blocks.descriptors.size())});
    level_data += directory;
    level_data += blocks.bytes;
  }

  const auto size = [](const std::string& section) { return static_cast<std::uint32_t>(section.size()); };
  const auto zipped_if_any = [](const std::string& section) { return section.empty() ? section : zipped(section); };
  const std::string face_table = zipped(text_of<PtexFace>(faces)), mean_table = zipped(means);
  const std::string small = zipped_if_any(metadata.small), large_index = zipped_if_any(metadata.large_index);
  const std::string gap(gap_bytes, 0);
  std::string file(sizeof(Header) + sizeof(Extension), 0);
  for (const std::string_view section : std::initializer_list<std::string_view>{
           face_table, mean_table, level_table, level_data, small, gap, large_index, metadata.large_values})
    file += section;

  const Header header{.mesh_type = format.triangles ? 0u : 1u,
                      .data_type = static_cast<std::uint32_t>(format.type),
                      .alpha_channel = format.alpha_channel,
                      .channels = static_cast<std::uint16_t>(format.channels),
                      .levels = static_cast<std::uint16_t>(level_table.size() / sizeof(LevelEntry)),
                      .faces = face_count(),
                      .extension_bytes = sizeof(Extension),
                      .face_table_bytes = size(face_table),
                      .mean_table_bytes = size(mean_table),
                      .level_table_bytes = size(level_table),
                      .level_data_bytes = level_data.size(),
                      .metadata_bytes = size(small),
                      .metadata_inflated = size(metadata.small)};
  const Extension extension{.large_index_bytes = size(large_index),
                            .large_index_inflated = size(metadata.large_index),
                            .large_value_bytes = metadata.large_values.size(),
                            .edit_offset = file.size()};
  std::memcpy(file.data(), &header, sizeof header);
  std::memcpy(file.data() + sizeof header, &extension, sizeof extension);
  return file;
}

void PtexWriter::save(const std::filesystem::path& path) const { write_file(path, bytes()); }

}  // namespace motu
