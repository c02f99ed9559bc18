// A thread that calls an element back at a time on the pipeline's clock, or as soon as it can.
#pragma once

#include <gst/gst.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "elements/base/element.h"

namespace ldv::gst {

// The thread exists only from the first call to set() until stop(). No lock of the timer is held
// during the callback, so set() may be called from it, and under any other lock.
class Timer {
 public:
  // A time that is due whatever the clock says.
  static constexpr Time kAtOnce = kNoTime;

  // `callback` runs behind the element's exception barrier.
  Timer(Element& element, std::function<void()> callback);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { stop(); }

  // set() does nothing before start() and after stop().
  void start();
  // Fires once, when the LiveClock reaches `time`, unless it is already set for an earlier one.
  void set(Time time);
  // Call when the element's clock may have changed.
  void reschedule();
  // Waits for a callback that is running.
  void stop();

 private:
  void run();
  void wake();

  Element& element_;
  std::function<void()> callback_;
  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  bool running_ = false;
  Time due_ = kNever;
  GstClockID waiting_ = nullptr;
  std::thread thread_;
};

}  // namespace ldv::gst
