#include "load/cache_slot.h"

#include <fmt/format.h>

#include "load/stored_scene.h"
#include "load/usd_source.h"
#include "scene/scene_data.h"

namespace motu {
namespace {

namespace fs = std::filesystem;

/// Links are followed as far as the folder: a scene's paths start from where its file is named, even if that is a link.
fs::path resolved_name(const SceneSource& source) {
  if (source.kind() == SceneSource::Kind::demo)
    return fmt::format("demo:{}{}", source.demo().scale, source.demo().dense ? ":dense" : "");
  std::error_code ignored;  // The import will say what is wrong.
  const fs::path folder = fs::canonical(source.folder() / ".", ignored);
  return source.kind() == SceneSource::Kind::moana ? folder : folder / source.file().filename();
}

/// All that the writing thread needs.
struct EntryJob {
  CacheFolder folder;
  Digest key;
  std::string title;
  std::uint64_t max_bytes, world_offset;
  PackedWorld world;
  std::map<TextureId, Texture> textures;
  std::set<fs::path> texture_files, repaintable_files;
  bool has_failed_texture;
};

class BackgroundWriting final : public CacheWriting {
 public:
  using EntryPromise = std::promise<std::shared_ptr<const EntryFile>>;

  BackgroundWriting(EntryJob job, EntryPromise entry)
      : problem_(std::async(std::launch::async,
                            [this, job = std::move(job), entry = std::move(entry)]() mutable -> std::string {
                              try {
                                entry.set_value(write(std::move(job)));
                                return {};
                              } catch (const std::exception& error) {
                                entry.set_value(nullptr);
                                return error.what();
                              }
                            })) {}

  bool wait_for(double seconds) override {
    return problem_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
  }
  double share_done() const override { return static_cast<double>(written_) / static_cast<double>(total_); }
  void cancel() override { stop_.request_stop(); }
  std::string problem() override { return problem_.get(); }

 private:
  std::shared_ptr<const EntryFile> write(EntryJob job) {
    survive_file_size_limit();
    std::vector<WatchedPath>& inputs = job.world.record.inputs;
    if (!job.world.record.unwatched.empty()) throw std::runtime_error(job.world.record.unwatched);
    if (job.has_failed_texture) throw std::runtime_error("a lamp's texture is damaged");
    for (const WatchedPath& input : inputs) job.texture_files.erase(input.path);
    if (!job.texture_files.empty())
      throw std::runtime_error(job.texture_files.begin()->string() + " is not among the scene's inputs");
    watch_all_but(job.repaintable_files, inputs);
    settle_inputs(inputs, job.world_offset);

    EntryContents contents{.title = job.title};
    ArchiveWriter manifest;
    manifest(job.key, job.world.record);
    store_scene(job.world.scene, job.textures, manifest, contents.body);
    contents.manifest = manifest.bytes();
    total_ = contents.file_bytes();
    std::shared_ptr<const EntryFile> entry;
    job.folder.publish(job.key, total_, job.max_bytes, [&](const DiskFile& file) {
      write_entry(file, contents, stop_.get_token(), written_);
      entry = std::make_shared<const EntryFile>(file.path());  // Now, since another process may replace it later.
    });
    return entry;
  }

  std::stop_source stop_;
  std::atomic<std::uint64_t> written_ = 0, total_ = 1;
  std::shared_future<std::string> problem_;  ///< Last, since destroying it waits for the thread.
};

}  // namespace

std::string options_text(const LoadOptions& options) {
  std::string text;
  for (const auto& [level, pattern] : options.refinement.rules)
    text += fmt::format(" --subdivide {}{}{}", level, pattern.empty() ? "" : ":", pattern);
  for (const std::string& pattern : options.selection.only) text += " --only " + pattern;
  for (const std::string& pattern : options.selection.exclude) text += " --exclude " + pattern;
  if (options.dialect) text += fmt::format(" --dialect {}", name_of(*options.dialect));
  return text;
}

std::optional<CacheSlot> CacheSlot::of(const SceneSource& source, const LoadOptions& options) {
  if (!options.use_cache || build_digest() == Digest{}) return {};
  CacheOptions cache = options.cache ? *options.cache : CacheOptions::from_environment();
  if (cache.folder.empty() && cache.shared_folder.empty()) return {};
  return CacheSlot(source, options, std::move(cache));
}

CacheSlot::CacheSlot(const SceneSource& source, const LoadOptions& options, CacheOptions cache)
    : options_(std::move(cache)),
      scene_folder_(source.kind() == SceneSource::Kind::usd ? fs::path() : source.folder()) {
  const auto resolved = [](const fs::path& folder) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(folder, ignored), ignored) / "";
  };
  const fs::path &own = options_.folder, &shared = options_.shared_folder;
  const bool publishes = !own.empty() && !shared.empty() && resolved(own) == resolved(shared);
  if (!own.empty()) own_.emplace(own, publishes);
  if (!shared.empty() && !publishes) shared_.emplace(shared);

  const fs::path name = resolved_name(source);
  title_ = name.string() + options_text(options) + (options.lod ? " --lod" : "");
  ArchiveWriter key;
  key(build_digest(), source.kind(), name, source.demo(), options.refinement, options.selection, options.lod);
  if (source.kind() == SceneSource::Kind::usd)
    key(usd_circumstances(source), options.bake_uvs.has_value(), options.bake_uvs.value_or(""));
  if (source.kind() == SceneSource::Kind::pbrt) key(options.dialect);
  key_ = Digest::of(key.bytes());
}

std::optional<PackedWorld> CacheSlot::open(const SceneReader& reader) const {
  if (own_) {
    own_->sweep();
    if (std::optional<PackedWorld> world = open_in(*own_, key_, reader)) return world;
  }
  return shared_ ? open_in(*shared_, Digest::of("shared " + key_.text()), reader) : std::nullopt;
}

std::optional<PackedWorld> CacheSlot::open_in(const CacheFolder& folder, const Digest& seal_key,
                                              const SceneReader& reader) const {
  try {
    const auto opened = std::make_shared<const EntryFile>(folder.entry_path(key_));
    const EntryFile& entry = *opened;
    if (!entry.is_from_this_build() || !folder.trusts(*entry.file())) return {};
    ArchiveReader manifest(entry.manifest());
    if (manifest.next<Digest>() != key_) return {};
    auto world = manifest.next<WorldRecord>();
    const Respelling respell(world.folder, scene_folder_);
    if (!reader.adopt(world, respell)) return {};

    const FileIdentity identity = entry.file()->identity();
    Seal seal = own_ ? own_->read_seal(seal_key) : Seal{};
    if (seal.entry != identity) seal = folder.read_seal(key_);
    const bool is_sealed = seal.entry == identity;
    const InputSurvey survey(world.inputs);
    const std::optional<Digest> fingerprint = survey.fingerprint();
    if (!(is_sealed && fingerprint == seal.inputs) && !survey.finds_no_change(reader.world_offset())) return {};
    if (!is_sealed && !entry.body_is_intact()) return {};

    PackedWorld packed{restore_scene(entry, manifest, respell, options_.memory), std::move(world), opened};
    if (own_) own_->write_seal(seal_key, {identity, fingerprint.value_or(Digest{})});
    return packed;
  } catch (const std::runtime_error&) {
    return {};  // If the scene is at fault, the import will say how.
  }
}

bool CacheSlot::is_worth_keeping(double load_seconds) const { return own_ && load_seconds >= options_.min_seconds; }

CacheSlot::Keeping CacheSlot::keep(PackedWorld world, const SceneReader& reader, const TextureWatch& textures) const {
  const bool has_failed_texture = world.scene.data().textures->failed();  // Now, before a render meets others.
  BackgroundWriting::EntryPromise promise;
  CacheSlot::FutureEntry entry = promise.get_future();
  return {
      std::make_unique<BackgroundWriting>(
          EntryJob{own_.value(), key_, title_, options_.max_bytes, reader.world_offset().value_or(0), std::move(world),
                   textures.textures(), textures.files(), textures.repaintable_files(), has_failed_texture},
          std::move(promise)),
      std::move(entry)};
}

}  // namespace motu
