#pragma once
#include "cluster/frame/finisher.h"

namespace motu::cluster {

/// A rank as the owner of regions: it lends their sums to workers, takes them back, and tells the head.
/// Times are seconds on any one clock. Call it from one thread.
class Owner {
 public:
  /// The head's own regions need no regular backups.
  Owner(bool is_head, const Post& post, Finisher::Hold hold, const std::function<void(std::exception_ptr)>& fail);

  void begin(const Begin& view, double now);
  void end();

  /// One that has an `Address`.
  void take(Rank from, const Address& address, FrameMessage message, double now);
  /// Call it after some messages, and every few milliseconds.
  void tick(double now);

 private:
  struct Early {
    Rank from;
    Address address;
    FrameMessage message;
  };

  void accept(Rank worker, const Traced& traced, double now);
  void back_up(double now);
  void drop_backup();

  bool is_head_;
  Post post_;
  ViewId view_ = 0;
  std::vector<Early> early_;  ///< They have overtaken the head's `Adopt`.
  Receipts receipts_;
  double receipts_due_ = 0, backup_due_ = 0, part_due_ = 0;
  double tile_bytes_ = 0, backup_bytes_a_second_ = 0;
  std::vector<int> unsent_;     ///< The tiles that the backup under way has yet to send.
  std::vector<Piece> ordered_;  ///< They tell the head that it has ended.
  RegionStore regions_;
  Finisher finisher_;
};

}  // namespace motu::cluster
