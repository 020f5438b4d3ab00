#include "cluster/scenes/depot.h"

#include <unistd.h>

namespace motu::cluster {
namespace {

/// It leads there for other processes too, also if the file has no name, or has been replaced.
std::filesystem::path public_path(const DiskFile& file) {
  return fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor());
}

}  // namespace

void Depot::stock(Serial serial, const std::shared_ptr<const DiskFile>& file, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  if (serial <= released_) return;
  Stock& stock = stocks_[serial];
  stock.file = file;
  stock.bytes = bytes;
  grant_wishes(stock);
}

void Depot::stock_whole(Serial serial, const std::shared_ptr<const DiskFile>& file) {
  stock(serial, file, file->identity().size);
  const std::lock_guard lock(mutex_);
  if (serial <= released_) return;
  stocks_[serial].is_whole = true;
  for (const Rank asker : std::exchange(stocks_[serial].waiting_for_path, {}))
    send(network_, asker, scene_message::Path{serial, public_path(*file)});
}

void Depot::release(Serial serial) {
  const std::lock_guard lock(mutex_);
  released_ = serial;
  stocks_.erase(stocks_.begin(), stocks_.upper_bound(serial));
}

void Depot::answer(Rank asker, const scene_message::AskPiece& question) {
  const std::lock_guard lock(mutex_);
  if (question.serial <= released_) return;
  Stock& stock = stocks_[question.serial];
  stock.wishes.emplace_back(asker, question);
  grant_wishes(stock);
}

void Depot::answer(Rank asker, const scene_message::AskPath& question) {
  const std::lock_guard lock(mutex_);
  if (question.serial <= released_) return;
  Stock& stock = stocks_[question.serial];
  send(network_, asker, scene_message::Path{question.serial, stock.is_whole ? public_path(*stock.file) : ""});
  if (!stock.is_whole && std::ranges::count(stock.waiting_for_path, asker) == 0)
    stock.waiting_for_path.push_back(asker);
}

void Depot::grant_wishes(Stock& stock) {
  for (const auto& wish : std::exchange(stock.wishes, {})) {
    if (wish.second.offset + wish.second.bytes > stock.bytes) {
      stock.wishes.push_back(wish);
      continue;
    }
    reading_.add([this, wish, file = stock.file](const std::stop_token&) {
      const auto& [asker, question] = wish;
      scene_message::Piece piece{question.serial, question.offset, std::string(question.bytes, 0)};
      file->read(piece.offset, std::as_writable_bytes(std::span(piece.bytes)));
      send(network_, asker, std::move(piece));
    });
  }
}

}  // namespace motu::cluster
