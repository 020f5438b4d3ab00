#include "viewer/scene_loader.h"

namespace motu::viewer {

SceneLoader::SceneLoader(const ViewerOptions& options, Audience& audience,
                         std::function<void(const LoadedScene&)> install)
    : options_(options),
      source_(options.scene),
      audience_(audience),
      install_(std::move(install)),
      began_(std::chrono::steady_clock::now()) {
  publish("opening");
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void SceneLoader::reload() {
  const std::lock_guard lock(mutex_);
  is_asked_ = true;
  asked_.notify_one();
}

void SceneLoader::need_lod() {
  if (!needs_lod_.exchange(true)) reload();
}

void SceneLoader::check() const {
  const std::lock_guard lock(mutex_);
  if (lasting_failure_) std::rethrow_exception(lasting_failure_);
}

void SceneLoader::stop() {
  thread_.request_stop();
  const std::lock_guard lock(mutex_);
  end_caching();
}

void SceneLoader::end_caching() {
  if (caching_) caching_->cancel();
  caching_.reset();
}

void SceneLoader::work(const std::stop_token& stop) {
  do {
    is_loading_ = true;
    load(stop);
    is_loading_ = false;
  } while (wait_for_change(stop));
}

void SceneLoader::load(const std::stop_token& stop) {
  began_ = std::chrono::steady_clock::now();
  publish("opening");
  watch_.begin_load();
  if (source_.kind() != SceneSource::Kind::demo) watch_.add(source_.file());
  LoadOptions loading = options_.loading;
  loading.lod = needs_lod_;
  loading.will_use = [&](const std::filesystem::path& file) { watch_.add(file); };
  loading.accept = [&](const SceneSettings&, const Diagnostics&) { return !stop.stop_requested(); };
  loading.progress = [&](const LoadProgress& progress) {
    constexpr const char* stages[] = {"opening", "reading", "building"};
    publish(stages[static_cast<int>(progress.stage)], progress.bytes);
  };
  try {
    LoadedScene loaded = options_.load(source_, loading);
    {
      const std::lock_guard lock(mutex_);
      caching_.swap(loaded.writing);
      if (loaded.writing) loaded.writing->cancel();  // The last scene's.
      if (stop.stop_requested()) return end_caching();
    }
    install_(loaded);
    for (const std::filesystem::path& file : loaded.settings.inputs) watch_.add(file);
    for (const Diagnostics::Entry& finding : loaded.findings.entries())
      if (finding.kind == Finding::missing_file) watch_.add(finding.message);
    watch_.keep_only_added();
    publish("ready");
    options_.say(fmt::format("{} {}in {:.1f} s", has_loaded_ ? "reloaded" : "loaded",
                             loaded.cache == CacheUse::hit ? "from the cache " : "", seconds()));
    has_loaded_ = true;
  } catch (const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    const std::string message = lacks_memory ? "out of memory; the scene is too large for this machine" : error.what();
    publish("failed", {}, message);
    if (has_loaded_ || !watch_.is_empty()) {
      options_.say("error: " + message);
      options_.say("the scene will be loaded again when one of its files changes");
      return;
    }
    const std::lock_guard lock(mutex_);
    lasting_failure_ = std::current_exception();
  }
}

/// Returns once a change has been followed by a quiet spell, so that a file is not read while it is being written.
bool SceneLoader::wait_for_change(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration shortest = std::chrono::milliseconds(250);
  Clock::duration interval = shortest;
  for (bool has_changed = false;;) {
    {
      std::unique_lock lock(mutex_);
      asked_.wait_for(lock, stop, interval, [&] { return is_asked_; });
      if (stop.stop_requested()) return false;
      if (std::exchange(is_asked_, false)) return true;
      if (caching_ && caching_->wait_for(0)) {
        if (const std::string problem = caching_->problem(); !problem.empty())
          options_.say("note: the scene is not cached: " + problem);
        caching_.reset();
      }
    }
    const Clock::time_point start = Clock::now();
    if (watch_.poll()) {
      has_changed = true;
      interval = shortest;
    } else if (has_changed) {
      return true;
    } else {
      // Thousands of files, or a slow disk, take at most a hundredth of one core.
      interval = std::clamp<Clock::duration>(100 * (Clock::now() - start), shortest, std::chrono::seconds(10));
    }
  }
}

double SceneLoader::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
}

void SceneLoader::publish(const char* stage, const InputLog::Progress& bytes, const Json& error) const {
  audience_.publish({{"load",
                      {{"name", options_.scene},
                       {"stage", stage},
                       {"done", bytes.done},
                       {"known", bytes.known},
                       {"seconds", seconds()},
                       {"error", error}}}});
}

}  // namespace motu::viewer
