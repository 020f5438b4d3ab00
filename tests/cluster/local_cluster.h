// Ranks in one process, with the real `Switchboard` over a fabric that can stall and die.
#pragma once
#include <algorithm>
#include <utility>

#include "cluster/eventually.h"
#include "cluster/switchboard.h"

namespace motu::testing {

class LocalCluster {
 public:
  using Rank = cluster::Rank;

  explicit LocalCluster(int size, cluster::Switchboard::Limits limits = {}) : ends_(size) {
    for (Rank rank = 0; rank < size; ++rank) fabrics_.emplace_back(*this, rank);
    for (LocalFabric& fabric : fabrics_) networks_.emplace_back(fabric, cluster::Pace::prompt, limits);
  }

  cluster::Switchboard& operator[](Rank rank) { return networks_.at(rank); }

  /// Nothing leaves that rank or reaches it until it is resumed. Its threads run on.
  void stall(Rank rank) { set_stalled(rank, true); }
  void resume(Rank rank) { set_stalled(rank, false); }
  /// It stalls by itself once that many more bytes have reached it.
  void stall_after(Rank rank, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    ends_.at(rank).stalls_at = ends_.at(rank).received + bytes;
  }
  bool is_stalled(Rank rank) const {
    const std::lock_guard lock(mutex_);
    return ends_.at(rank).is_stalled;
  }
  /// A stall for ever, which the others hear of. What it had under way is lost.
  void kill(Rank rank) {
    stall(rank);
    const std::lock_guard lock(mutex_);
    for (End& end : ends_) end.deaths.push_back(rank);
  }

  std::size_t bytes_sent(Rank rank) const {
    const std::lock_guard lock(mutex_);
    return ends_.at(rank).sent;
  }
  std::size_t bytes_received(Rank rank) const {
    const std::lock_guard lock(mutex_);
    return ends_.at(rank).received;
  }

 private:
  struct End {
    bool is_stalled = false;
    std::size_t sent = 0, received = 0, stalls_at = SIZE_MAX;
    std::map<Rank, std::vector<std::string>> coming;  ///< By sender.
    std::vector<Rank> deaths;
  };

  class LocalFabric final : public cluster::Fabric {
   public:
    LocalFabric(LocalCluster& all, Rank rank) : all_(all), rank_(rank) {}

    Rank rank() const override { return rank_; }
    int size() const override { return static_cast<int>(all_.ends_.size()); }
    void start_sending(Rank to, std::string packet) override {
      const std::lock_guard lock(all_.mutex_);
      all_.ends_[to].coming[rank_].push_back(std::move(packet));
    }
    Load under_way(Rank to) const override {
      const std::lock_guard lock(all_.mutex_);
      Load load;
      for (const std::string& packet : all_.ends_[to].coming[rank_])
        load = {load.packets + 1, load.bytes + packet.size()};
      return load;
    }
    News poll() override {
      const std::lock_guard lock(all_.mutex_);
      End& end = all_.ends_[rank_];
      if (end.is_stalled) return {};
      News news{.deaths = std::exchange(end.deaths, {})};
      for (auto& [from, packets] : end.coming) {
        if (all_.ends_[from].is_stalled) continue;
        for (std::string& packet : std::exchange(packets, {})) {
          all_.ends_[from].sent += packet.size();
          end.received += packet.size();
          news.packets.push_back({from, std::move(packet)});
        }
      }
      if (end.received >= end.stalls_at) {
        end.is_stalled = true;
        end.stalls_at = SIZE_MAX;
      }
      return news;
    }
    void wake_all() override {}
    void close(std::span<const Rank>, int) override {}

   private:
    LocalCluster& all_;
    Rank rank_;
  };

  void set_stalled(Rank rank, bool is_stalled) {
    const std::lock_guard lock(mutex_);
    ends_.at(rank).is_stalled = is_stalled;
  }

  mutable std::mutex mutex_;
  std::vector<End> ends_;
  std::deque<LocalFabric> fabrics_;
  std::deque<cluster::Switchboard> networks_;
};

}  // namespace motu::testing
