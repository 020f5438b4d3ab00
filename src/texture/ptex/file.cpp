#include "texture/ptex/file.h"

#include <libdeflate.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "texture/open_files.h"

namespace motu::ptex {
namespace {

/// Deflate's best: a match of 258 bytes in two bits.
constexpr std::uint64_t max_inflation = 1032;
constexpr int tile_header_bytes = 6;
/// A block is inflated whole for any of its texels. Disney's writer cuts a face into tiles of under 128 KiB.
constexpr std::uint64_t max_block_texels = 1 << 20, max_block_bytes = 16 << 20;

struct Stream {
  explicit Stream(const std::filesystem::path& path) : file(std::fopen(path.c_str(), "rbe")) {
    if (!file && (errno == EMFILE || errno == ENFILE))
      throw std::system_error(errno, std::generic_category(), path.string());
    if (!file) throw Error(Location{path.string()}, "cannot read the file: {}", std::generic_category().message(errno));
  }
  ~Stream() { std::fclose(file); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  std::FILE* file;
};

/// Shared by the whole process, and never destroyed, since a static scene may outlive any other static.
OpenFiles<Stream>& open_files() {
  static auto& files = *new OpenFiles<Stream>(48);
  return files;
}

/// Copies the overlap of `extent`, which `planes` covers, and `box`, which `to` covers with channels interleaved.
template <class T>
void interleave(std::byte* planes, bool delta, int channels, const PixelBox extent, const PixelBox box, std::byte* to) {
  const std::size_t area = std::size_t{1} * extent.width() * extent.height();
  if (T sum = 0; delta && extent == box) {  // The usual case, in one pass.
    for (int c = 0; c < channels; ++c)
      for (std::size_t i = 0; i < area; ++i) put(to, i * channels + c, sum += get<T>(planes, c * area + i));
    return;
  }
  if (T sum = 0; delta)
    for (std::size_t i = 0; i < area * channels; ++i) put(planes, i, sum += get<T>(planes, i));
  const int x0 = std::max(extent.x0, box.x0), columns = std::min(extent.x1, box.x1) - x0;
  for (std::ptrdiff_t y = std::max(extent.y0, box.y0); y < std::min(extent.y1, box.y1); ++y) {
    const std::size_t from = (y - extent.y0) * extent.width() + x0 - extent.x0;
    const std::size_t first = ((y - box.y0) * box.width() + x0 - box.x0) * channels;
    for (int c = 0; c < channels; ++c)
      for (int x = 0; x < columns; ++x) put(to, first + x * channels + c, get<T>(planes, c * area + from + x));
  }
}

}  // namespace

std::shared_ptr<const Contents> in_memory(std::shared_ptr<const std::string> bytes) {
  if (!bytes) return nullptr;
  const std::uint64_t size = bytes->size();
  return std::make_shared<Contents>(size,
                                    [bytes = std::move(bytes)](std::uint64_t offset, std::uint64_t count, void* to) {
                                      bytes->copy(static_cast<char*>(to), count, offset);
                                    });
}

File::File(std::filesystem::path path, std::shared_ptr<const Contents> contents)
    : path_(std::move(path)), contents_(std::move(contents)) {
  try {
    read_header();
  } catch (...) {
    open_files().close(this);
    throw;
  }
}

File::~File() { open_files().close(this); }

File::Section File::take(Section& rest, std::uint64_t bytes, const char* what) const {
  if (bytes > rest.bytes)
    throw damage(rest.offset, "{} takes {} bytes, but only {} are left; the file is damaged or cut short", what, bytes,
                 rest.bytes);
  rest = {rest.offset + bytes, rest.bytes - bytes};
  return {rest.offset - bytes, bytes};
}

void File::read(const Section& section, void* to) const {
  if (contents_) {
    contents_->read(section.offset, section.bytes, to);
    return;
  }
  const auto read_all = [&](const Stream& stream) {
    for (std::uint64_t done = 0; done < section.bytes;) {
      const ssize_t count = pread(fileno(stream.file), static_cast<char*>(to) + done, section.bytes - done,
                                  static_cast<off_t>(section.offset + done));
      if (count <= 0)
        throw damage(section.offset + done, "cannot read the file: {}",
                     count < 0 ? std::generic_category().message(errno) : "it has become shorter");
      done += count;
    }
  };
  open_files().borrow(this, [&] { return std::make_unique<Stream>(path_); }, read_all);
}

template <class T>
T File::take(Section& rest, const char* what) const {
  T value;
  read(take(rest, sizeof value, what), &value);
  return value;
}

template <class T>
std::vector<T> File::inflate(const Section& section, std::uint64_t count, const char* what) const {
  if (count == 0) return {};
  if (count * sizeof(T) > section.bytes * max_inflation)
    throw damage(section.offset, "{} has {} bytes, which cannot inflate to the {} expected", what, section.bytes,
                 count * sizeof(T));
  thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  const auto zipped = std::make_unique_for_overwrite<std::byte[]>(section.bytes);
  read(section, zipped.get());
  // Not cleared, so that a wrong count fails before it costs memory.
  const auto bytes = std::make_unique_for_overwrite<std::byte[]>(count * sizeof(T));
  if (libdeflate_zlib_decompress(decompressor.get(), zipped.get(), section.bytes, bytes.get(), count * sizeof(T),
                                 nullptr) != LIBDEFLATE_SUCCESS)
    throw damage(section.offset, "{} is damaged; expected a zlib stream that inflates to {} bytes", what,
                 count * sizeof(T));
  std::vector<T> items(count);
  std::memcpy(items.data(), bytes.get(), count * sizeof(T));
  return items;
}

void File::read_header() {
  std::error_code problem;
  Section rest{0, contents_ ? contents_->size : std::filesystem::file_size(path_, problem)};
  if (problem) throw Error(location(), "cannot read the Ptex file: {}", problem.message());
  const auto header = take<Header>(rest, "the Ptex header");
  if (header.magic != Header{}.magic) throw damage(0, "this is not a Ptex file; expected it to start with \"Ptex\"");
  const auto expect = [&](std::size_t offset, const char* what, std::int64_t value, std::int64_t low,
                          std::int64_t high) {
    if (value < low || value > high) throw damage(offset, "{} is {}; expected {} to {}", what, value, low, high);
  };
  if (header.major_version != 1) throw damage(4, "the Ptex version is {}; expected 1", header.major_version);
  expect(offsetof(Header, mesh_type), "the mesh type", header.mesh_type, 0, 1);
  expect(offsetof(Header, data_type), "the data type", header.data_type, 0, 3);
  expect(offsetof(Header, channels), "the number of channels", header.channels, 1, max_channels);
  expect(offsetof(Header, alpha_channel), "the alpha channel", header.alpha_channel, -1, header.channels - 1);
  expect(offsetof(Header, levels), "the number of levels", header.levels, 1, PtexFace::max_log_size + 1);
  expect(offsetof(Header, faces), "the number of faces", header.faces, 1,
         std::min<std::int64_t>(INT32_MAX, header.face_table_bytes * max_inflation / sizeof(PtexFace)));

  Extension extension;
  const Section stored = take(rest, header.extension_bytes, "the header's extension");
  read({stored.offset, std::min<std::uint64_t>(stored.bytes, sizeof extension)}, &extension);
  expect(stored.offset + offsetof(Extension, u_border), "the border mode in u", extension.u_border, 0, 2);
  expect(stored.offset + offsetof(Extension, v_border), "the border mode in v", extension.v_border, 0, 2);

  edits_ = rest;
  find_sections(header, extension);
  header_ = {{static_cast<TexelType>(header.data_type), header.channels, header.alpha_channel, header.mesh_type == 0},
             header.faces,
             header.levels,
             static_cast<int>(header.minor_version),
             static_cast<PtexHeader::Border>(extension.u_border),
             static_cast<PtexHeader::Border>(extension.v_border),
             edits_.bytes > 0};
}

void File::find_sections(const Header& header, const Extension& extension) {
  Section& rest = edits_;
  faces_ = take(rest, header.face_table_bytes, "the face table");
  means_ = take(rest, header.mean_table_bytes, "the mean table");
  level_table_ = take(rest, header.level_table_bytes, "the level table");
  level_data_ = take(rest, header.level_data_bytes, "the level data");
  metadata_ = take(rest, header.metadata_bytes, "the metadata");
  metadata_inflated_ = header.metadata_inflated;
  large_index_inflated_ = extension.large_index_inflated;
  Section after_metadata = rest;
  take(rest, std::min<std::uint64_t>(gap_bytes, rest.bytes), "the gap");
  large_index_ = take(rest, extension.large_index_bytes, "the index of large metadata");
  large_values_ = take(rest, extension.large_value_bytes, "the large metadata");
  if (extension.edit_offset == 0) return;
  if (extension.edit_bytes > 0)
    take(after_metadata, extension.edit_offset - after_metadata.offset, "what precedes edits");
  edits_ = take(after_metadata, extension.edit_bytes, "the list of edits");
}

void File::check(const PtexFace& face, std::uint32_t id, std::uint64_t offset) const {
  const bool triangle = header_.format.triangles;
  if (std::min(face.log_width, face.log_height) < 0 ||
      std::max(face.log_width, face.log_height) > PtexFace::max_log_size ||
      (triangle && face.log_width != face.log_height))
    throw damage(offset, "face {} is 2^{} by 2^{} texels; expected powers from 0 to {}, which are equal on a triangle",
                 id, int{face.log_width}, int{face.log_height}, PtexFace::max_log_size);
  for (int edge = 0; edge < (triangle ? 3 : 4); ++edge) {
    const std::int32_t neighbour = face.neighbours[edge];
    if (neighbour < -1 || neighbour >= std::int64_t{header_.faces} ||
        (triangle && neighbour >= 0 && face.neighbour_edge(edge) == 3))
      throw damage(offset, "face {} borders on edge {} of face {}; expected an edge of one of the {} faces", id,
                   face.neighbour_edge(edge), neighbour, header_.faces);
  }
}

/// `rest` is a zipped directory, then its blocks.
std::vector<BlockPlace> File::read_directory(Section rest, std::uint32_t zipped_bytes, std::uint64_t count) const {
  const auto descriptors = inflate<Descriptor>(take(rest, zipped_bytes, "a directory"), count, "a directory");
  std::vector<BlockPlace> places;
  places.reserve(count);
  for (const Descriptor descriptor : descriptors)
    places.push_back({take(rest, descriptor.bytes(), "a block of texels").offset, descriptor});
  return places;
}

Tables File::read_tables() const {
  Tables tables{
      inflate<PtexFace>(faces_, header_.faces, "the face table"),
      inflate<std::byte>(means_, std::uint64_t{header_.faces} * header_.format.texel_bytes(), "the mean table")};
  for (std::uint32_t id = 0; id < header_.faces; ++id) check(tables.faces[id], id, faces_.offset);

  const std::vector<std::uint32_t> order = mip_order(tables.faces);
  Section entries = level_table_, data = level_data_;
  for (int level = 0; level < header_.levels; ++level) {
    const auto entry = take<LevelEntry>(entries, "an entry of the level table");
    if (level == 0 ? entry.faces != header_.faces : entry.faces > tables.levels.back().size())
      throw damage(entries.offset - sizeof entry,
                   "level {} lists {} faces; expected all {} at level 0, and then no more", level, entry.faces,
                   header_.faces);
    tables.levels.push_back(read_directory(take(data, entry.bytes, "a level"), entry.directory_bytes, entry.faces));
  }
  for (std::uint32_t rank = 0; rank < header_.faces; ++rank) tables.levels[0][order[rank]].mip_rank = rank;

  for (const Edit& edit : read_edits())
    if (edit.kind == 0) apply_face_edit(edit.body, tables);
  return tables;
}

std::vector<File::Edit> File::read_edits() const {
  std::vector<Edit> edits;
  for (Section rest = edits_; rest.bytes > 0;) {
    const auto kind = take<std::uint8_t>(rest, "an edit's kind");
    const auto bytes = take<std::uint32_t>(rest, "an edit's size");
    if (bytes == 0) break;
    edits.push_back({kind, take(rest, bytes, "an edit")});
  }
  return edits;
}

void File::apply_face_edit(Section body, Tables& tables) const {
  const std::uint64_t start = body.offset;
  const auto id = take<std::uint32_t>(body, "an edit's face number");
  if (id >= header_.faces)
    throw damage(start, "an edit replaces face {}; expected one of the {} faces", id, header_.faces);
  PtexFace& face = tables.faces[id] = take<PtexFace>(body, "an edit's face");
  check(face, id, start);
  face.flags |= PtexFace::edited;
  const auto descriptor = take<Descriptor>(body, "an edit's descriptor");
  const std::size_t texel_bytes = header_.format.texel_bytes();
  read(take(body, texel_bytes, "an edit's mean"), &tables.means[id * texel_bytes]);
  if (face.flags & PtexFace::constant) {
    tables.levels[0][id] = {body.offset, {}, UINT32_MAX};
  } else {
    tables.levels[0][id] = {take(body, descriptor.bytes(), "an edit's texels").offset, descriptor, UINT32_MAX};
    // An edit's record has no checksum, so its size is held against its block.
    const LogSize size{face.log_width, face.log_height}, tile = read_tile_size(tables.levels[0][id], size);
    const std::uint64_t least = descriptor.coding() == Coding::tiles
                                    ? sizeof(Descriptor) << (size.x - tile.x + size.y - tile.y)
                                : descriptor.coding() == Coding::constant ? 0
                                                                          : texel_bytes << (size.x + size.y);
    if (least > descriptor.bytes() * max_inflation)
      throw damage(start, "an edit has 2^{} by 2^{} texels in {} bytes; expected more bytes", size.x, size.y,
                   descriptor.bytes());
  }
}

/// Of a block without tiles, which covers `extent`.
void File::decode(const BlockPlace& place, const PixelBox& extent, const PixelBox& box, std::byte* to) const {
  const PtexFormat& format = header_.format;
  const std::size_t texel_bytes = format.texel_bytes();
  const Coding coding = place.descriptor.coding();
  Section block{place.offset, place.descriptor.bytes()};
  const std::uint64_t texels = std::uint64_t{1} * extent.width() * extent.height();
  if (texels > max_block_texels || texels * texel_bytes > max_block_bytes)
    throw damage(block.offset, "a block has {}x{} texels of {} bytes; expected tiles of at most {} texels and {} MiB",
                 extent.width(), extent.height(), texel_bytes, max_block_texels, max_block_bytes >> 20);
  if (coding == Coding::constant) {
    if (block.bytes != texel_bytes)
      throw damage(block.offset, "a constant block has {} bytes; expected {}", block.bytes, texel_bytes);
    Bytes texel(texel_bytes);
    read(block, texel.data());
    for (std::ptrdiff_t y = std::max(extent.y0, box.y0); y < std::min(extent.y1, box.y1); ++y)
      for (int x = std::max(extent.x0, box.x0); x < std::min(extent.x1, box.x1); ++x)
        std::ranges::copy(texel, to + ((y - box.y0) * box.width() + x - box.x0) * texel_bytes);
    return;
  }
  const bool delta = coding == Coding::delta_planes;
  if (coding == Coding::tiles || (delta && !is_integer(format.type)))
    throw damage(block.offset, "a block has coding {}; expected 0, 1, or for integers 2", static_cast<int>(coding));
  Bytes planes = inflate<std::byte>(block, texels * texel_bytes, "a block of texels");
  const auto copy = format.type == TexelType::u8    ? interleave<std::uint8_t>
                    : format.type == TexelType::f32 ? interleave<std::uint32_t>
                                                    : interleave<std::uint16_t>;
  copy(planes.data(), delta, format.channels, extent, box, to);
}

LogSize File::read_tile_size(const BlockPlace& place, LogSize size) const {
  if (place.descriptor.coding() != Coding::tiles) return size;
  Section block{place.offset, place.descriptor.bytes()};
  const auto [x, y] = take<std::array<std::uint8_t, 2>>(block, "a tile size");
  if (x > size.x || y > size.y)
    throw damage(place.offset, "tiles are 2^{} by 2^{} texels; expected at most 2^{} by 2^{}", x, y, size.x, size.y);
  return {x, y};
}

Bytes File::read_texels(const BlockPlace& place, LogSize size, const PixelBox& box) const {
  Bytes texels(std::size_t{1} * box.width() * box.height() * header_.format.texel_bytes());
  if (place.descriptor.coding() != Coding::tiles) {
    decode(place, {0, 0, 1 << size.x, 1 << size.y}, box, texels.data());
    return texels;
  }
  const LogSize tile = read_tile_size(place, size);
  Section rest{place.offset, place.descriptor.bytes()};
  Section head = take(rest, tile_header_bytes, "the head of a tiled block");
  take(head, 2, "a tile size");
  const std::uint64_t count = std::uint64_t{1} << (size.x - tile.x + size.y - tile.y);
  if (count > rest.bytes)
    throw damage(place.offset, "a face has {} tiles in {} bytes; expected a byte or more for each", count, rest.bytes);
  const std::vector<BlockPlace> tiles = read_directory(rest, take<std::uint32_t>(head, "a directory's size"), count);
  for (int y = box.y0 >> tile.y; y << tile.y < box.y1; ++y)
    for (int x = box.x0 >> tile.x; x << tile.x < box.x1; ++x)
      decode(tiles[(y << (size.x - tile.x)) + x], {x << tile.x, y << tile.y, (x + 1) << tile.x, (y + 1) << tile.y}, box,
             texels.data());
  return texels;
}

/// With `large_values`, the entries hold only the sizes of zipped values, which are taken from there.
void File::add_metadata(const Section& zipped, std::uint32_t bytes, Section* large_values,
                        std::map<std::string, PtexMetadata>& to) const {
  const Bytes entries = inflate<std::byte>(zipped, bytes, "the metadata");
  std::span<const std::byte> rest = entries;
  const auto next = [&](std::size_t count) {
    if (count > rest.size()) throw damage(zipped.offset, "the metadata ends within an entry");
    return std::exchange(rest, rest.subspan(count)).first(count);
  };
  while (!rest.empty()) {
    const auto key = next(std::to_integer<std::size_t>(next(1)[0]));
    const auto type = static_cast<PtexMetadata::Type>(next(1)[0]);
    const auto size = get<std::uint32_t>(next(4).data(), 0);
    if (key.empty() || type > PtexMetadata::Type::f64)
      throw damage(zipped.offset, "a metadata entry has no key, or type {}; expected 0 to 5", static_cast<int>(type));
    PtexMetadata& entry = to[std::string(reinterpret_cast<const char*>(key.data()), key.size() - 1)];
    if (large_values) {
      const Section value = take(*large_values, get<std::uint32_t>(next(4).data(), 0), "a metadata value");
      entry = {type, inflate<std::byte>(value, size, "a metadata value")};
    } else {
      const auto value = next(size);
      entry = {type, Bytes(value.begin(), value.end())};
    }
  }
}

std::map<std::string, PtexMetadata> File::read_metadata() const {
  std::map<std::string, PtexMetadata> entries;
  Section large_values = large_values_;
  add_metadata(metadata_, metadata_inflated_, nullptr, entries);
  add_metadata(large_index_, large_index_inflated_, &large_values, entries);
  for (auto [kind, body] : read_edits()) {
    if (kind != 1) continue;
    const auto [zipped, inflated] = take<std::array<std::uint32_t, 2>>(body, "an edit's sizes");
    add_metadata(take(body, zipped, "an edit's metadata"), inflated, nullptr, entries);
  }
  return entries;
}

}  // namespace motu::ptex
