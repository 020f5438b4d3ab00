#include "cluster/frame/owner.h"

#include "render/crew.h"
#include "render/fill_pixels.h"

namespace motu::cluster {
namespace {

/// Receipts are collected for this long, unless they end a pass.
constexpr double receipt_seconds = 0.002;
/// Backups come at this interval, or as much more slowly as keeps all of them within this rate.
constexpr double least_backup_seconds = 3, backup_bytes_a_second = 50e6;

}  // namespace

Owner::Owner(bool is_head, const Post& post, Finisher::Hold hold, const std::function<void(std::exception_ptr)>& fail)
    : is_head_(is_head), post_(post), finisher_(regions_, post, std::move(hold), fail) {}

void Owner::begin(const Begin& view, double now) {
  view_ = view.view;
  std::erase_if(early_, [&](const Early& early) { return early.address.view < view_; });
  receipts_ = {view_};
  const auto bytes =
      static_cast<double>(pixel_count(view.layout.window) * Film::Format::of(view.settings).bytes_per_pixel());
  backup_seconds_ = std::max(least_backup_seconds, bytes / backup_bytes_a_second);
  backup_due_ = now + backup_seconds_;
  regions_.begin(view);
  finisher_.begin(view);
}

void Owner::end() {
  ++view_;  // Whatever still comes for it is late.
  std::erase_if(early_, [&](const Early& early) { return early.address.view < view_; });
  receipts_ = {};
  finisher_.end();
  regions_.end();
}

void Owner::take(Rank from, const Address& address, FrameMessage message, double now) {
  if (address.view < view_) return;
  if (const auto* adopt = std::get_if<Adopt>(&message)) {
    regions_.adopt(*adopt);
    // Spread out, so that they do not hold up a frame on the head's link.
    backup_due_ = now + backup_seconds_ * (1 - address.region % 16 / 32.);
    for (Early& early : std::exchange(early_, {})) take(early.from, early.address, std::move(early.message), now);
  } else if (!regions_.owns(address)) {
    early_.push_back({from, address, std::move(message)});
  } else if (const auto* fetch = std::get_if<Fetch>(&message)) {
    post_(from, Fetched{view_, regions_.read(*fetch)});
  } else if (const auto* traced = std::get_if<Traced>(&message)) {
    accept(from, *traced, now);
  } else if (auto* border = std::get_if<Border>(&message)) {
    finisher_.take(std::move(*border));
  } else if (auto& finish = std::get<Finish>(message); finish.order.finishing) {
    finisher_.take(std::move(finish));
  } else {
    back_up();
    post_(head, Piece{finish.order.gather, address.region});
  }
}

void Owner::accept(Rank worker, const Traced& traced, double now) {
  if (receipts_.tiles.empty()) receipts_due_ = now + receipt_seconds;
  Receipt& receipt = receipts_.tiles.emplace_back(regions_.add(traced.to.region, traced.tile));
  receipt.worker = worker;
  receipt.sample_seconds = traced.sample_seconds;
  receipts_.effort.work += traced.effort.work;
  std::ranges::copy(traced.effort.damaged_textures, std::back_inserter(receipts_.effort.damaged_textures));
  if (is_head_ || regions_.is_level(traced.to.region)) receipts_due_ = now;
}

void Owner::back_up() {
  if (std::vector<TileSums> tiles = regions_.take_unsaved(); !tiles.empty())
    post_(head, Backup{view_, std::move(tiles)});
}

void Owner::tick(double now) {
  if (!receipts_.tiles.empty() && now >= receipts_due_) post_(head, std::exchange(receipts_, {view_}));
  if (is_head_ || now < backup_due_) return;
  backup_due_ = now + backup_seconds_;
  back_up();
}

}  // namespace motu::cluster
