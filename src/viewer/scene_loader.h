#pragma once
#include <atomic>
#include <condition_variable>
#include <exception>
#include <thread>

#include "motu/viewer.h"
#include "viewer/audience.h"
#include "viewer/file_watch.h"

namespace motu::viewer {

/// Loads the scene on a thread of its own, and again whenever one of its files changes. Publishes the "load" section.
class SceneLoader {
 public:
  /// `install` takes each scene that loads. If it throws, the load has failed. `options` must outlive the loader.
  SceneLoader(const ViewerOptions& options, Audience& audience, std::function<void(const LoadedScene&)> install);

  void reload();
  /// Loads the scene again with its stand-ins, unless it has them or is getting them.
  void need_lod();
  bool is_loading() const { return is_loading_; }
  /// As `Viewer::check`.
  void check() const;
  /// Starts no more loads, and gives up writing the cache.
  void stop();

 private:
  void work(const std::stop_token& stop);
  void load(const std::stop_token& stop);
  bool wait_for_change(const std::stop_token& stop);
  void publish(const char* stage, const InputLog::Progress& bytes = {}, const Json& error = {}) const;
  double seconds() const;  ///< Since the load began.
  /// With the lock.
  void end_caching();

  const ViewerOptions& options_;
  SceneSource source_;
  Audience& audience_;
  std::function<void(const LoadedScene&)> install_;
  FileWatch watch_;
  std::chrono::steady_clock::time_point began_;
  std::atomic<bool> is_loading_ = true, needs_lod_ = options_.loading.lod;
  bool has_loaded_ = false;

  mutable std::mutex mutex_;
  std::condition_variable_any asked_;
  bool is_asked_ = false;
  std::exception_ptr lasting_failure_;
  std::unique_ptr<CacheWriting> caching_;
  std::jthread thread_;
};

}  // namespace motu::viewer
