#pragma once
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace motu::cluster {

/// Does jobs in their order. It is no TBB task, since the tracer may hold all of those threads for minutes.
class JobThread {
 public:
  /// `fail` is given what a job throws.
  explicit JobThread(std::function<void(std::exception_ptr)> fail) : fail_(std::move(fail)) {}

  void add(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    added_.notify_one();
  }

 private:
  void run(const std::stop_token& quit) {
    for (;;) {
      std::unique_lock lock(mutex_);
      added_.wait(lock, quit, [&] { return !jobs_.empty(); });
      if (quit.stop_requested()) return;
      const std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      try {
        job();
      } catch (...) {
        fail_(std::current_exception());
      }
    }
  }

  std::function<void(std::exception_ptr)> fail_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::function<void()>> jobs_;
  std::jthread thread_{[this](const std::stop_token& quit) { run(quit); }};
};

}  // namespace motu::cluster
