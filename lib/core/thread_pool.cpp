#include "core/thread_pool.h"

#include <glib.h>
#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <memory>
#include <utility>

namespace ldv {
namespace {

// A job may start only after for_each() has returned. It then finds no task left.
struct TaskList {
  void work(std::size_t count, const std::function<void(std::size_t)>* task) {
    std::unique_lock lock(mutex);
    while (begun < count) {
      const std::size_t number = begun++;
      std::exception_ptr thrown;
      lock.unlock();
      try {
        (*task)(number);
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      if (thrown) failure = thrown;
      if (++ended == count) all_ended.notify_one();
    }
  }

  std::mutex mutex;  // Guards all below.
  std::condition_variable all_ended;
  std::size_t begun = 0;
  std::size_t ended = 0;
  std::exception_ptr failure;
};

}  // namespace

unsigned usable_processors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return g_get_num_processors();
}

void block_sigpipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

ThreadPool::ThreadPool(unsigned most_threads) : most_threads_(most_threads) {
  const GFunc run = [](gpointer self, gpointer) { static_cast<ThreadPool*>(self)->run_next(); };
  pool_ = g_thread_pool_new(run, nullptr, static_cast<int>(most_threads), FALSE, nullptr);
}

void ThreadPool::add(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  if (pool_ == nullptr) return;
  jobs_.push_back(std::move(job));
  g_thread_pool_push(pool_, this, nullptr);
}

// GLib only supplies the thread. The job comes and goes under our own lock, which TSan can see.
void ThreadPool::run_next() {
  std::unique_lock lock(mutex_);
  std::function<void()> job = std::move(jobs_.front());
  jobs_.pop_front();
  lock.unlock();
  std::exchange(job, nullptr)();
  lock.lock();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  const auto list = std::make_shared<TaskList>();
  const auto work = [list, count, borrowed = &task] { list->work(count, borrowed); };
  for (std::size_t i = 1; i < std::min<std::size_t>(most_threads_, count); ++i) add(work);
  work();
  std::unique_lock lock(list->mutex);
  list->all_ended.wait(lock, [&] { return list->ended == count; });
  if (list->failure) std::rethrow_exception(std::exchange(list->failure, nullptr));
}

unsigned ThreadPool::backlog() const {
  const std::scoped_lock lock(mutex_);
  return jobs_.size();
}

void ThreadPool::finish() {
  std::unique_lock lock(mutex_);
  GThreadPool* pool = std::exchange(pool_, nullptr);
  lock.unlock();
  if (pool != nullptr) g_thread_pool_free(pool, FALSE, TRUE);
  lock.lock();  // Pairs with the end of run_next().
}

}  // namespace ldv
