#include "render/probe_pass.h"

#include <algorithm>
#include <chrono>

#include "render/fill_pixels.h"

namespace motu {
namespace {

std::uint32_t id_of(Aov aov, const Probe& probe) {
  if (std::isinf(probe.depth)) return 0;
  // Past 2^32 - 1 instances, ids come round again.
  if (aov == Aov::instance) return 1 + static_cast<std::uint32_t>(probe.instance % 0xffffffff);
  return 1 + (aov == Aov::geometry ? probe.shape : probe.primitive);
}

std::string name_of(Aov aov, const Probe& probe, const Scene& scene) {
  std::string object(scene.object_name(static_cast<ObjectId>(probe.object)));
  if (aov == Aov::instance) return object;
  const std::string shape(scene.shape_name(probe.shape));
  return shape.empty() ? object : probe.object == 0 || shape.starts_with('/') ? shape : object + "/" + shape;
}

}  // namespace

void ProbePass::reset(const PixelBox& window, const std::stop_token& stop) {
  window_ = window;
  next_tile_ = 0;
  cancelled_ = false;
  fill_pixels(probes_, pixel_count(window), 1, stop,
              [](std::size_t, Probe* probe) { *probe = {.depth = std::numeric_limits<float>::infinity()}; });
}

void ProbePass::work(PathTracer& tracer, const Control& control, WorkDone& done) {
  const auto start = std::chrono::steady_clock::now();
  const int tile_side = is_small(window_) ? 32 : 64;
  static_assert(64 * 64 <= Batch::max_paths);
  const int columns = (window_.width() + tile_side - 1) / tile_side;
  const int tiles = columns * ((window_.height() + tile_side - 1) / tile_side);
  const std::function<bool()> keep_going = [&] {
    if (!control.allows(std::min(1. * next_tile_ / tiles, 1.))) cancelled_ = true;
    return !cancelled_;
  };
  std::vector<Probe> found(Batch::max_paths);
  for (int tile = next_tile_++; tile < tiles && keep_going(); tile = next_tile_++) {
    const int x = window_.x0 + tile % columns * tile_side, y = window_.y0 + tile / columns * tile_side;
    const PixelBox box{x, y, std::min(x + tile_side, window_.x1), std::min(y + tile_side, window_.y1)};
    if (!tracer.probe(box, found.data(), keep_going)) {
      cancelled_ = true;
      break;
    }
    for (std::size_t row = 0; row < static_cast<std::size_t>(box.height()); ++row)
      std::copy_n(&found[row * box.width()], box.width(),
                  &probes_[(y - window_.y0 + row) * window_.width() + (x - window_.x0)]);
    done.rays += static_cast<std::uint64_t>(box.width()) * box.height();
  }
  done.seconds[static_cast<int>(Stage::traversal)] +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Layer ProbePass::layer(Aov aov, const std::stop_token& stop) const {
  Layer layer;
  if (is_id(aov)) {
    fill_pixels(layer.ids, probes_.size(), 1, stop,
                [&](std::size_t pixel, std::uint32_t* id) { *id = id_of(aov, probes_[pixel]); });
  } else {
    fill_pixels(layer.values, probes_.size(), channel_count(aov), stop, [&](std::size_t pixel, float* to) {
      for (int axis = 0; axis < channel_count(aov); ++axis)
        to[axis] = aov == Aov::depth ? probes_[pixel].depth : probes_[pixel].position[axis];
    });
  }
  return layer;
}

std::map<std::uint32_t, std::string> ProbePass::names(Aov aov, const Scene& scene) const {
  std::map<std::uint32_t, std::string> names;
  if (aov != Aov::geometry && aov != Aov::instance) return names;
  for (const Probe& probe : probes_)
    if (const std::uint32_t id = id_of(aov, probe); id != 0 && !names.contains(id))
      names[id] = name_of(aov, probe, scene);
  return names;
}

}  // namespace motu
