// Threads for work that blocks, made when they are needed.
#pragma once

#include <functional>
#include <mutex>

struct _GThreadPool;

namespace ldv::camera {

// Safe to use from any thread.
class JobPool {
 public:
  explicit JobPool(int most_threads);
  JobPool(const JobPool&) = delete;
  JobPool& operator=(const JobPool&) = delete;
  ~JobPool() { finish(); }

  // `job` must not throw. After finish() it is dropped.
  void add(std::function<void()> job);
  // Jobs that have no thread yet.
  unsigned backlog() const;
  // Waits for every job.
  void finish();

 private:
  mutable std::mutex mutex_;  // Guards `pool_`.
  _GThreadPool* pool_;
};

}  // namespace ldv::camera
