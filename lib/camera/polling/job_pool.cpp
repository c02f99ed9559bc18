#include "camera/polling/job_pool.h"

#include <glib.h>

#include <memory>
#include <utility>

namespace ldv::camera {
namespace {

using Job = std::function<void()>;

void run(gpointer job, gpointer /*pool_data*/) {
  (*std::unique_ptr<Job>(static_cast<Job*>(job)))();
}

}  // namespace

JobPool::JobPool(int most_threads)
    : pool_(g_thread_pool_new(run, nullptr, most_threads, FALSE, nullptr)) {}

void JobPool::add(Job job) {
  const std::scoped_lock lock(mutex_);
  if (pool_ != nullptr) g_thread_pool_push(pool_, new Job(std::move(job)), nullptr);
}

unsigned JobPool::backlog() const {
  const std::scoped_lock lock(mutex_);
  return pool_ != nullptr ? g_thread_pool_unprocessed(pool_) : 0;
}

void JobPool::finish() {
  std::unique_lock lock(mutex_);
  GThreadPool* pool = std::exchange(pool_, nullptr);
  lock.unlock();
  if (pool != nullptr) g_thread_pool_free(pool, FALSE, TRUE);
}

}  // namespace ldv::camera
