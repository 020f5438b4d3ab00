#include "motu/load.h"

#include <chrono>
#include <condition_variable>
#include <thread>

#include "load/cache_slot.h"
#include "load/identity.h"
#include "load/shared_scene.h"
#include "load/still_scene.h"
#include "scene/scene_data.h"

namespace motu {
namespace {

/// What a world is read into, from the last to the first.
struct Sinks {
  explicit Sinks(const LoadOptions& options)
      : builder(findings, {.lod = options.lod}), refiner(builder, findings, options.refinement) {}

  Diagnostics findings;
  SceneBuilder builder;
  Refiner refiner;
  TextureWatch textures{refiner};
};

class Loading {
 public:
  Loading(const SceneSource& source, const LoadOptions& options)
      : source_(source), options_(options), slot_(CacheSlot::of(source, options)) {
    if (options.progress) ticker_ = std::jthread([this](const std::stop_token& stop) { tick(stop); });
  }

  StillScene run() {
    const std::shared_ptr<void> cores = options_.sharer ? options_.sharer->borrow_cores() : nullptr;
    SceneReader reader(source_, options_);
    std::optional<PackedWorld> cached = slot_ ? slot_->open(reader) : std::nullopt;
    if (!cached) return build(reader);
    StillScene loaded{{.settings = reader.settings(cached->record),
                       .findings = reader.findings(cached->record.findings),
                       .cache = CacheUse::hit},
                      std::move(cached->record.animation)};
    if (is_accepted(loaded)) loaded.scene = std::move(cached->scene);
    add_identity(reader, cached->record, loaded);
    if (options_.sharer && loaded.scene) {
      SceneEntry entry{cached->entry, slot_->key(), source_.folder()};
      loaded.scene = options_.sharer->share(*loaded.scene, [entry](const std::stop_token&) { return entry; });
    }
    return loaded;
  }

 private:
  using Stage = LoadProgress::Stage;
  using Clock = std::chrono::steady_clock;

  InputLog& log() { return slot_ || options_.identify ? recorder_ : counter_; }
  void add_identity(const SceneReader& reader, const WorldRecord& world, LoadedScene& loaded) {
    if (!options_.identify || !loaded.scene) return;
    stage_ = Stage::identifying;
    loaded.identity = identify(source_, options_, reader, world, *loaded.scene, slot_ ? &*slot_ : nullptr, hashed_);
    require_unchanged(recorder_.files());
    if (loaded.cache != CacheUse::hit) require_unchanged(world.inputs);
  }
  bool is_accepted(const StillScene& loaded) const {
    return loaded.animation || !options_.accept || options_.accept(loaded.settings, loaded.findings);
  }

  WorldRecord read_selected(SceneReader& reader, std::optional<Sinks>& sinks) {
    if (options_.selection.empty() || source_.kind() == SceneSource::Kind::usd)
      return reader.read_world(sinks->textures, sinks->findings, log());
    WorldRecord world;
    for (std::optional<Selector::Plan> plan(std::in_place); plan;) {
      sinks.emplace(options_);
      Selector selector(sinks->textures, sinks->findings, options_.selection, *plan);
      world = reader.read_world(selector, sinks->findings, log());
      plan = selector.finish();
    }
    return world;
  }

  StillScene build(SceneReader& reader) {
    const bool has_early_settings =
        source_.kind() == SceneSource::Kind::pbrt || source_.kind() == SceneSource::Kind::moana;
    if (options_.check && has_early_settings) options_.check(reader.settings({}));
    stage_ = Stage::reading;
    const Clock::time_point start = Clock::now();
    std::optional<Sinks> sinks(std::in_place, options_);
    WorldRecord world = read_selected(reader, sinks);
    auto& [findings, builder, refiner, textures] = *sinks;
    stage_ = Stage::building;
    refiner.finish();

    StillScene loaded{{.settings = reader.settings(world),
                       .findings = reader.findings(findings.entries()),
                       .cache = slot_ ? CacheUse::miss : CacheUse::off},
                      world.animation};
    if (!is_accepted(loaded)) return loaded;
    loaded.scene = builder.finish();
    loaded.findings = reader.findings(findings.entries());
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    add_identity(reader, world, loaded);

    CacheSlot::Keeping keeping;
    if (slot_ && slot_->is_worth_keeping(seconds)) {
      world.findings = findings.entries();
      std::ranges::move(recorder_.files(), std::back_inserter(world.inputs));
      keeping = slot_->keep({*loaded.scene, std::move(world)}, reader, textures);
    }
    loaded.writing = std::move(keeping.writing);
    if (options_.sharer) {
      const std::optional<Digest> key = slot_ ? std::optional(slot_->key()) : std::nullopt;
      loaded.scene = options_.sharer->share(
          *loaded.scene, entry_of_import(*loaded.scene, textures, source_.folder(), key, keeping.entry));
    }
    return loaded;
  }

  void tick(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); }))
      options_.progress({stage_, (stage_ == Stage::identifying ? hashed_ : log()).progress()});
  }

  const SceneSource& source_;
  const LoadOptions& options_;
  std::optional<CacheSlot> slot_;
  InputRecorder recorder_{options_.will_use};
  InputRelay counter_{options_.will_use};
  InputLog hashed_;
  std::atomic<Stage> stage_ = Stage::opening;
  std::jthread ticker_;
};

}  // namespace

const char* name_of(CacheUse use) { return use == CacheUse::off ? "off" : use == CacheUse::miss ? "miss" : "hit"; }

StillScene load_still(const SceneSource& source, const LoadOptions& options) {
  StillScene loaded = Loading(source, options).run();
  if (!loaded.scene) return loaded;
  // Not in the packed scene, so that a changed camera keeps the cache.
  const auto data = std::make_shared<SceneData>(loaded.scene->data());
  data->cameras = loaded.settings.cameras;
  loaded.scene = Scene(data);
  return loaded;
}

}  // namespace motu
