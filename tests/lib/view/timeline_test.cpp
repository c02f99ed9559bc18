#include "view/timeline.h"

#include <vector>

#include "tests/support/test.h"
#include "view/interval_mean.h"

namespace ldv {
namespace {

std::vector<Time> played(Timeline& timeline, bool reversed, std::vector<Time> positions) {
  timeline.begin_stretch(reversed);
  for (Time& position : positions) position = timeline.at(position, 10).time;
  return positions;
}

TEST(time_is_the_position_until_that_goes_back) {
  Timeline timeline;
  EXPECT_EQ(played(timeline, false, {50, 60}), std::vector<Time>{50, 60});
  EXPECT_EQ(played(timeline, false, {90, 100}), std::vector<Time>{90, 100});
  EXPECT_EQ(played(timeline, false, {0, 10}), std::vector<Time>{110, 120});
  EXPECT_EQ(played(timeline, true, {500, 490, 470}), std::vector<Time>{130, 140, 160});
}

TEST(an_interval_ends_with_its_last_frame_or_else_with_the_next) {
  std::vector<std::pair<Time, double>> means;
  IntervalMean mean([&](Time time, double value) { means.emplace_back(time, value); });
  for (const Time time : {0, 33'333, 66'666}) mean.add(time, 33'333, 3, 100'000);
  EXPECT_EQ(means.size(), 1U);
  for (const Time time : {100'000, 150'000, 200'000})
    mean.add(time, 0, time == 150'000 ? 2 : 1, 100'000);
  mean.finish();
  EXPECT_EQ(means, decltype(means){{100'000, 3}, {150'000, 1.5}, {200'000, 1}});
}

}  // namespace
}  // namespace ldv
