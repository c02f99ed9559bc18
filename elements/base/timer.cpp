#include "elements/base/timer.h"

#include "elements/base/live_clock.h"

namespace ldv::gst {

Timer::Timer(Element& element, std::function<void()> callback)
    : element_(element), callback_(std::move(callback)) {}

void Timer::start() {
  const std::scoped_lock lock(mutex_);
  running_ = true;
  due_ = kNever;
}

void Timer::set(Time time) {
  const std::scoped_lock lock(mutex_);
  if (!running_ || time >= due_) return;
  due_ = time;
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  wake();
}

void Timer::reschedule() {
  const std::scoped_lock lock(mutex_);
  wake();
}

void Timer::stop() {
  std::thread thread;
  {
    const std::scoped_lock lock(mutex_);
    running_ = false;
    thread = std::move(thread_);
    wake();
  }
  if (thread.joinable()) thread.join();
}

void Timer::wake() {
  if (waiting_ != nullptr) gst_clock_id_unschedule(waiting_);
  changed_.notify_one();
}

void Timer::run() {
  std::unique_lock lock(mutex_);
  while (running_) {
    if (due_ == kNever) {
      changed_.wait(lock);
      continue;
    }
    const LiveClock clock(element_.gst());
    if (due_ <= clock.now()) {
      due_ = kNever;
      lock.unlock();
      if (!element_.failed()) element_.guard(callback_);
      lock.lock();
      continue;
    }
    GstClockID id = gst_clock_new_single_shot_id(clock.gst(), clock.clock_time(due_));
    waiting_ = id;
    lock.unlock();
    gst_clock_id_wait(id, nullptr);
    lock.lock();
    waiting_ = nullptr;
    gst_clock_id_unref(id);
  }
}

}  // namespace ldv::gst
