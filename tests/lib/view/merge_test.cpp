#include "view/merge.h"

#include <algorithm>

#include "tests/support/plain_model.h"
#include "tests/support/test.h"

namespace ldv::test {
namespace {

using Order = std::vector<std::pair<Time, std::string>>;

// The inputs take turns at random.
Order merged(Dice& dice, const std::vector<Recording>& inputs) {
  Merge merge;
  std::map<std::size_t, std::vector<ReadingBatch>> left;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    merge.open(i);
    std::ranges::reverse(left[i] = dice.cut(inputs[i]));
  }
  Order order;
  while (!left.empty()) {
    const auto input = std::next(left.begin(), dice.below(std::ssize(left)));
    merge.add(input->first, std::make_shared<ReadingBatch>(input->second.back()));
    input->second.pop_back();
    if (input->second.empty()) merge.end(left.extract(input).key());
    const ReadingBatch batch = merge.take(false);
    for (std::size_t i = 0; i < batch.size(); ++i)
      order.emplace_back(batch[i].time, batch[i].source);
  }
  return order;
}

TEST(recordings_come_out_in_time_order) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    std::vector<Recording> inputs(3);
    Order wanted;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      for (Time time = dice.below(50); !dice.one_in(30); time += dice.below(3)) {
        inputs[i].push_back({std::to_string(i), kNoSeq, time});
        wanted.emplace_back(time, std::to_string(i));
      }
    }
    std::ranges::sort(wanted);
    EXPECT_EQ(merged(dice, inputs), wanted);
  }
}

TEST(one_wrong_clock_does_not_hold_up_its_input) {
  constexpr Time kWrong = 1'000'000 * kSecond;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    EXPECT_EQ(merged(dice, {{{"a", kNoSeq, 1}, {"a", kNoSeq, kWrong}, {"a", kNoSeq, 3}},
                            {{"b", kNoSeq, 2}, {"b", kNoSeq, 4}}}),
              Order{{1, "a"}, {2, "b"}, {kWrong, "a"}, {3, "a"}, {4, "b"}});
  }
}

}  // namespace
}  // namespace ldv::test
