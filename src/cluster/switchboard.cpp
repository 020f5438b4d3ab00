#include "cluster/switchboard.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "motu/error.h"

namespace motu::cluster {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t packet_bytes = 512 << 10;
/// The most that the fabric holds for one rank. It keeps a link busy, and is all that an urgent message waits behind.
constexpr Fabric::Load window{.packets = 64, .bytes = 4 * packet_bytes};
/// A packet's last byte is its lane, with this bit unless it ends a message.
constexpr unsigned continues = 0x40;

/// A failure's first byte.
constexpr char bad_input = 'i', other_failure = 'o';

std::string failure_message(const std::exception_ptr& failure, const std::string& who) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return fmt::format("{}{}: {}", bad_input, who, error.what());
  } catch (const std::bad_alloc&) {
    return fmt::format("{}{}: out of memory", other_failure, who);
  } catch (const std::exception& error) {
    return fmt::format("{}{}: {}", other_failure, who, error.what());
  }
}

std::exception_ptr failure_in(const std::string& message) {
  const std::string text = message.substr(1);
  return message[0] == bad_input ? std::make_exception_ptr(Error("{}", text))
                                 : std::make_exception_ptr(std::runtime_error(text));
}

Switchboard::Clock::duration pause_after(Switchboard::Clock::duration quiet, Pace pace) {
  using Duration = Switchboard::Clock::duration;
  return pace == Pace::prompt && quiet < 2s ? std::clamp<Duration>(quiet / 4, 100us, 1ms)
                                            : std::clamp<Duration>(quiet, 1ms, 4ms);
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string rank_name(Rank rank, const std::string& host) { return fmt::format("rank {} on {}", rank, host); }

std::string Switchboard::Outbox::next_packet() {
  do turn = (turn + 1) % lanes;
  while (messages[turn].empty());
  std::string& message = messages[turn].front();
  const std::size_t start = sent[turn], size = std::min(message.size() - start, packet_bytes);
  const bool is_last = start + size == message.size();
  std::string packet;
  packet.reserve(size + 1);
  packet.append(message, start, size).push_back(static_cast<char>(is_last ? turn : turn | continues));
  bytes -= size;
  sent[turn] = is_last ? 0 : start + size;
  if (is_last) {
    messages[turn].pop_front();
    --count;
  }
  last_taken = Clock::now();
  return packet;
}

Switchboard::Switchboard(Fabric& fabric, Pace pace, Limits limits)
    : fabric_(fabric),
      pace_(pace),
      limits_(limits),
      standings_(fabric.size(), Standing::present),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Switchboard::listen(Topic topic, Listener listener) {
  const auto lane = static_cast<std::size_t>(topic);
  const std::lock_guard calling(calling_[lane]);
  const bool is_empty = !listener.on_message && !listener.on_lost && !listener.on_idle && !listener.on_part;
  listeners_[lane] = is_empty ? nullptr : std::make_shared<const Listener>(std::move(listener));
}

void Switchboard::send(Rank to, Topic topic, std::string bytes) {
  post(to, static_cast<std::size_t>(topic), std::move(bytes));
}

void Switchboard::post(Rank to, std::size_t lane, std::string bytes) {
  {
    const std::lock_guard lock(mutex_);
    if (!passes(to, lane)) return;
    if (to == rank()) {
      deliver(to, lane, std::move(bytes));
    } else {
      Outbox& outbox = outboxes_[to];
      outbox.bytes += bytes.size();
      ++outbox.count;
      outbox.messages[lane].push_back(std::move(bytes));
    }
    is_woken_ = true;
  }
  has_work_.notify_one();
}

void Switchboard::give_up(Rank rank) {
  const std::lock_guard lock(mutex_);
  lose(rank, Standing::given_up);
}

void Switchboard::fail(std::exception_ptr failure) {
  {
    const std::lock_guard lock(mutex_);
    if (failure_) return;
    failure_ = failure;
  }
  if (rank() != head) post(head, failure_lane, failure_message(failure, rank_name(rank(), host_name())));
}

void Switchboard::check() const {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

Switchboard::Standing Switchboard::standing(Rank rank) const {
  const std::lock_guard lock(mutex_);
  return standings_.at(rank);
}

void Switchboard::flush(Clock::duration longest) {
  std::unique_lock lock(mutex_);
  has_flushed_.wait_for(lock, longest, [&] { return outboxes_.empty(); });
}

bool Switchboard::passes(Rank rank, std::size_t lane) const {
  return standings_.at(rank) == Standing::present ||
         (standings_[rank] == Standing::given_up && lane == static_cast<std::size_t>(Topic::control));
}

void Switchboard::deliver(Rank from, std::size_t lane, std::string message) {
  if (lane != failure_lane) {
    inboxes_[lane].push_back({Event::Kind::message, from, std::move(message)});
  } else if (!failure_) {
    failure_ = failure_in(message);
  }
}

void Switchboard::lose(Rank rank, Standing standing) {
  if (standings_.at(rank) == Standing::dead) return;
  outboxes_.erase(rank);
  if (std::exchange(standings_[rank], standing) != Standing::present) return;
  for (std::deque<Event>& inbox : inboxes_) inbox.push_back({Event::Kind::loss, rank});
}

void Switchboard::run(const std::stop_token& stop) {
  for (Clock::time_point last_traffic = Clock::now(); !stop.stop_requested();) {
    bool has_traffic = false;
    try {
      has_traffic = feed();
      has_traffic |= collect();
    } catch (const std::exception&) {
      fail(std::current_exception());
    }
    dispatch();
    if (has_traffic) last_traffic = Clock::now();

    std::unique_lock lock(mutex_);
    if (outboxes_.empty()) has_flushed_.notify_all();
    if (!has_traffic)
      has_work_.wait_for(lock, stop, pause_after(Clock::now() - last_traffic, pace_), [&] { return is_woken_; });
    is_woken_ = false;
  }
}

bool Switchboard::feed() {
  std::vector<std::pair<Rank, std::string>> packets;
  {
    const std::lock_guard lock(mutex_);
    for (auto next = outboxes_.begin(); next != outboxes_.end();) {
      auto& [to, outbox] = *next++;
      Fabric::Load load = fabric_.under_way(to);
      for (; outbox.count > 0 && load.packets < window.packets && load.bytes < window.bytes; ++load.packets)
        load.bytes += packets.emplace_back(to, outbox.next_packet()).second.size();
      // The head is never given up: a job that is suspended as a whole must be able to go on.
      if (to != head && outbox.bytes > limits_.backlog && Clock::now() - outbox.last_taken > limits_.patience) {
        lose(Rank{to}, Standing::given_up);
      } else if (load.packets == 0) {
        outboxes_.erase(Rank{to});
      }
    }
  }
  for (auto& [to, packet] : packets) fabric_.start_sending(to, std::move(packet));
  return !packets.empty();
}

bool Switchboard::collect() {
  Fabric::News news = fabric_.poll();
  for (auto& [from, packet] : news.packets) {
    const auto mark = static_cast<unsigned char>(packet.back());
    packet.pop_back();
    const std::size_t lane = mark & ~continues;
    std::string& message = unfinished_[from].at(lane);
    message.empty() ? message.swap(packet) : void(message += packet);
    const bool is_whole = (mark & continues) == 0;
    std::string whole = is_whole ? std::exchange(message, {}) : "";
    const std::lock_guard lock(mutex_);
    if (!passes(from, lane)) continue;
    if (is_whole) {
      deliver(from, lane, std::move(whole));
    } else if (lane != failure_lane) {
      inboxes_[lane].push_back({Event::Kind::part, from});
    }
  }
  for (const Rank dead : news.deaths) {
    unfinished_.erase(dead);
    const std::lock_guard lock(mutex_);
    lose(dead, Standing::dead);
  }
  return news.has_sent || !news.packets.empty();
}

void Switchboard::dispatch() {
  for (std::size_t lane = 0; lane < inboxes_.size(); ++lane) {
    const std::lock_guard calling(calling_[lane]);
    const std::shared_ptr<const Listener> listener = listeners_[lane];
    if (!listener) continue;
    std::unique_lock lock(mutex_);
    // Only those that are there now, so that a listener that sends to itself does not keep the others waiting.
    for (std::size_t left = inboxes_[lane].size() + 1; left > 0 && listener == listeners_[lane]; --left) {
      Event event;
      if (left > 1) {
        event = std::move(inboxes_[lane].front());
        inboxes_[lane].pop_front();
      }
      lock.unlock();
      try {
        using enum Event::Kind;
        if (event.kind == idle && listener->on_idle) listener->on_idle();
        if (event.kind == loss && listener->on_lost) listener->on_lost(event.from);
        if (event.kind == part && listener->on_part) listener->on_part(event.from);
        if (event.kind == message && listener->on_message) listener->on_message(event.from, std::move(event.message));
      } catch (const std::exception&) {
        fail(std::current_exception());
      }
      lock.lock();
    }
  }
}

}  // namespace motu::cluster
