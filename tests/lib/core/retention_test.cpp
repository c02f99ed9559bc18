#include "core/departures.h"
#include "core/retention_clock.h"
#include "tests/support/test.h"

namespace ldv {
namespace {

constexpr Time kDay = 24 * kHour;

TEST(a_leap_of_the_wall_clock_counts_only_after_a_whole_retention) {
  RetentionClock clock(30 * kDay, kNoTime, 100 * kDay);
  EXPECT_EQ(clock.horizon(101 * kDay, 0), 71 * kDay);
  EXPECT_EQ(clock.horizon(102 * kDay, 40 * kDay), 72 * kDay);
  EXPECT_EQ(clock.horizon(131 * kDay, 40 * kDay), 101 * kDay);
  EXPECT_EQ(clock.horizon(132 * kDay, 40 * kDay), 142 * kDay);
  EXPECT_EQ(clock.horizon(133 * kDay, -5 * kDay), 98 * kDay);
}

TEST(a_start_long_after_the_newest_thing_is_a_leap_too) {
  RetentionClock clock(30 * kDay, 60 * kDay, 100 * kDay);
  EXPECT_EQ(clock.horizon(100 * kDay, 0), 30 * kDay);
  EXPECT_EQ(clock.horizon(130 * kDay, 0), 100 * kDay);
}

TEST(a_list_that_shrinks_loses_nobody_and_one_that_churns_is_bounded) {
  Departures departures;
  for (int i = 0; i < 1000; ++i) EXPECT(!departures.add(std::to_string(i), 1000 - i));
  departures.remove("0");
  EXPECT(!departures.add("new", 1));
  EXPECT_EQ(departures.add("newer", 1), std::optional<std::string>("1"));
  EXPECT_EQ(departures.size(), 1000U);
}

}  // namespace
}  // namespace ldv
