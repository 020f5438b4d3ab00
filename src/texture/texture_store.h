#pragma once
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "motu/textures.h"
#include "texture/programs.h"

namespace motu {

class TileLoader;
namespace ptex {
struct Contents;
}

/// Since the store was made.
struct TextureStatistics {
  std::uint64_t peak_bytes = 0;    ///< Of the cache, with the store's own tables.
  std::uint64_t misses = 0;        ///< Tiles and parts of face tables that were loaded.
  std::uint64_t loaded_bytes = 0;  ///< By those misses.
  std::uint64_t files = 0;         ///< Those that a lookup needed.
};

/// Compiles textures into the tables that `evaluate_texture` reads, and owns those and the cache of their texels.
/// Once it is finished, any thread may look up and call its `const` functions.
class TextureStore {
 public:
  static constexpr std::uint64_t default_memory_limit = 2'000'000'000;

  TextureStore();
  ~TextureStore() = default;
  TextureStore(TextureStore&&) noexcept = default;
  TextureStore& operator=(TextureStore&&) noexcept = default;

  /// An unfinished store with the same textures. The two share their files and their cache, and lookups in this one may
  /// go on meanwhile.
  TextureStore reopened() const;
  /// The same, with some textures replaced. One that names no texels keeps those that it has. Throws as `add` does.
  TextureStore with(const std::map<TextureId, Texture>& changes) const;
  TextureStore with(TextureId id, const Texture& texture) const { return with({{id, texture}}); }

  /// Ids count from 0. Reads no more than a Ptex file's header. Throws `Error`, and adds nothing, if the texture is
  /// malformed or past a limit.
  TextureId add(const Texture& texture);
  /// The same for a Ptex file that lies within another file. `texture.file` is then only a name.
  TextureId add(const PtexTexture& texture, const std::shared_ptr<const ptex::Contents>& contents);
  /// What was added, without any `ImageTexture::image`. Adding these to an empty store gives the same ids.
  const std::vector<Texture>& definitions() const { return definitions_; }

  /// Makes the mip maps of the images in memory on all threads, and lets go of those. Call it once, after the last
  /// `add`.
  void finish();

  /// Valid from `finish` on, while the store lives; moving the store keeps it valid.
  TextureTable table() const;

  /// Bounds `bytes()` and the cache together, though the cache gets at least 4 MiB and at most 8 GiB. Call it while no
  /// lookup runs. An unchanged limit keeps the cache warm.
  void set_memory_limit(std::uint64_t bytes) const;
  /// Holds up `set_memory_limit`, for lookups that are no part of a render.
  std::unique_lock<std::mutex> keep_memory_limit() const;
  /// Lowers every later limit to this.
  void set_memory_ceiling(std::uint64_t bytes);

  /// Whether a lookup has met a damaged file or a face that its file lacks. Such lookups give grey. Cheap.
  bool failed() const;
  /// Throws the first of `failures`, as `Error` if the input is at fault.
  void throw_if_failed() const;
  /// A message for each file that failed, in the order of their names. Throws a failure that is no fault of the input.
  std::vector<std::string> failures() const;
  TextureStatistics statistics() const;

  std::size_t size() const { return records_.size(); }
  std::size_t bytes() const;  ///< Of the tables that stay in memory, without the cache.

 private:
  struct Files;
  struct ImageFile;
  struct PtexFile;
  /// Where a texture's texels are, if it has any.
  struct Origin {
    ImageFile* image = nullptr;
    PtexFile* ptex = nullptr;
  };
  using NodeId = TexturePrograms::NodeId;

  explicit TextureStore(std::shared_ptr<Files> files) : files_(std::move(files)) {}
  TextureStore(const TextureStore&) = default;

  /// `known` saves looking for the file.
  TextureId add(const Texture& texture, Origin known, const std::shared_ptr<const ptex::Contents>& contents = {});
  ImageFile& file_of(const ImageTexture& texture);
  PtexFile& file_of(const PtexTexture& texture, const std::shared_ptr<const ptex::Contents>& contents);
  void append(const ImageTexture& texture, ImageFile& file);
  void append(const PtexTexture& texture, PtexFile& file);
  void append(const ProductTexture& texture);
  void append(const MixTexture& texture);
  void append(const CheckerTexture& texture);
  void append(const MatrixTexture& texture);
  void append(const MathTexture& texture);
  void append(const UdimTexture& texture);
  void append(const BilinearTexture& texture);
  void append(const DotsTexture& texture);
  void append(const SolidTexture& texture);
  void append(const FacingTexture& texture);
  void append(const ProjectedTexture& texture);
  /// Gives `record` its mapping, and a placement if it needs one.
  void place(TextureRecord& record, const UvMapping& mapping, ImagePlacement placement = {});
  void append_leaf(TextureRecord record, TileLoader& loader, const Encoding& encoding);
  void append_graph(NodeId root, const UvMapping& mapping = {});
  const TextureRecord& operand(TextureId id) const;
  NodeId node_of(const ColorInput& input);

  std::int32_t find_decode_table(TexelType type, const Encoding& encoding);

  std::vector<Texture> definitions_;
  std::vector<Origin> origins_;
  std::vector<TileLoader*> loaders_;
  std::vector<TileLoader*> in_memory_;  ///< Until `finish`.
  std::vector<TextureRecord> records_;
  TexturePrograms programs_;
  std::map<TextureId, NodeId> nodes_;  ///< Of graphs, and of the textures that they read.
  std::vector<TextureSpace> spaces_;
  std::vector<TextureStep> steps_;
  std::vector<std::int32_t> level_starts_, udim_tiles_;
  std::vector<ImagePlacement> placements_;
  std::vector<float> decode_;
  std::map<std::tuple<TexelType, Encoding::Curve, float>, std::int32_t> decode_index_;
  std::shared_ptr<Files> files_;
  std::size_t roots_ = 0;  ///< In the cache when the last texture was added.
  bool has_solids_ = false, finished_ = false;
};

}  // namespace motu
