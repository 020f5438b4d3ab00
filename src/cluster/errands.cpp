#include "cluster/errands.h"

#include "load/disk_file.h"

namespace motu::cluster {

Errands::Errands(std::function<void(std::exception_ptr)> fail)
    : fail_(std::move(fail)), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Errands::add(Errand errand) {
  const std::lock_guard lock(mutex_);
  if (is_open_) waiting_.push_back(std::move(errand));
  has_errand_.notify_one();
}

void Errands::close() {
  thread_ = {};
  std::deque<Errand> dropped;  // Outside the lock, since what they hold may add errands as it goes.
  const std::lock_guard lock(mutex_);
  is_open_ = false;
  dropped.swap(waiting_);
}

void Errands::run(const std::stop_token& stop) {
  survive_file_size_limit();
  while (true) {
    std::unique_lock lock(mutex_);
    if (!has_errand_.wait(lock, stop, [&] { return !waiting_.empty(); }) || stop.stop_requested()) return;
    const Errand errand = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    try {
      errand(stop);
    } catch (const std::exception&) {
      if (!stop.stop_requested()) fail_(std::current_exception());
    }
  }
}

}  // namespace motu::cluster
