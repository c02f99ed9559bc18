#include "vision/sensor/workers.h"

#include <sched.h>

#include <algorithm>
#include <utility>

namespace ldv::vision {

unsigned usable_processors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

Workers::~Workers() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  work_came_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::run(std::size_t tasks, const std::function<void(std::size_t)>& task) {
  while (threads_.size() + 1 < std::min<std::size_t>(count_, tasks)) {
    threads_.emplace_back([this] { serve(); });
  }
  std::unique_lock lock(mutex_);
  task_ = &task;
  tasks_ = tasks;
  begun_ = ended_ = 0;
  if (tasks > 1) work_came_.notify_all();
  work(lock);
  work_ended_.wait(lock, [this] { return ended_ == tasks_; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::serve() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    work(lock);
    work_came_.wait(lock, [this] { return closing_ || begun_ < tasks_; });
  }
}

void Workers::work(std::unique_lock<std::mutex>& lock) {
  while (begun_ < tasks_) {
    const std::size_t number = begun_++;
    std::exception_ptr failure;
    lock.unlock();
    try {
      (*task_)(number);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) failure_ = failure;
    if (++ended_ == tasks_) work_ended_.notify_one();
  }
}

}  // namespace ldv::vision
