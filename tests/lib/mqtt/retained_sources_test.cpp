#include "mqtt/retained_sources.h"

#include "tests/support/test.h"

namespace ldv::mqtt {
namespace {

std::string gone_at(RetainedSources& sources, Time now) {
  std::string topics;
  for (const auto& gone : sources.take_gone(now)) {
    for (const std::string& topic : gone.topics) topics += topic;
  }
  return topics;
}

TEST(a_camera_that_has_left_goes_with_its_zones_and_a_quiet_sensor_stays) {
  RetainedSources sources(false);
  for (const char* source : {"a", "a/north", "ab", "back"}) sources.note_heard(source, source, 0);
  sources.note_departure("a");
  sources.note_departure("back");
  sources.note_heard("back", "back", 0);
  EXPECT_EQ(gone_at(sources, Departures::kLongGone - kHour), "");
  EXPECT_EQ(gone_at(sources, Departures::kLongGone), "aa/north");
}

TEST(silence_adds_up_over_runs_and_time_between_them_does_not_count) {
  RetainedSources first(true);
  first.note_heard("a", "x", 0);
  RetainedSources second(true);
  const Time start = 9 * Departures::kLongGone;
  second.load(first.save(Departures::kLongGone - kHour), start);
  EXPECT_EQ(gone_at(second, start), "");
  EXPECT_EQ(gone_at(second, start + kHour), "x");
}

}  // namespace
}  // namespace ldv::mqtt
