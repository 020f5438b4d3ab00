#pragma once
#include <set>

#include "cluster/scenes/depot.h"
#include "cluster/scenes/shelf_options.h"
#include "load/entry_file.h"

namespace motu::cluster {

/// Gets a worker its parcels, and other answers that it must wait for. One thread asks, and any may `hear`.
class Fetcher {
 public:
  /// All must outlive it.
  Fetcher(Network& network, Depot& depot, const ShelfOptions& options)
      : network_(network), depot_(depot), options_(options) {}

  // These two throw `std::runtime_error` if they fail or are stopped.
  /// From this rank's cache, else from a neighbour's open file, else over the network. The depot passes it on.
  std::shared_ptr<const EntryFile> fetch(const Parcel& parcel, const std::stop_token& stop);
  /// Waits for the answer to `AskDigests`.
  std::vector<std::optional<Digest>> await_digests(const std::stop_token& stop);

  void hear(Rank from, scene_message::Any answer);
  void hear_of_loss(Rank rank);
  /// Whether a parcel is on its way into the cache.
  bool is_storing() const { return is_storing_; }

 private:
  std::shared_ptr<const EntryFile> find_in_cache(const Parcel& parcel) const;
  std::shared_ptr<const EntryFile> borrow(const Parcel& parcel, Rank neighbour, const std::stop_token& stop);
  std::shared_ptr<const EntryFile> receive(const Parcel& parcel, const std::stop_token& stop);
  /// Null if it came damaged.
  std::shared_ptr<const EntryFile> download(const Parcel& parcel, std::span<const Rank> sources,
                                            const std::shared_ptr<const DiskFile>& file, const std::stop_token& stop);
  /// The next answer of that kind that `suits`; all before it are dropped. None once `source`, unless it is the head,
  /// has been lost or has kept silent for too long.
  template <class Answer>
  std::optional<Answer> await(Rank source, const std::stop_token& stop,
                              const std::function<bool(Rank, const Answer&)>& suits = {});

  Network& network_;
  Depot& depot_;
  const ShelfOptions& options_;
  std::atomic<bool> is_storing_ = false;
  std::mutex mutex_;
  std::condition_variable_any has_news_;
  std::deque<std::pair<Rank, scene_message::Any>> answers_;
  std::set<Rank> lost_;
};

}  // namespace motu::cluster
