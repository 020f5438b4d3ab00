#pragma once
#include <chrono>

#include "cluster/network.h"
#include "load/cache_slot.h"

namespace motu::cluster {

struct ShelfOptions {
  std::optional<CacheSlot> cache;  ///< This rank's. Only its folders and limits count.
  std::filesystem::path scene;     ///< The digests of textures are remembered under this name.
  std::vector<Rank> neighbours;    ///< The lower ranks that can share pages with this one, in their order.
  std::uint64_t texture_memory = RenderSettings().texture_memory;
  /// A rank that is asked for a parcel and gives no sign for this long is passed over.
  std::chrono::milliseconds patience{3000};
};

}  // namespace motu::cluster
