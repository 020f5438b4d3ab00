#pragma once
#include <deque>
#include <mutex>

#include "cluster/frame/messages.h"
#include "render/film.h"

namespace motu::cluster {

/// The sums of the regions that a rank owns. Any thread may call it.
class RegionStore {
 public:
  /// Forgets all regions, and keeps their memory.
  void begin(const Begin& view);
  /// Frees it too.
  void end();

  bool owns(const Address& address) const;
  /// It keeps those tiles of the region that it has more samples of.
  void adopt(const Adopt& region);

  // These need a region that it owns.
  std::vector<TileSums> read(const Fetch& fetch);
  /// Drops a tile that it has already. Returns what it has, without the worker's part.
  Receipt add(int region, const TileSums& tile);
  /// Whether all its tiles have equally many samples, as at the end of a pass.
  bool is_level(int region) const;

  /// The tiles that have changed since the head last had them.
  std::vector<int> unsaved() const;
  /// Reads one of those, which then counts as saved.
  TileSums take_unsaved(int tile);
  /// None if it no longer owns the region.
  std::optional<Picture> develop(const Address& address, const std::set<Aov>& layers);

 private:
  struct Tile {
    int samples = 0;
    std::uint64_t dropped_samples = 0;
    bool is_set = false;  ///< If not, the film holds anything there.
    bool is_saved = true;
  };
  struct Region {
    Film* film = nullptr;
    std::map<int, Tile> tiles;
    std::map<int, int> tiles_by_samples;
  };

  void write(Region& region, const TileSums& tile, bool is_saved);
  void set(Region& region, int tile) const;
  TileSums read(Region& region, int tile) const;

  mutable std::mutex mutex_;
  Begin view_;
  std::map<int, Region> regions_;
  std::deque<Film> films_;  ///< The first `regions_.size()` are in use.
};

}  // namespace motu::cluster
