#include "load/stored_scene.h"

#include <array>
#include <set>

#include "load/members.h"
#include "motu/image_source.h"
#include "motu/memory.h"
#include "scene/scene_data.h"
#include "texture/ptex/file.h"

namespace motu {

struct StoredTexture {
  Texture definition;
  std::filesystem::path image_file;
  Extent embedded;  ///< The texels of an image in memory, or the bytes of such a Ptex file.
  int width = 0, height = 0, channels = 0;
  TexelType type{};
  ImageHints hints;
  std::int64_t ptex_faces = 0;
};

auto members_of(Is<StoredTexture> auto& texture) {
  auto& [definition, image_file, embedded, width, height, channels, type, hints, ptex_faces] = texture;
  return std::tie(definition, image_file, embedded, width, height, channels, type, hints, ptex_faces);
}

namespace {

/// Their number, negative for triangles. Importers check a mesh against it.
std::int64_t ptex_faces_of(const TextureStore& store, std::size_t id) {
  const TextureRecord& record = store.table().records[id];
  if (!(record.flags & TextureRecord::ptex)) return 0;
  return record.flags & TextureRecord::triangles ? -std::int64_t{record.extent} : record.extent;
}

std::vector<StoredTexture> store_textures(const TextureStore& store, const std::map<TextureId, Texture>& originals,
                                          EntryBody& body) {
  std::map<const void*, Extent> extents;
  const auto embed = [&](const auto& bytes) {
    const auto [known, is_new] = extents.try_emplace(&bytes);
    if (is_new) known->second = body.add(std::as_bytes(std::span(bytes)));
    return known->second;
  };
  std::vector<StoredTexture> all;
  for (std::size_t id = 0; id < store.size(); ++id) {
    StoredTexture stored{.definition = store.definitions()[id], .ptex_faces = ptex_faces_of(store, id)};
    if (const auto* ptex = std::get_if<PtexTexture>(&stored.definition); ptex && ptex->contents) {
      stored.embedded = embed(*ptex->contents);
    } else if (const auto* texture = std::get_if<ImageTexture>(&stored.definition); texture && texture->source) {
      stored.image_file = texture->source->file;
      stored.channels = texture->source->channels;
      stored.type = texture->source->type;
      stored.hints = hints_of(*texture->source);
    } else if (texture) {
      const Image& image = *std::get<ImageTexture>(originals.at(static_cast<TextureId>(id))).image;
      stored.embedded = embed(image.texels);
      stored.width = image.width;
      stored.height = image.height;
      stored.channels = image.channels;
      stored.type = image.type;
    }
    all.push_back(std::move(stored));
  }
  return all;
}

/// Adds stored textures to a store. Those that shared their texels do so again.
class TextureRestorer {
 public:
  TextureRestorer(const EntryFile& entry, const Respelling& respell, TextureStore& store)
      : file_(entry.file()), respell_(respell), store_(store) {}

  void add(StoredTexture stored) {
    if (auto* image = std::get_if<ImageTexture>(&stored.definition)) find_texels(stored, *image);
    auto* ptex = std::get_if<PtexTexture>(&stored.definition);
    if (ptex && stored.embedded.bytes > 0) {
      store_.add(*ptex, contents_of(stored.embedded));
      return;
    }
    if (ptex) ptex->file = respell_(ptex->file);
    if (ptex_faces_of(store_, static_cast<std::size_t>(store_.add(stored.definition))) != stored.ptex_faces)
      throw std::runtime_error("a Ptex file has other faces now");
  }

 private:
  void find_texels(const StoredTexture& stored, ImageTexture& texture) {
    if (stored.embedded.bytes > 0) {
      auto& image = images_[stored.embedded.offset];
      if (!image) {
        image = std::make_shared<Image>(stored.width, stored.height, stored.channels, stored.type,
                                        std::vector<std::byte>(stored.embedded.bytes));
        file_->read(stored.embedded.offset, image->texels);
      }
      texture.image = image;
      return;
    }
    auto& source = sources_[stored.image_file];
    if (!source) source = open_image(respell_(stored.image_file));
    // Importers choose between sRGB and linear by these, and the wrap, and whether to read an alpha.
    if (source->type != stored.type || source->channels != stored.channels || hints_of(*source) != stored.hints)
      throw std::runtime_error("an image has another type now");
    texture.source = source;
  }

  /// Read and not mapped, so that these count against the texture cache's limit and nothing else.
  std::shared_ptr<const ptex::Contents> contents_of(const Extent& extent) {
    auto& contents = ptex_[extent.offset];
    const auto read = [file = file_, start = extent.offset](std::uint64_t offset, std::uint64_t bytes, void* to) {
      file->read(start + offset, {static_cast<std::byte*>(to), bytes});
    };
    if (!contents) contents = std::make_shared<ptex::Contents>(extent.bytes, read);
    return contents;
  }

  std::shared_ptr<const DiskFile> file_;
  const Respelling& respell_;
  TextureStore& store_;
  std::map<std::filesystem::path, std::shared_ptr<const TileSource>> sources_;
  std::map<std::uint64_t, std::shared_ptr<Image>> images_;
  std::map<std::uint64_t, std::shared_ptr<const ptex::Contents>> ptex_;
};

/// Shares `memory` between the scene and the texture cache. Huge pages are for a scene that fits with room to spare:
/// each one that the kernel had to drop would cost 2 MB to read again.
void plan_memory(double memory, double traced_bytes, PackedScene& scene, TextureStore& textures) {
  constexpr double film_and_threads = 256e6;
  const double spare = memory - traced_bytes;
  scene.is_paged = spare < film_and_threads + traced_bytes / 4;
  textures.set_memory_ceiling(static_cast<std::uint64_t>(scene.is_paged ? memory / 8 : spare / 2));
}

/// The tables whose pointers lead into an entry.
struct Tables {
  SceneView view;
  LightStore::Sources light_sources;
  NameTable names;
  Directory directory;

  void visit_traced(const PackedScene& stores, auto& visit) {
    stores.light_store.visit_arrays(view.lights, visit);
    stores.medium_store.visit_arrays(view.media, visit);
  }
  void visit_untraced(const PackedScene& stores, auto& visit) {
    stores.light_store.visit_arrays(light_sources, visit);
    stores.name_store.visit_arrays(names, visit);
    stores.directory_store.visit_arrays(directory, visit);
  }
};

}  // namespace

void store_scene(const Scene& scene, const std::map<TextureId, Texture>& textures, ArchiveWriter& manifest,
                 EntryBody& body) {
  static constexpr std::array<std::byte, Block::overread_bytes> slack{};
  const SceneData& data = scene.data();
  const PackedScene& packed = *data.packed;
  body.add({packed.block.data(), packed.block.size()});
  body.add(slack);

  Tables tables{packed.view, packed.light_sources, packed.names, packed.directory};
  std::vector<Extent> arrays;
  const auto add = [&](auto&, const auto& vector) { arrays.push_back(body.add(std::as_bytes(std::span(vector)))); };
  tables.visit_traced(packed, add);
  body.add(slack);
  const std::uint64_t traced_bytes = body.size();
  tables.visit_untraced(packed, add);
  manifest(traced_bytes, body.size());

  manifest(store_textures(*data.textures, textures, body), packed.summary, packed.files,
           MaterialStore::kept_members(*data.materials));
  manifest(tables, arrays, packed.view.geometry.world - packed.view.geometry.block);
}

Scene restore_scene(const EntryFile& entry, ArchiveReader& manifest, const Respelling& respell,
                    std::optional<std::uint64_t> memory) {
  std::uint64_t traced_bytes = 0, mapped_bytes = 0;
  manifest(traced_bytes, mapped_bytes);
  const auto packed = std::make_shared<PackedScene>(mapped_bytes);
  TextureStore textures;
  TextureRestorer restorer(entry, respell, textures);
  for (StoredTexture& texture : manifest.next<std::vector<StoredTexture>>()) restorer.add(std::move(texture));
  textures.set_memory_limit(0);  // Each render sets its own.
  textures.finish();
  MaterialStore materials;
  manifest(packed->summary, packed->files, MaterialStore::kept_members(materials));
  packed->summary.bytes.textures = textures.bytes();
  for (std::string& file : packed->files) file = respell(file);

  Tables tables{};
  std::vector<Extent> arrays;
  std::ptrdiff_t world_offset = 0;
  manifest(tables, arrays, world_offset);

  plan_memory(memory ? static_cast<double>(*memory) : free_memory(), static_cast<double>(traced_bytes), *packed,
              textures);

  // The pointers in the tables are still those of the process that wrote them.
  std::byte* const body = packed->block.data();
  packed->reader = entry.map({body, mapped_bytes}, traced_bytes, packed->is_paged ? Paging::on_demand : Paging::ahead);
  tables.view.geometry.block = body;
  tables.view.geometry.world = body + world_offset;
  auto point = [&, next = arrays.begin()]<class T>(const T*& pointer, const auto&) mutable {
    const Extent extent = *next++;
    pointer = extent.bytes > 0 ? reinterpret_cast<const T*>(body + extent.offset) : nullptr;
  };
  tables.visit_traced(*packed, point);
  tables.visit_untraced(*packed, point);
  packed->view = tables.view;
  packed->light_sources = tables.light_sources;
  packed->names = tables.names;
  packed->directory = tables.directory;
  return make_scene(packed, std::move(materials), std::move(textures));
}

std::vector<std::filesystem::path> stored_texture_files(ArchiveReader& manifest, const Respelling& respell) {
  std::uint64_t traced_bytes = 0, mapped_bytes = 0;
  manifest(traced_bytes, mapped_bytes);
  std::set<std::filesystem::path> files;
  for (const StoredTexture& stored : manifest.next<std::vector<StoredTexture>>()) {
    if (!stored.image_file.empty()) files.insert(respell(stored.image_file));
    if (const auto* ptex = std::get_if<PtexTexture>(&stored.definition); ptex && stored.embedded.bytes == 0)
      files.insert(respell(ptex->file));
  }
  return {files.begin(), files.end()};
}

}  // namespace motu
