#include "cluster/scenes/fetcher.h"

#include <fcntl.h>
#include <unistd.h>

namespace motu::cluster {
namespace {

/// Whole huge pages, which the page cache can then keep in one piece.
constexpr std::uint64_t piece_bytes = 2 << 20;
constexpr std::uint64_t pieces_under_way = 4;

/// Null unless it is there and says that it is the parcel.
std::shared_ptr<const EntryFile> open_parcel(const Parcel& parcel, const auto& file) {
  try {
    auto entry = std::make_shared<const EntryFile>(file);
    return entry->digest() == parcel.digest ? entry : nullptr;
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

}  // namespace

void Fetcher::hear(Rank from, scene_message::Any answer) {
  const std::lock_guard lock(mutex_);
  answers_.emplace_back(from, std::move(answer));
  has_news_.notify_one();
}

void Fetcher::hear_of_loss(Rank rank) {
  const std::lock_guard lock(mutex_);
  lost_.insert(rank);
  has_news_.notify_one();
}

template <class Answer>
std::optional<Answer> Fetcher::await(Rank source, const std::stop_token& stop,
                                     const std::function<bool(Rank, const Answer&)>& suits) {
  std::unique_lock lock(mutex_);
  const auto is_lost = [&] { return source != head && lost_.contains(source); };
  while (true) {
    has_news_.wait_for(lock, stop, options_.patience, [&] { return !answers_.empty() || is_lost(); });
    if (stop.stop_requested()) throw std::runtime_error("the job has ended");
    if (answers_.empty() && source != head) return {};
    if (answers_.empty()) continue;
    auto [from, message] = std::move(answers_.front());
    answers_.pop_front();
    if (auto* answer = std::get_if<Answer>(&message); answer && (!suits || suits(from, *answer)))
      return std::move(*answer);
  }
}

std::vector<std::optional<Digest>> Fetcher::await_digests(const std::stop_token& stop) {
  return await<scene_message::Digests>(head, stop).value().of_files;
}

std::shared_ptr<const EntryFile> Fetcher::fetch(const Parcel& parcel, const std::stop_token& stop) {
  std::shared_ptr<const EntryFile> entry = find_in_cache(parcel);
  for (const Rank neighbour : options_.neighbours)
    if (!entry) entry = borrow(parcel, neighbour, stop);
  if (!entry) entry = receive(parcel, stop);
  depot_.stock_whole(parcel.serial, entry->file());
  return entry;
}

std::shared_ptr<const EntryFile> Fetcher::find_in_cache(const Parcel& parcel) const {
  if (!parcel.key || !options_.cache) return nullptr;
  // Listing the folder also makes an NFS client notice an entry that the head has only just written.
  if (const auto& own = options_.cache->own_folder()) own->sweep();
  for (const auto& folder : {options_.cache->own_folder(), options_.cache->shared_folder()}) {
    auto entry = folder ? open_parcel(parcel, folder->entry_path(*parcel.key)) : nullptr;
    if (entry && folder->trusts(*entry->file()) &&
        (folder->read_seal(*parcel.key).entry == entry->file()->identity() || entry->body_is_intact()))
      return entry;
  }
  return nullptr;
}

std::shared_ptr<const EntryFile> Fetcher::borrow(const Parcel& parcel, Rank neighbour, const std::stop_token& stop) {
  using scene_message::Path;
  const auto suits = [&](Rank from, const Path& path) { return from == neighbour && path.serial == parcel.serial; };
  while (true) {
    send(network_, neighbour, scene_message::AskPath{parcel.serial});
    const std::optional<Path> answer = await<Path>(neighbour, stop, suits);
    if (!answer) return nullptr;
    if (!answer->path.empty()) {
      // Ranks in containers of their own may share a cache, and yet not see each other's processes.
      auto entry = open_parcel(parcel, answer->path);
      return entry ? entry : find_in_cache(parcel);
    }
    // It will say when it has the parcel. Asking again shows that it has not stalled.
    std::unique_lock lock(mutex_);
    has_news_.wait_for(lock, stop, options_.patience / 4, [&] { return !answers_.empty(); });
  }
}

std::shared_ptr<const EntryFile> Fetcher::receive(const Parcel& parcel, const std::stop_token& stop) {
  send(network_, head, scene_message::AskRoute{parcel.serial});
  std::vector<Rank> sources = await<scene_message::Route>(head, stop).value().sources;
  std::shared_ptr<const EntryFile> entry;
  if (parcel.key && options_.cache && options_.cache->own_folder()) {
    const auto write = [&](const DiskFile& draft) {
      entry = download(parcel, sources, std::make_shared<const DiskFile>(draft.path(), O_RDWR), stop);
      if (!entry) throw std::runtime_error("the scene came damaged");
      draft.check(fdatasync(draft.descriptor()) == 0);
    };
    is_storing_ = true;
    try {
      options_.cache->own_folder()->publish(*parcel.key, parcel.bytes, options_.cache->max_bytes(), write);
    } catch (const std::runtime_error&) {
      // Trouble with the cache costs only time.
      if (stop.stop_requested()) throw;
    }
    is_storing_ = false;
  }
  if (!entry) entry = download(parcel, sources, temporary_file(parcel.bytes), stop);
  // A relay passes on what it has not yet checked.
  if (!entry) entry = download(parcel, std::array{head}, temporary_file(parcel.bytes), stop);
  if (!entry) throw std::runtime_error("the scene keeps arriving damaged; the network or a disk is at fault");
  return entry;
}

std::shared_ptr<const EntryFile> Fetcher::download(const Parcel& parcel, std::span<const Rank> sources,
                                                   const std::shared_ptr<const DiskFile>& file,
                                                   const std::stop_token& stop) {
  using scene_message::Piece;
  std::uint64_t done = 0, asked = 0;
  const auto suits = [&](Rank, const Piece& piece) { return piece.serial == parcel.serial && piece.offset == done; };
  while (done < parcel.bytes) {
    for (; asked < std::min(parcel.bytes, done + pieces_under_way * piece_bytes); asked += piece_bytes) {
      send(network_, sources.front(),
           scene_message::AskPiece{parcel.serial, asked, std::min(piece_bytes, parcel.bytes - asked)});
    }
    const std::optional<Piece> piece = await<Piece>(sources.front(), stop, suits);
    if (!piece) {
      sources = sources.subspan(1);
      asked = done;
      continue;
    }
    file->write(done, std::as_bytes(std::span(piece->bytes)));
    done += piece->bytes.size();
    depot_.stock(parcel.serial, file, done);
  }
  auto entry = open_parcel(parcel, file);
  return entry && entry->body_is_intact() ? entry : nullptr;
}

}  // namespace motu::cluster
