#pragma once
#include "cluster/scene_shelf.h"
#include "cluster/scenes/edit_script.h"
#include "cluster/scenes/fetcher.h"
#include "cluster/scenes/texture_check.h"

namespace motu::cluster {

/// Keeps a copy of each version that the head has: it maps the scenes, and makes the edits again.
class WorkerShelf final : public SceneShelf {
 public:
  /// `network` must outlive it.
  WorkerShelf(Network& network, ShelfOptions options);
  ~WorkerShelf() override;

  bool has_arrived(Rank, std::uint64_t) const override {
    throw std::logic_error("only the head knows who has a scene");
  }
  void ask_for(std::uint64_t version, std::function<void(Scene)> use) override;
  void adapt(RenderSettings& settings) const override { settings.texture_memory = options_.texture_memory; }

 private:
  void hear(Rank from, scene_message::Any message);
  void tell_of_storing();
  void apply(const scene_message::NewScene& news, const std::stop_token& stop);
  void apply(const scene_message::NewEdit& news, const std::stop_token& stop);
  void apply(const scene_message::Forget& news, const std::stop_token&);
  void check_textures(Serial serial, const Files& files, const Digest& on_head, const std::stop_token& stop);
  void shelve(std::uint64_t version, const Scene& scene);
  /// Calls `use_` if its scene is there.
  void serve(std::unique_lock<std::mutex>& lock);

  Network& network_;
  const ShelfOptions options_;
  Depot depot_{network_};
  Fetcher fetcher_{network_, depot_, options_};
  std::chrono::steady_clock::time_point last_told_;  ///< The network thread's.
  // These two are the errands'.
  ScriptPlayer player_;
  std::set<std::string> checked_;  ///< Pairs of fingerprints whose files have the same contents.

  std::mutex mutex_;
  std::condition_variable has_served_;
  std::map<std::uint64_t, Scene> scenes_;
  std::uint64_t wanted_ = 0;
  std::function<void(Scene)> use_;
  int serving_ = 0;
  Errands applying_{network_};
};

}  // namespace motu::cluster
