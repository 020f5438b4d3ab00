#pragma once
#include <array>

#include "scene/draft.h"

namespace motu {

/// Adds up the memory that a scene will need as it arrives, so that one which cannot fit is refused before it is all
/// read. A draft takes about as much as what is packed from it, and gives way to that.
class MemoryLedger {
 public:
  /// By kind: meshes, curves, spheres and disks, instances.
  using Bytes = std::array<double, 4>;

  explicit MemoryLedger(double limit) : limit_(limit) {}

  /// Call after each addition to the object at `place`. Throws `Error` if the scene no longer fits.
  void update(const Drafts& drafts, std::uint32_t place);

 private:
  [[noreturn]] void refuse(const Drafts& drafts) const;

  double limit_, total_ = 0;
  std::size_t most_segments_ = 0;  ///< In one object.
  std::vector<Bytes> objects_;
};

}  // namespace motu
