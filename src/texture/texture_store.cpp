#include "texture/texture_store.h"

#include <tbb/parallel_for_each.h>

#include <bit>
#include <cmath>
#include <deque>
#include <limits>
#include <utility>

#include "motu/error.h"
#include "texture/checks.h"
#include "texture/image_loader.h"
#include "texture/ptex/loader.h"

namespace motu {
namespace {

using Channel = ImageTexture::Channel;
using Layout = ImageTexture::Layout;
using Wrap = ImageTexture::Wrap;

/// Gathers take signed 32-bit indices.
constexpr std::size_t max_words = std::numeric_limits<std::int32_t>::max();

/// With no gamma unless the curve has one, so that equal encodings compare equal.
Encoding checked(const Encoding& encoding) {
  if (encoding.curve != Encoding::Curve::gamma) return {encoding.curve};
  if (!(encoding.gamma > 0) || std::isinf(encoding.gamma))
    throw Error("a texture's gamma is {}; expected a number above 0", encoding.gamma);
  return encoding;
}

TexelLayout layout_of(const ImageTexture& texture, TexelType type, int channels) {
  const int alpha = channels % 2 == 0 ? channels - 1 : TexelLayout::opaque;
  if (texture.channel == Channel::alpha) return {type, 1, {alpha}};
  if (texture.channel == Channel::encoded_alpha) return {type, 1, {alpha}, checked(texture.encoding)};
  if (texture.channel == Channel::luma)
    return {type, 1, {channels < 3 ? 0 : TexelLayout::luma}, checked(texture.encoding)};
  if (const int single = static_cast<int>(texture.channel) - static_cast<int>(Channel::red); single >= 0)
    return {type, 1, {channels < 3 ? 0 : single, 1, 2}, checked(texture.encoding)};
  return {type, channels < 3 ? 1 : 3, {0, 1, 2}, checked(texture.encoding)};
}

/// Integer texels are the same whatever their encoding, since no mip level is made in linear light.
TexelLayout layout_of(const PtexTexture& texture, const PtexFormat& format, const Encoding& encoding) {
  TexelLayout layout{format.type, 1, {}, is_integer(format.type) ? Encoding{} : encoding, false};
  if (texture.channel) {
    if (*texture.channel < 0 || *texture.channel >= format.channels)
      throw Error(Location{texture.file.string()}, "the channel is {}; expected one of the file's {}", *texture.channel,
                  format.channels);
    layout.taken[0] = *texture.channel;
  } else if (format.channels > 1) {
    const bool has_alpha = format.alpha_channel >= 0;
    layout.channels = format.channels - (has_alpha ? 1 : 0) < 3 ? 1 : 3;
    for (int c = 0; c < layout.channels; ++c) layout.taken[c] = has_alpha && c >= format.alpha_channel ? c + 1 : c;
  }
  return layout;
}

std::uint32_t flag(bool on, std::uint32_t bit) { return on ? bit : 0; }

/// Along u, then along v.
std::pair<Wrap, Wrap> wraps_of(const ImageTexture& texture) {
  if (texture.layout != Layout::uv) return {Wrap::clamp, Wrap::clamp};
  if (texture.wrap == Wrap::octahedral || texture.wrap_v == Wrap::octahedral)
    return {Wrap::octahedral, Wrap::octahedral};
  return {texture.wrap, texture.wrap_v.value_or(texture.wrap)};
}

ImagePlacement placement_of(const ImageTexture& texture, const PyramidShape& shape) {
  const auto [u, v] = wraps_of(texture);
  if (u == Wrap::octahedral) return {ImagePlacement::octahedral};
  if (texture.layout == Layout::uv)
    return {flag(u == Wrap::mirror, ImagePlacement::mirror_u) | flag(v == Wrap::mirror, ImagePlacement::mirror_v)};
  const int side = texture.layout == Layout::face_corners ? 2 : 1;
  const auto width = static_cast<unsigned>(shape.width);
  if (!std::has_single_bit(width) || shape.width < side || shape.height % side != 0)
    throw Error("an image of faces is {}x{}; expected whole squares of {} by {}, and a power of two of them across",
                shape.width, shape.height, side, side);
  return {.flags = ImagePlacement::faces | flag(side == 2, ImagePlacement::face_corners),
          .log_faces_across = std::countr_zero(width / side)};
}

std::uint32_t flags_of(const ImageTexture& texture, const TexelLayout& layout, const PyramidShape& shape) {
  const auto [u, v] = wraps_of(texture);
  const bool may_exceed_one = texture.scale > 1 || !is_integer(layout.type);
  // A triangle's fourth corner is extrapolated, and may be out of range.
  const bool exact = (texture.invert && may_exceed_one) || texture.layout == Layout::face_corners;
  return flag(u == Wrap::repeat, TextureRecord::repeat) | flag(u == Wrap::black, TextureRecord::black_border) |
         flag(v == Wrap::repeat, TextureRecord::repeat_v) | flag(v == Wrap::black, TextureRecord::black_border_v) |
         flag(texture.nearest || texture.layout == Layout::faces, TextureRecord::nearest) |
         flag(texture.invert, TextureRecord::invert) |
         flag(layout.channels == 3 && texture.channel == Channel::average, TextureRecord::average) |
         flag(layout.channels == 3 && texture.channel == Channel::luminance, TextureRecord::luminance) |
         flag(exact, TextureRecord::exact) | (shape.levels() - 1) << TextureRecord::last_level_shift |
         shape.log_tile_size << TextureRecord::log_tile_size_shift;
}

std::uint32_t flags_of(const PtexTexture& texture, const TexelLayout& layout, const PtexHeader& header) {
  using enum PtexHeader::Border;
  return TextureRecord::ptex | flag(header.format.triangles, TextureRecord::triangles) |
         flag(header.u_border == periodic && !texture.nearest, TextureRecord::repeat) |
         flag(header.v_border == periodic && !texture.nearest, TextureRecord::repeat_v) |
         flag(header.u_border == black, TextureRecord::black_border) |
         flag(header.v_border == black, TextureRecord::black_border_v) | flag(texture.nearest, TextureRecord::nearest) |
         flag(layout.channels == 3 && texture.average, TextureRecord::average);
}

bool keeps_texels(const Texture& texture, const Texture& before) {
  const auto* image = std::get_if<ImageTexture>(&texture);
  const auto *ptex = std::get_if<PtexTexture>(&texture), *old = std::get_if<PtexTexture>(&before);
  return (image && !image->image && !image->source) ||
         (ptex && old && ptex->file == old->file && ptex->contents == old->contents);
}

/// One for each layout that a file is wanted in.
template <class Loader>
using Loaders = std::vector<std::unique_ptr<Loader>>;

template <class Loader, class OpenSource>
Loader& find_loader(Loaders<Loader>& loaders, TextureCache& cache, const OpenSource& source,
                    const TexelLayout& layout) {
  for (const auto& loader : loaders)
    if (loader->layout() == layout) return *loader;
  return *loaders.emplace_back(std::make_unique<Loader>(cache, source(), layout));
}

template <class T>
std::size_t bytes_of_items(const std::vector<T>& items) {
  return items.size() * sizeof(T);
}

}  // namespace

struct TextureStore::ImageFile {
  std::weak_ptr<const void> texels;  ///< Its `Image` or `TileSource`.
  TexelType type;
  int channels;
  Loaders<ImageLoader> loaders;
};

struct TextureStore::PtexFile {
  std::shared_ptr<const ptex::File> file;
  Loaders<ptex::Loader> loaders;
};

/// It only grows, since any version of a store may be in use.
struct TextureStore::Files {
  std::mutex mutex;  ///< For all but lookups.
  TextureCache cache;
  std::deque<ImageFile> images;
  std::map<const void*, ImageFile*> image_at;                              ///< By `Image` or `TileSource`.
  std::map<std::pair<const void*, std::filesystem::path>, PtexFile> ptex;  ///< By contents, or else by path.
  std::uint64_t limit = default_memory_limit, ceiling = UINT64_MAX;
  /// Of the first store that was finished. Were the pool's size to follow each edit, each would empty it.
  std::optional<std::uint64_t> table_bytes;

  void size_pool() {
    if (table_bytes && cache.roots > 0) cache.pool.resize(cache.roots, limit - std::min(limit, *table_bytes));
  }
};

TextureStore::TextureStore() : files_(std::make_shared<Files>()) {}

TextureStore TextureStore::reopened() const {
  TextureStore copy(*this);
  copy.finished_ = false;
  return copy;
}

TextureStore TextureStore::with(const std::map<TextureId, Texture>& changes) const {
  for (const auto& [id, texture] : changes)
    if (static_cast<std::size_t>(id) >= size()) throw Error("there is no texture {}", static_cast<std::int32_t>(id));
  TextureStore store(files_);
  store.in_memory_ = in_memory_;
  for (std::size_t i = 0; i < size(); ++i) {
    const auto change = changes.find(static_cast<TextureId>(i));
    const bool is_same = change == changes.end();
    store.add(is_same ? definitions_[i] : change->second,
              is_same || keeps_texels(change->second, definitions_[i]) ? origins_[i] : Origin{});
  }
  return store;
}

TextureId TextureStore::add(const Texture& texture) { return add(texture, Origin{}); }

TextureId TextureStore::add(const PtexTexture& texture, const std::shared_ptr<const ptex::Contents>& contents) {
  return add(texture, Origin{}, contents);
}

TextureId TextureStore::add(const Texture& texture, Origin known,
                            const std::shared_ptr<const ptex::Contents>& contents) {
  if (finished_) throw std::logic_error("a texture was added to a finished store");
  const std::lock_guard lock(files_->mutex);
  Origin origin;
  const auto append_kind = [&]<class Kind>(const Kind& kind) {
    if constexpr (std::same_as<Kind, ImageTexture>) {
      append(kind, *(origin.image = known.image ? known.image : &file_of(kind)));
    } else if constexpr (std::same_as<Kind, PtexTexture>) {
      append(kind, *(origin.ptex = known.ptex ? known.ptex : &file_of(kind, contents)));
    } else {
      append(kind);
    }
  };
  std::visit(append_kind, texture);
  origins_.push_back(origin);
  roots_ = files_->cache.roots;
  if (auto* image = std::get_if<ImageTexture>(&definitions_.emplace_back(texture))) image->image.reset();
  return TextureId{count_of(records_) - 1};
}

TextureStore::ImageFile& TextureStore::file_of(const ImageTexture& texture) {
  if (!texture.image == !texture.source) throw Error("an image texture needs either an image or a source");
  const std::shared_ptr<const void> texels =
      texture.image ? std::shared_ptr<const void>(texture.image) : texture.source;
  ImageFile*& file = files_->image_at[texels.get()];
  if (file && !file->texels.expired()) return *file;  // Otherwise another image has come to have its address.
  const auto source = texture.image ? source_of(texture.image) : texture.source;
  return *(file = &files_->images.emplace_back(texels, source->type, source->channels));
}

TextureStore::PtexFile& TextureStore::file_of(const PtexTexture& texture,
                                              const std::shared_ptr<const ptex::Contents>& contents) {
  std::error_code unresolved;  // Opening the file will say why.
  const void* bytes = contents ? static_cast<const void*>(contents.get()) : texture.contents.get();
  const std::filesystem::path path = bytes ? "" : std::filesystem::canonical(texture.file, unresolved);
  PtexFile& found = files_->ptex[{bytes, unresolved ? texture.file : path}];
  if (!found.file) {
    found.file =
        std::make_shared<const ptex::File>(texture.file, contents ? contents : ptex::in_memory(texture.contents));
  }
  return found;
}

void TextureStore::append(const ImageTexture& texture, ImageFile& file) {
  check_mapping(texture.mapping);
  check_finite("scale", {texture.scale});
  const auto source = [&] {
    if (!texture.image && !texture.source)
      throw Error("the texture's encoding or channels have changed; expected its image again");
    return texture.image ? source_of(texture.image) : texture.source;
  };
  const TexelLayout layout = layout_of(texture, file.type, file.channels);
  ImageLoader& loader = find_loader(file.loaders, files_->cache, source, layout);
  if (texture.image) in_memory_.push_back(&loader);

  const PyramidShape& shape = loader.shape();
  const std::uint32_t last_column = shape.width - 1, last_row = shape.height - 1;
  TextureRecord record{.flags = flags_of(texture, layout, shape),
                       .scale = texture.scale,
                       .extent = last_column | last_row << 16,
                       .first_level = count_of(level_starts_)};
  place(record, texture.mapping, placement_of(texture, shape));
  append_leaf(record, loader, layout.encoding);
  level_starts_.insert(level_starts_.end(), loader.level_starts().begin(), loader.level_starts().end());
}

void TextureStore::append(const PtexTexture& texture, PtexFile& file) {
  check_finite("scale", {texture.scale});
  const Encoding encoding = checked(texture.encoding);
  const PtexHeader& header = file.file->header();
  const TexelLayout layout = layout_of(texture, header.format, encoding);
  append_leaf({.flags = flags_of(texture, layout, header), .scale = texture.scale, .extent = header.faces},
              find_loader(file.loaders, files_->cache, [&] { return file.file; }, layout), encoding);
}

void TextureStore::place(TextureRecord& record, const UvMapping& mapping, ImagePlacement placement) {
  record.uv_scale = mapping.scale;
  record.uv_offset = mapping.offset;
  placement.shear = mapping.shear;
  if (placement.flags == 0 && placement.shear == Vec2f{0, 0}) return;
  record.flags |= TextureRecord::placed;
  record.placement = count_of(placements_);
  placements_.push_back(placement);
}

void TextureStore::append_leaf(TextureRecord record, TileLoader& loader, const Encoding& encoding) {
  const TexelLayout& layout = loader.layout();
  record.flags |= bytes_of(layout.type) << TextureRecord::component_bytes_shift |
                  layout.texel_bytes() << TextureRecord::texel_bytes_shift;
  record.first_root = loader.first_root();
  record.first_decode = find_decode_table(layout.type, is_integer(layout.type) ? encoding : Encoding{});
  record.flags |= flag(record.scale == 1 && record.first_decode == 0, TextureRecord::usual);
  records_.push_back(record);
  loaders_.resize(records_.size());
  loaders_.back() = &loader;
}

std::int32_t TextureStore::find_decode_table(TexelType type, const Encoding& encoding) {
  const std::tuple key{type, encoding.curve, encoding.gamma};
  if (const auto found = decode_index_.find(key); found != decode_index_.end()) return found->second;
  const std::vector<float> table = decode_table(type, encoding);
  if (decode_.size() + table.size() > max_words)
    throw Error("the scene's textures have {} different gammas; expected fewer", decode_index_.size());
  const std::int32_t first = decode_index_[key] = count_of(decode_);
  decode_.insert(decode_.end(), table.begin(), table.end());
  return first;
}

void TextureStore::finish() {
  if (std::exchange(finished_, true)) return;
  tbb::parallel_for_each(std::exchange(in_memory_, {}), [](TileLoader* loader) { loader->prepare_once(); });
  const std::lock_guard lock(files_->mutex);
  if (!files_->table_bytes) files_->table_bytes = bytes();
  files_->size_pool();
}

void TextureStore::set_memory_ceiling(std::uint64_t bytes) { files_->ceiling = bytes; }

void TextureStore::set_memory_limit(std::uint64_t limit) const {
  const std::lock_guard lock(files_->mutex);
  files_->limit = std::min(limit, files_->ceiling);
  files_->size_pool();
}

std::unique_lock<std::mutex> TextureStore::keep_memory_limit() const { return std::unique_lock(files_->mutex); }

TextureTable TextureStore::table() const {
  return {records_.data(),    count_of(records_),        steps_.data(),      level_starts_.data(),
          decode_.data(),     files_->cache.pool.view(), &TileLoader::serve, static_cast<const void*>(loaders_.data()),
          placements_.data(), udim_tiles_.data(),        spaces_.data(),     has_solids_};
}

bool TextureStore::failed() const { return files_->cache.failed(); }

void TextureStore::throw_if_failed() const {
  if (failed()) std::rethrow_exception(files_->cache.failures().front());
}

std::vector<std::string> TextureStore::failures() const {
  std::vector<std::string> messages;
  for (const std::exception_ptr& failure : files_->cache.failures()) {
    try {
      std::rethrow_exception(failure);
    } catch (const Error& error) {
      messages.emplace_back(error.what());
    }
  }
  return messages;
}

TextureStatistics TextureStore::statistics() const {
  const TilePool::Counts pool = files_->cache.pool.counts();
  return {pool.peak_bytes + bytes(), pool.loads, pool.loaded_bytes, files_->cache.files_used};
}

std::size_t TextureStore::bytes() const {
  return bytes_of_items(records_) + bytes_of_items(steps_) + bytes_of_items(level_starts_) + bytes_of_items(decode_) +
         bytes_of_items(placements_) + bytes_of_items(udim_tiles_) + bytes_of_items(spaces_) +
         roots_ * sizeof(std::uint32_t);
}

}  // namespace motu
