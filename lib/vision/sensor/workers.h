// Threads that share out a numbered list of tasks.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace ldv::vision {

// The processors that this process may run on.
unsigned usable_processors();

class Workers {
 public:
  // `count` includes the caller of run(). The others start when they are first needed.
  explicit Workers(unsigned count) : count_(count) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  // Calls `task` with each number below `tasks`, and waits for all. Tasks begin in order, so one
  // may wait for an earlier one. If any throw, one of the exceptions is thrown at the end.
  void run(std::size_t tasks, const std::function<void(std::size_t)>& task);

 private:
  void serve();
  void work(std::unique_lock<std::mutex>& lock);

  unsigned count_;
  std::vector<std::thread> threads_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable work_came_;
  std::condition_variable work_ended_;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::size_t tasks_ = 0;
  std::size_t begun_ = 0;
  std::size_t ended_ = 0;
  std::exception_ptr failure_;
  bool closing_ = false;
};

}  // namespace ldv::vision
