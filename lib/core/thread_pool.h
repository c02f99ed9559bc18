// Threads for work that blocks or can be shared out. They are made when they are needed.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>

struct _GThreadPool;

namespace ldv {

// The processors that this process may run on.
unsigned usable_processors();
// On this thread, a write to a closed socket then only fails.
void block_sigpipe();

// Safe to use from any thread.
class ThreadPool {
 public:
  static constexpr unsigned kUnlimited = 1U << 30U;

  explicit ThreadPool(unsigned most_threads);
  ~ThreadPool() { finish(); }

  // `job` must not throw. After finish() it is dropped.
  void add(std::function<void()> job);
  // Calls `task` with each number below `count`, and waits for all. The caller works as one of the
  // threads. Tasks begin in order, so one may wait for an earlier one. If any throw, one of the
  // exceptions is thrown at the end.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);
  // Jobs that have no thread yet.
  unsigned backlog() const;
  // Waits for every job.
  void finish();

 private:
  void run_next();

  const unsigned most_threads_;
  mutable std::mutex mutex_;  // Guards all below.
  std::deque<std::function<void()>> jobs_;
  _GThreadPool* pool_;
};

}  // namespace ldv
