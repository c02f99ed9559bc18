#include "core/thread_pool.h"

#include <atomic>
#include <future>
#include <stdexcept>

#include "tests/support/test.h"

namespace ldv {
namespace {

TEST(every_task_ends_before_a_failure_is_thrown) {
  ThreadPool pool(3);
  std::atomic<int> done = 0;
  const auto task = [&](std::size_t number) {
    ++done;
    if (number == 2) throw std::runtime_error("the third");
  };
  EXPECT_ERROR(pool.for_each(50, task), "the third");
  pool.for_each(2, task);
  pool.for_each(0, task);
  EXPECT_EQ(done.load(), 52);
}

TEST(jobs_wait_for_a_thread_and_none_is_taken_after_the_finish) {
  ThreadPool pool(1);
  std::promise<void> started;
  std::promise<void> released;
  std::atomic<int> done = 0;
  pool.add([&] {
    started.set_value();
    released.get_future().wait();
  });
  started.get_future().wait();
  pool.add([&] { ++done; });
  EXPECT_EQ(pool.backlog(), 1U);
  released.set_value();
  pool.finish();
  pool.add([&] { ++done; });
  EXPECT_EQ(done.load(), 1);
}

}  // namespace
}  // namespace ldv
