#pragma once
#include "cluster/scene_shelf.h"
#include "cluster/scenes/depot.h"
#include "cluster/scenes/edit_script.h"
#include "cluster/scenes/texture_check.h"
#include "load/shared_scene.h"

namespace motu::cluster {

/// Announces each scene that the head loads and each edit that it commits, and knows how far each worker has come.
class HeadShelf final : public SceneShelf, public SceneSharer, public std::enable_shared_from_this<HeadShelf> {
 public:
  struct Hooks {
    std::function<std::shared_ptr<void>()> borrow_cores = [] { return nullptr; };
    /// On the network's thread: all the workers that are left have the last scene, and that many had it sent to them.
    std::function<void(int workers, int copies)> has_spread = [](int, int) {};
  };

  /// A `shared_ptr` must own it. Call `close` before `network` goes, since scenes may keep the shelf alive.
  HeadShelf(Network& network, ShelfOptions options, Hooks hooks);

  /// Waits until all workers have the last scene, for as long as one is filling its cache, and else only briefly.
  /// `should_stop` is asked many times a second.
  void wait_for_workers(const std::function<bool()>& should_stop);
  /// From now on it shares nothing.
  void close();

  std::shared_ptr<void> borrow_cores() override { return hooks_.borrow_cores(); }
  Scene share(const Scene& scene, EntryMaker entry) override;

  bool has_arrived(Rank worker, std::uint64_t version) const override;
  void ask_for(std::uint64_t, std::function<void(Scene)>) override {
    throw std::logic_error("the head has its scenes");
  }
  void adapt(RenderSettings&) const override {}

 private:
  class Follower;
  class Log;
  /// What workers may ask about an announcement, until all have applied it.
  struct Dossier {
    Files files;
    std::optional<FileDigests> digests;
    std::uint64_t parcel_bytes = 0;
    std::vector<Rank> receivers{head};  ///< A tree in which item i gets the parcel from item i / 2.
  };
  static constexpr Serial all_applied = UINT64_MAX;  ///< For a rank that is not waited for.

  void share_edit(std::uint64_t parent, const Scene& next, ScriptWriter script);
  void forget(std::uint64_t version);
  Parcel offer(Serial serial, const EntryFile& entry);
  /// Returns their fingerprint.
  Digest file_dossier(Serial serial, Files files, std::uint64_t parcel_bytes);
  void broadcast(const scene_message::Any& message);

  void hear(Rank from, const scene_message::Any& message);
  void note_applied(Rank worker, Serial serial);
  void send_route(Rank worker, Serial serial);
  void send_digests(Rank worker, Serial serial);

  Network& network_;
  const ShelfOptions options_;
  const Hooks hooks_;
  std::optional<Depot> depot_{std::in_place, network_};

  mutable std::mutex mutex_;
  Serial last_serial_ = 0, last_scene_ = 0;
  Serial last_slow_ = 0;                      ///< The last announcement that takes a worker some time.
  std::map<std::uint64_t, Serial> versions_;  ///< What a worker must have applied, to have each at once.
  std::vector<Serial> applied_;               ///< By each rank.
  std::map<Serial, std::shared_ptr<Dossier>> dossiers_;
  std::chrono::steady_clock::time_point last_storing_;
  Errands announcing_{network_}, hashing_{network_};
};

}  // namespace motu::cluster
