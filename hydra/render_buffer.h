#pragma once
#include <pxr/base/gf/vec4d.h>
#include <pxr/imaging/hd/renderBuffer.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

namespace motu::hydra {

/// A buffer's pixels, bottom row first, while they are painted. Several threads may set different ones.
struct Canvas {
  int width = 0, height = 0;
  pxr::HdFormat format = pxr::HdFormatInvalid;
  std::byte* pixels = nullptr;

  /// `y` counts from the top. It takes as many of the values as the format has channels.
  void set_row(int x, int y, std::span<const pxr::GfVec4d> values) const;
};

/// Pixels in memory. They are painted only when the host maps them, since most frames of most outputs are never read.
class RenderBuffer final : public pxr::HdRenderBuffer {
 public:
  using Painter = std::function<void(const Canvas&)>;

  using HdRenderBuffer::HdRenderBuffer;

  /// It replaces any that has not run yet, and must not throw.
  void paint_later(Painter painter);
  /// Whether it has had a painter since it was allocated.
  bool has_picture() const { return has_picture_; }
  void set_converged(bool converged) { is_converged_ = converged; }

  bool Allocate(const pxr::GfVec3i& size, pxr::HdFormat format, bool multisampled) override;
  unsigned GetWidth() const override { return canvas_.width; }
  unsigned GetHeight() const override { return canvas_.height; }
  unsigned GetDepth() const override { return 1; }
  pxr::HdFormat GetFormat() const override { return canvas_.format; }
  bool IsMultiSampled() const override { return false; }
  void* Map() override;
  void Unmap() override { --mappers_; }
  bool IsMapped() const override { return mappers_ > 0; }
  void Resolve() override {}
  bool IsConverged() const override { return is_converged_; }

 protected:
  void _Deallocate() override;

 private:
  std::mutex mutex_;
  std::vector<std::byte> pixels_;
  Canvas canvas_;
  Painter painter_;
  std::atomic<int> mappers_ = 0;
  std::atomic<bool> has_picture_ = false, is_converged_ = false;
};

}  // namespace motu::hydra
