#include "cluster/frame/region_store.h"

namespace motu::cluster {

void RegionStore::begin(const Begin& view) {
  const std::lock_guard lock(mutex_);
  view_ = view;
  regions_.clear();
}

void RegionStore::end() {
  const std::lock_guard lock(mutex_);
  regions_.clear();
  films_.clear();
}

bool RegionStore::owns(const Address& address) const {
  const std::lock_guard lock(mutex_);
  return address.view == view_.view && regions_.contains(address.region);
}

void RegionStore::adopt(const Adopt& adopted) {
  const std::lock_guard lock(mutex_);
  Region& region = regions_[adopted.to.region];
  if (!region.film) {
    if (films_.size() < regions_.size()) films_.emplace_back();
    region.film = &films_[regions_.size() - 1];
    region.film->reset(Film::Format::of(view_.settings), view_.layout.region(adopted.to.region));
    for (const int tile : view_.layout.tiles_of(adopted.to.region))
      region.tiles.emplace_hint(region.tiles.end(), tile, Tile{});
    region.tiles_by_samples = {{0, region.tiles.size()}};
  }
  for (const TileSums& tile : adopted.tiles) write(region, tile, true);
}

void RegionStore::write(Region& region, const TileSums& tile, bool is_saved) {
  Tile& held = region.tiles.at(tile.tile);
  const int samples = tile.sums.least_samples();
  if (held.is_set && samples <= held.samples) return;
  region.film->write(tile.sums);
  ++region.tiles_by_samples[samples];
  if (--region.tiles_by_samples[held.samples] == 0) region.tiles_by_samples.erase(held.samples);
  held = {samples, tile.sums.dropped_samples, true, is_saved};
}

void RegionStore::set(Region& region, int tile) const {
  if (!std::exchange(region.tiles.at(tile).is_set, true)) region.film->clear(view_.layout.tile(tile));
}

TileSums RegionStore::read(Region& region, int tile) const {
  set(region, tile);
  TileSums read{tile, region.film->read(view_.layout.tile(tile))};
  read.sums.dropped_samples = region.tiles.at(tile).dropped_samples;
  return read;
}

std::vector<TileSums> RegionStore::read(const Fetch& fetch) {
  const std::lock_guard lock(mutex_);
  std::vector<TileSums> tiles;
  tiles.reserve(fetch.tiles.size());
  for (const int tile : fetch.tiles) tiles.push_back(read(regions_.at(fetch.to.region), tile));
  return tiles;
}

Receipt RegionStore::add(int region, const TileSums& tile) {
  const std::lock_guard lock(mutex_);
  write(regions_.at(region), tile, false);
  const Tile& held = regions_.at(region).tiles.at(tile.tile);
  return {.tile = tile.tile, .samples = held.samples, .dropped_samples = held.dropped_samples};
}

bool RegionStore::is_level(int region) const {
  const std::lock_guard lock(mutex_);
  return regions_.at(region).tiles_by_samples.size() == 1;
}

std::vector<int> RegionStore::unsaved() const {
  const std::lock_guard lock(mutex_);
  std::vector<int> tiles;
  for (const auto& [index, region] : regions_)
    for (const auto& [tile, held] : region.tiles)
      if (!held.is_saved) tiles.push_back(tile);
  return tiles;
}

TileSums RegionStore::take_unsaved(int tile) {
  const std::lock_guard lock(mutex_);
  Region& region = regions_.at(view_.layout.region_of(tile));
  region.tiles.at(tile).is_saved = true;
  return read(region, tile);
}

std::optional<Picture> RegionStore::develop(const Address& address, const std::set<Aov>& layers) {
  const std::lock_guard lock(mutex_);
  const auto found = regions_.find(address.region);
  if (address.view != view_.view || found == regions_.end()) return {};
  Region& region = found->second;
  for (const auto& [tile, held] : region.tiles)
    if (!held.is_set) set(region, tile);
  Picture picture{view_.settings.width, view_.settings.height, region.film->window()};
  region.film->develop(layers, picture);
  return picture;
}

}  // namespace motu::cluster
