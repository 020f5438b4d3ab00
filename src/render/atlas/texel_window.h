#pragma once
#include <atomic>
#include <vector>

#include "kernels/texel_map.h"
#include "render/atlas/atlas.h"

namespace motu {

/// The part of an atlas that one render traces.
class TexelWindow final : public TexelMap {
 public:
  TexelWindow(std::shared_ptr<const Atlas> atlas, const PixelBox& window)
      : atlas_(std::move(atlas)), window_(window), burials_(std::size_t{1} * window.width() * window.height()) {}

  std::unique_ptr<TexelFinder> make_finder() const override;
  Burial burial(int x, int y) const override { return burials_[index_of(x, y)].load(std::memory_order_relaxed); }
  void set_burial(int x, int y, Burial burial) override {
    burials_[index_of(x, y)].store(burial, std::memory_order_relaxed);
  }

 private:
  std::size_t index_of(int x, int y) const {
    return std::size_t{1} * (y - window_.y0) * window_.width() + (x - window_.x0);
  }

  std::shared_ptr<const Atlas> atlas_;
  PixelBox window_;
  std::vector<std::atomic<Burial>> burials_;
};

}  // namespace motu
