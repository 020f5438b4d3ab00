#include "cluster/frame/owner.h"

#include "render/crew.h"
#include "render/fill_pixels.h"

namespace motu::cluster {
namespace {

/// Receipts are collected for this long, unless they end a pass.
constexpr double receipt_seconds = 0.002;
/// Regular backups start at this interval, and those of all owners together keep within this rate.
constexpr double backup_seconds = 3, all_backup_bytes_a_second = 50e6;
/// A backup goes in parts, so that receipts and fetches never wait long. One that the head waits for has larger ones.
constexpr double regular_part_bytes = 256 << 10, ordered_part_bytes = 4 << 20;

}  // namespace

Owner::Owner(bool is_head, const Post& post, Finisher::Hold hold, const std::function<void(std::exception_ptr)>& fail)
    : is_head_(is_head), post_(post), finisher_(regions_, post, std::move(hold), fail) {}

void Owner::begin(const Begin& view, double now) {
  view_ = view.view;
  std::erase_if(early_, [&](const Early& early) { return early.address.view < view_; });
  receipts_ = {view_};
  drop_backup();
  tile_bytes_ =
      static_cast<double>(pixel_count(view.layout.tile(0)) * Film::Format::of(view.settings).bytes_per_pixel());
  backup_bytes_a_second_ = all_backup_bytes_a_second / view.layout.region_count();
  backup_due_ = now + backup_seconds;
  regions_.begin(view);
  finisher_.begin(view);
}

void Owner::end() {
  ++view_;  // Whatever still comes for it is late.
  std::erase_if(early_, [&](const Early& early) { return early.address.view < view_; });
  receipts_ = {};
  drop_backup();
  finisher_.end();
  regions_.end();
}

void Owner::take(Rank from, const Address& address, FrameMessage message, double now) {
  if (address.view < view_) return;
  if (const auto* adopt = std::get_if<Adopt>(&message)) {
    regions_.adopt(*adopt);
    // Spread out, so that they do not hold up a frame on the head's link.
    backup_due_ = now + backup_seconds * (1 - address.region % 16 / 32.);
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
    unsent_ = regions_.unsaved();
    ordered_.push_back({finish.order.gather, address.region});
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

void Owner::back_up(double now) {
  if (!is_head_ && unsent_.empty() && now >= backup_due_) {
    backup_due_ = now + backup_seconds;
    unsent_ = regions_.unsaved();
  }
  if (!unsent_.empty() && (!ordered_.empty() || now >= part_due_)) {
    Backup part{view_};
    double bytes = 0;
    for (; !unsent_.empty() && bytes < (ordered_.empty() ? regular_part_bytes : ordered_part_bytes);
         unsent_.pop_back()) {
      part.tiles.push_back(regions_.take_unsaved(unsent_.back()));
      bytes += tile_bytes_;
    }
    part_due_ = now + bytes / backup_bytes_a_second_;
    post_(head, std::move(part));
  }
  if (!unsent_.empty()) return;
  for (Piece& piece : std::exchange(ordered_, {})) post_(head, std::move(piece));
}

void Owner::drop_backup() {
  unsent_.clear();
  ordered_.clear();
}

void Owner::tick(double now) {
  if (!receipts_.tiles.empty() && now >= receipts_due_) post_(head, std::exchange(receipts_, {view_}));
  back_up(now);
}

}  // namespace motu::cluster
