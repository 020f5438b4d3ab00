#include "viewer/frame_stream.h"

#include <uv.h>

#include <cmath>

#include "motu/image_io.h"
#include "motu/jpeg.h"
#include "viewer/codecs.h"

namespace motu::viewer {
namespace {

/// A small scene takes hundreds of samples a second, and nobody can see them all.
constexpr std::chrono::milliseconds refinement_interval{80};
/// So that a slider's drag is not held up by megabytes of PNG.
constexpr std::chrono::milliseconds rest_before_lossless{200};
/// Views that the renderer has not caught up with, as while nobody watches.
constexpr std::size_t max_captions = 256;

bool is_large(const Picture& picture) { return picture.width * picture.height > 100'000; }

/// A coarse copy, in which each pixel is the mean of a block.
std::shared_ptr<const ProgressiveFrame> preview_of(ProgressiveFrame frame) {
  constexpr double pixels = 60'000;
  const Picture& full = *frame.picture;
  const int block = static_cast<int>(std::ceil(std::sqrt(full.width * full.height / pixels)));
  const int width = (full.width + block - 1) / block, height = (full.height + block - 1) / block;
  Picture small{width, height, {0, 0, width, height}, std::vector<float>(std::size_t{4} * width * height)};
  float* to = small.rgba.data();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, to += 4) {
      const PixelBox box{x * full.width / width, y * full.height / height, (x + 1) * full.width / width,
                         (y + 1) * full.height / height};
      const float weight = 1.f / static_cast<float>(box.width() * box.height());
      for (int row = box.y0; row < box.y1; ++row)
        for (int i = 4 * box.x0; i < 4 * box.x1; ++i) to[i % 4] += weight * full.rgba[4 * row * full.width + i];
    }
  }
  frame.picture = std::make_shared<const Picture>(std::move(small));
  frame.is_coarse = true;
  frame.is_final = false;
  return std::make_shared<const ProgressiveFrame>(std::move(frame));
}

std::size_t resident_bytes() {
  std::size_t bytes = 0;
  uv_resident_set_memory(&bytes);
  return bytes;
}

}  // namespace

FrameStream::FrameStream(Audience& audience, std::function<void(const std::vector<std::string>&)> warn)
    : audience_(audience),
      warn_(std::move(warn)),
      small_frames_([this] { work(false); }),
      large_frames_([this] { work(true); }) {}

FrameStream::~FrameStream() { close(); }

void FrameStream::close() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
  }
  changed_.notify_all();
  for (std::jthread* thread : {&small_frames_, &large_frames_})
    if (thread->joinable()) thread->join();
}

std::uint64_t FrameStream::begin_view(Caption caption) {
  const std::lock_guard lock(mutex_);
  // The frame at hand needs the first two. If one that is dropped gets a frame, it has the caption before its own.
  if (captions_.size() == max_captions) captions_.erase(captions_.begin() + max_captions / 2);
  captions_.emplace_back(++view_, std::make_shared<const Caption>(std::move(caption)));
  return view_;
}

void FrameStream::set_look(ViewTransform look, ScreenLook names) {
  const std::lock_guard lock(mutex_);
  look_ = std::move(look);
  look_names_ = std::move(names);
  ++view_;
  ++serial_;
  changed_.notify_all();
}

void FrameStream::submit(std::shared_ptr<const ProgressiveFrame> frame) {
  const std::lock_guard lock(mutex_);
  // A new selection repeats the frame, which would put a JPEG in place of the lossless copy.
  if (frame_ && frame->picture == frame_->picture && frame->tag == frame_->tag && frame->is_final == frame_->is_final)
    return;
  while (captions_.size() > 1 && captions_[1].first <= frame->tag) captions_.pop_front();
  frame_.swap(frame);
  ++serial_;
  changed_.notify_all();
}

void FrameStream::submit(const HighlightMask& mask) {
  audience_.publish_mask(
      packet_of({{"type", "mask"}, {"view", mask.tag}, {"width", mask.width}, {"height", mask.height}},
                encode_runs(mask.pixels)));
}

void FrameStream::submit(std::uint64_t tag, const RenderStats& sample) {
  if (Clock::now() < counted_at_ + refinement_interval) return;
  counted_at_ = Clock::now();
  audience_.publish({{"sampling", {{"view", tag}, {"samples", sample.samples_per_pixel}}}});
}

std::uint64_t FrameStream::frame_view() const {
  if (captions_.front().first != frame_->tag) return frame_->tag;
  return captions_.size() > 1 ? captions_[1].first - 1 : view_.load();
}

std::optional<FrameStream::Still> FrameStream::wait_for_still(std::chrono::seconds patience) {
  std::unique_lock lock(mutex_);
  const auto is_ready = [&] {
    return frame_ && !frame_->jpeg && frame_view() == view_ && (!frame_->is_coarse || frame_->is_final);
  };
  changed_.wait_for(lock, patience, [&] { return is_closed_ || is_ready(); });
  return is_ready() ? std::optional(Still{frame_, look_}) : std::nullopt;
}

std::optional<FrameStream::Job> FrameStream::wait_for_job(bool large) {
  std::unique_lock lock(mutex_);
  while (!is_closed_) {
    if (!frame_ || taken_serial_ == serial_ || is_large(*frame_->picture) != large ||
        (frame_->jpeg && frame_->look != look_names_)) {
      changed_.wait(lock);
      continue;
    }
    const bool is_first = frame_view() > sent_view_;
    if (is_first || frame_->is_coarse || frame_->is_final || Clock::now() >= sent_at_ + refinement_interval) {
      taken_serial_ = serial_;
      return Job{{frame_, look_}, captions_.front().second, frame_view(), serial_, is_first};
    }
    changed_.wait_until(lock, sent_at_ + refinement_interval);
  }
  return {};
}

void FrameStream::work(bool on_large_frames) {
  while (const std::optional<Job> job = wait_for_job(on_large_frames)) {
    std::vector<std::string> warnings = job->frame->warnings;
    try {
      encode(*job, on_large_frames);
    } catch (const std::exception& error) {
      warnings.push_back(fmt::format("cannot show the picture: {}", error.what()));
    }
    const std::lock_guard lock(warning_mutex_);
    if (warnings != warnings_) warn_(warnings_ = std::move(warnings));
  }
}

/// A view's first frame is finished even if the view has changed again, or a steady drag would show nothing.
bool FrameStream::is_wanted(const Job& job) const {
  return !is_closed_ && sent_serial_ <= job.serial && (job.is_first || job.view == view_);
}

void FrameStream::encode(Job job, bool is_large) {
  if (job.frame->jpeg) return send(job, "jpeg", *job.frame->jpeg);
  // OpenColorIO's ACES views take a microsecond a pixel, which would be too long a wait for a view's first frame.
  if (is_large && job.is_first && job.look.display && !job.frame->picture->is_diagram) {
    Job preview = job;
    preview.frame = preview_of(*job.frame);
    encode(std::move(preview), false);
    job.is_first = false;
  }
  const std::optional<Image> pixels = screen_pixels(*job.frame->picture, job.look, [&] { return is_wanted(job); });
  if (!pixels) return;
  send(job, "jpeg", encode_jpeg(*pixels, !is_large || job.frame->is_coarse));
  if (!job.frame->is_final) return;

  const auto is_latest = [&] { return !is_closed_ && serial_ == job.serial && view_ == job.view; };
  if (std::unique_lock lock(mutex_); changed_.wait_for(lock, rest_before_lossless, std::not_fn(is_latest))) return;
  if (const std::optional<std::string> png = encode_png(*pixels, is_latest)) send(job, "png", *png);
}

void FrameStream::send(const Job& job, const char* format, std::string_view payload) {
  const ProgressiveFrame& frame = *job.frame;
  const RenderStats& stats = frame.stats;
  const auto [traversal, surface, texture, shading, other] = stats.breakdown;
  const Json header{
      {"type", "frame"},
      {"view", job.view},
      {"format", format},
      {"width", frame.picture->window.width()},
      {"height", frame.picture->window.height()},
      {"size", {job.caption->size.x, job.caption->size.y}},
      {"camera", job.caption->camera},
      {"exposure", job.look.exposure_stops},
      {"coarse", frame.is_coarse},
      {"denoised", frame.is_denoised},
      {"final", frame.is_final},
      {"reused_hits", frame.reused_hits},
      {"samples", stats.samples_per_pixel},
      {"seconds", stats.seconds},
      {"rays", stats.rays},
      {"cancel_seconds", frame.cancel_seconds ? Json(*frame.cancel_seconds) : Json()},
      {"breakdown",
       {{"traversal", traversal}, {"surface", surface}, {"texture", texture}, {"shading", shading}, {"other", other}}},
      {"memory",
       {{"resident", resident_bytes()},
        {"scene", job.caption->scene_bytes},
        {"textures", stats.texture_cache.peak_bytes}}},
      {"range", frame.shown_range ? Json{frame.shown_range->low, frame.shown_range->high} : Json()}};
  std::string packet = packet_of(header, payload);

  const std::lock_guard lock(mutex_);
  if (job.serial < sent_serial_) return;
  sent_serial_ = job.serial;
  sent_view_ = job.view;
  sent_at_ = Clock::now();
  audience_.publish_frame(std::move(packet), job.view);
}

}  // namespace motu::viewer
