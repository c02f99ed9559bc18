// Items on their way between threads, with waits that a flush or a change of state can interrupt.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "core/time.h"

namespace ldv {

// `Items` is whatever holds them, with any totals that go with it: each user has its own rules for
// order, merging and limits. It can be reached only through the lock. Waits are in real time.
//
//   auto queue = queue_.lock();
//   if (queue.wait([&] { return !queue->empty(); })) queue->pop_front();
template <typename Items>
class BlockingQueue {
 public:
  // Whoever waits looks again once this has gone.
  class Locked {
   public:
    explicit Locked(BlockingQueue& queue) : queue_(queue), lock_(queue.mutex_) {}
    ~Locked() { queue_.changed_.notify_all(); }

    Items& operator*() const { return queue_.items_; }
    Items* operator->() const { return &queue_.items_; }
    bool interrupted() const { return queue_.interrupted_; }

    // False if the queue is interrupted, even when it is ready too, or if `patience` runs out.
    bool wait(const auto& is_ready, Time patience = kNever) {
      const auto is_over = [&] { return interrupted() || is_ready(); };
      return wait_uninterrupted(is_over, patience) && !interrupted();
    }
    // For a thread of our own, which goes on working during a flush.
    bool wait_uninterrupted(const auto& is_ready, Time patience = kNever) {
      queue_.changed_.notify_all();
      if (patience == kNever) return queue_.changed_.wait(lock_, is_ready), true;
      return queue_.changed_.wait_for(lock_, std::chrono::microseconds(patience), is_ready);
    }

   private:
    BlockingQueue& queue_;
    std::unique_lock<std::mutex> lock_;
  };

  BlockingQueue() = default;
  explicit BlockingQueue(Items items) : items_(std::move(items)) {}

  Locked lock() { return Locked(*this); }
  // Returns what `look` finds, and wakes nobody.
  auto read(const auto& look) const {
    const std::scoped_lock lock(mutex_);
    return look(items_);
  }
  void set_interrupted(bool interrupted) {
    const Locked locked(*this);
    interrupted_ = interrupted;
  }

 private:
  mutable std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  Items items_{};
  bool interrupted_ = false;
};

}  // namespace ldv
