// Requests for a key frame, as the owner of a state keeps them.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace ldv::gst {

// A key frame takes time in proportion to the state, so they are spaced out. That is in real time,
// not the pipeline's: it is the processor that is being spared.
class KeyRequests {
 public:
  void add() { wanted_ = true; }
  void clear() { wanted_ = false; }

  // Whether to push one now.
  bool take() {
    if (!wanted_ || Clock::now() < allowed_.load()) return false;
    wanted_ = false;
    allowed_ = Clock::now() + kSpacing;
    return true;
  }
  bool wanted() const { return wanted_; }
  // For a thread that holds no lock.
  void wait_until_allowed() const {
    if (wanted_) std::this_thread::sleep_until(allowed_.load());
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kSpacing{50};

  std::atomic<bool> wanted_ = false;
  std::atomic<Clock::time_point> allowed_;
};

}  // namespace ldv::gst
