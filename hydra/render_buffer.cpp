#include "hydra/render_buffer.h"

#include <pxr/base/gf/half.h>
#include <pxr/base/gf/vec3i.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace motu::hydra {

using namespace pxr;

namespace {

constexpr int max_buffer_side = 1 << 16;
constexpr std::int64_t max_buffer_pixels = 1 << 28;

template <class Channel, class Convert>
void store(std::span<const GfVec4d> values, std::size_t channels, std::byte* bytes, const Convert& convert) {
  auto* to = reinterpret_cast<Channel*>(bytes);
  for (const GfVec4d& value : values)
    for (std::size_t channel = 0; channel < channels; ++channel) *to++ = static_cast<Channel>(convert(value[channel]));
}

/// NaN becomes `low`.
double rounded_within(double value, double low, double high) {
  return std::nearbyint(value > low ? std::min(value, high) : low);
}

}  // namespace

void Canvas::set_row(int x, int y, std::span<const GfVec4d> values) const {
  const std::size_t channels = HdGetComponentCount(format);
  std::byte* const to = pixels + (static_cast<std::size_t>(height - 1 - y) * width + x) * HdDataSizeOfFormat(format);
  const auto narrow = [](double value) { return static_cast<float>(value); };
  switch (HdGetComponentFormat(format)) {
    case HdFormatUNorm8:
      return store<std::uint8_t>(values, channels, to, [](double v) { return rounded_within(255 * v, 0, 255); });
    case HdFormatSNorm8:
      return store<std::int8_t>(values, channels, to, [](double v) { return rounded_within(127 * v, -127, 127); });
    case HdFormatFloat16:
      return store<GfHalf>(values, channels, to, narrow);
    case HdFormatInt32:
      return store<std::int32_t>(values, channels, to, [](double v) { return rounded_within(v, INT_MIN, INT_MAX); });
    default:
      return store<float>(values, channels, to, narrow);
  }
}

bool RenderBuffer::Allocate(const GfVec3i& size, HdFormat format, bool /*multisampled*/) {
  _Deallocate();
  constexpr HdFormat known[] = {HdFormatUNorm8, HdFormatSNorm8, HdFormatFloat16, HdFormatFloat32, HdFormatInt32};
  const std::int64_t count = std::int64_t{size[0]} * size[1];
  if (std::ranges::count(known, HdGetComponentFormat(format)) == 0 || format == HdFormatFloat32UInt8 || size[2] != 1 ||
      std::min(size[0], size[1]) < 0 || std::max(size[0], size[1]) > max_buffer_side || count > max_buffer_pixels) {
    TF_WARN(
        "motu: the buffer %s is %dx%dx%d of %s; expected one layer of up to 2^16 pixels a side and 2^28 in all, of "
        "8-bit, floating-point or 32-bit channels",
        GetId().GetText(), size[0], size[1], size[2], TfEnum::GetName(format).c_str());
    return false;
  }
  const std::lock_guard lock(mutex_);
  try {
    pixels_.resize(count * HdDataSizeOfFormat(format));
  } catch (const std::bad_alloc&) {
    TF_WARN("motu: there is no memory for the buffer %s", GetId().GetText());
    return false;
  }
  canvas_ = {size[0], size[1], format, pixels_.data()};
  return true;
}

void RenderBuffer::_Deallocate() {
  const std::lock_guard lock(mutex_);
  pixels_ = std::vector<std::byte>();
  canvas_ = {};
  painter_ = nullptr;
  has_picture_ = is_converged_ = false;
}

void RenderBuffer::paint_later(Painter painter) {
  const std::lock_guard lock(mutex_);
  painter_ = std::move(painter);
  has_picture_ = true;
}

void* RenderBuffer::Map() {
  const std::lock_guard lock(mutex_);
  if (mappers_++ == 0 && painter_) std::exchange(painter_, nullptr)(canvas_);
  return pixels_.data();
}

}  // namespace motu::hydra
