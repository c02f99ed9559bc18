#include "core/blocking_queue.h"

#include <future>
#include <vector>

#include "tests/support/test.h"

namespace ldv {
namespace {

using Numbers = BlockingQueue<std::vector<int>>;

std::future<int> first_of(Numbers& numbers) {
  return std::async(std::launch::async, [&numbers] {
    auto queue = numbers.lock();
    return queue.wait([&] { return !queue->empty(); }) ? queue->front() : -1;
  });
}

TEST(a_wait_ends_with_an_item_or_an_interruption) {
  Numbers numbers;
  auto waiting = first_of(numbers);
  numbers.set_interrupted(true);
  EXPECT_EQ(waiting.get(), -1);

  numbers.set_interrupted(false);
  waiting = first_of(numbers);
  numbers.lock()->push_back(7);
  EXPECT_EQ(waiting.get(), 7);
}

TEST(an_interruption_wins_over_items_and_keeps_them) {
  Numbers numbers({7});
  numbers.set_interrupted(true);
  EXPECT_EQ(first_of(numbers).get(), -1);
  EXPECT(numbers.lock().wait_uninterrupted([] { return true; }));
  numbers.set_interrupted(false);
  EXPECT_EQ(first_of(numbers).get(), 7);
  EXPECT(!numbers.lock().wait([] { return false; }, 1));
}

}  // namespace
}  // namespace ldv
