#pragma once
#include <map>

#include "cluster/errands.h"
#include "cluster/scenes/messages.h"
#include "load/disk_file.h"

namespace motu::cluster {

/// The parcels that a rank has, whole or in part, for other ranks to take. Any thread may call it.
class Depot {
 public:
  explicit Depot(Network& network) : network_(network), reading_(network) {}

  /// The first `bytes` of `file` are the parcel's. Pieces of them that were asked for too early go out now.
  void stock(Serial serial, const std::shared_ptr<const DiskFile>& file, std::uint64_t bytes);
  /// `file` is all of it, and has been checked.
  void stock_whole(Serial serial, const std::shared_ptr<const DiskFile>& file);
  /// Closes the files up to that one.
  void release(Serial serial);

  void answer(Rank asker, const scene_message::AskPiece& question);
  void answer(Rank asker, const scene_message::AskPath& question);

 private:
  struct Stock {
    std::shared_ptr<const DiskFile> file;
    std::uint64_t bytes = 0;
    bool is_whole = false;
    std::vector<std::pair<Rank, scene_message::AskPiece>> wishes;
    std::vector<Rank> waiting_for_path;
  };

  void grant_wishes(Stock& stock);

  Network& network_;
  std::mutex mutex_;
  std::map<Serial, Stock> stocks_;
  Serial released_ = 0;
  Errands reading_;
};

}  // namespace motu::cluster
