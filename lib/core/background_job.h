// One piece of work on a thread of its own, for an owner that must not wait for it.
#pragma once

#include <atomic>
#include <stop_token>
#include <thread>
#include <utility>

namespace ldv {

// For one thread at a time. Its end asks the work to stop, and waits for it.
class BackgroundJob {
 public:
  // Waits for earlier work. `work` takes a std::stop_token, and must not throw.
  template <typename Work>
  void start(Work work) {
    wait();
    running_ = true;
    thread_ = std::jthread([this, work = std::move(work)](const std::stop_token& stop) {
      work(stop);
      running_ = false;
    });
  }
  // Once this is false, what the work has written may be read.
  bool is_running() const { return running_; }
  void wait() {
    if (thread_.joinable()) thread_.join();
  }
  void cancel() {
    thread_.request_stop();
    wait();
  }

 private:
  std::atomic<bool> running_ = false;
  std::jthread thread_;
};

}  // namespace ldv
