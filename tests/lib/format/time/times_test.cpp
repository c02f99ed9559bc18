#include "format/time/times.h"

#include "tests/support/test.h"

namespace ldv::format {
namespace {

constexpr Time kMidnight = 1'769'817'600 * kSecond;  // 31 January 2026.
constexpr Time kAfternoon = kMidnight + 14 * kHour + 5 * 60 * kSecond;

Time time_of(std::string_view text, const std::string& zone = {}) {
  test::set_context(std::string(text));
  return TimeReader(zone).read(text).value_or(kNoTime);
}

TEST(every_spelling_of_a_time_reads_the_same) {
  for (const char* text : {
           "1769868300",
           "1769868300000",
           "1769868300000000",
           "1769868300000000000",
           "1.7698683e9",
           " 1769868300 ",
           "/Date(1769868300000-0800)/",
           "2026-01-31T14:05:00Z",
           "2026-01-31t14:05:00.000z",
           "2026-01-31 14:05",
           "2026-01-31T15:05+01:00",
           "2026-01-31 06:05:00 -0800",
           "2026-01-31 19:35:00+05:30",
           "2026-01-31 16:05:00+02",
           "2026-01-31 14:05:00 UTC",
           "2026-01-31 14:05:00 +0000 UTC",
           "2026-01-31T15:05:00+01:00[Europe/Paris]",
           "20260131T140500Z",
           "20260131140500",
           "Sat, 31 Jan 2026 14:05:00 GMT",
           "31 Jan 26 09:05 EST",
           "Sat, 31 Jan 2026 06:05 -0800 (PST)",
           "2026/1/31 14:05",
           "1/31/2026 2:05:00 PM",
           "1/31/26 2:05\u202Fpm",
           "31/01/2026 14:05",
           "31.01.2026 14:05:00",
           "31.1.2026 14.05",
           "31-Jan-26 14:05",
           "31-01-2026, 14:05",
           "January 31st, 2026 at 2:05 PM",
           "Saturday, January 31, 2026 2:05:00 PM",
           "Sat Jan 31 14:05:00 2026",
           "Sat Jan 31 09:05:00 EST 2026",
           "Sat Jan 31 03:05:00 PM +0100 2026",
           "31/Jan/2026:15:05:00 +0100",
       }) {
    EXPECT_EQ(time_of(text), kAfternoon);
  }
  EXPECT_EQ(time_of("2026-01-31"), kMidnight);
  EXPECT_EQ(time_of("1/31/2026 12:00 AM"), kMidnight);
  EXPECT_EQ(time_of("2026-01-30T24:00:00"), kMidnight);
  EXPECT_EQ(time_of("14:05", "Asia/Tokyo"), kAfternoon - kMidnight);
}

TEST(times_are_rounded_to_microseconds) {
  EXPECT_EQ(time_of("1769817600.1234565"), kMidnight + 123'457);
  EXPECT_EQ(time_of("1769817600123.456"), kMidnight + 123'456);
  EXPECT_EQ(time_of("2026-01-31T00:00:00,123456789Z"), kMidnight + 123'457);
  EXPECT_EQ(time_of("-0.0000015"), -2);
  EXPECT_EQ(time_of("999999999999999999"), 1'000'000'000'000'000);
}

TEST(what_is_no_time_is_refused) {
  for (const char* text : {"", "soon", "2026-02-30", "2026-13-01", "13/13/2026", "2026-01-31T25:00",
                           "2026-01-31 14:61", "2026-01-31 14:05 XYZ", "2026-01-31 14:5", "1.2.3",
                           "1/31/2026 14:05 PM", "1e30", "nan", "12:", "/Date()/", "2026-01"}) {
    EXPECT_EQ(time_of(text), kNoTime);
  }
}

TEST(the_zone_is_for_times_that_name_none) {
  EXPECT_EQ(time_of("2026-01-31 06:05", "America/Los_Angeles"), kAfternoon);
  EXPECT_EQ(time_of("2026-01-31 16:05", "+02:00"), kAfternoon);
  EXPECT_EQ(time_of("2026-01-31 14:05Z", "Europe/Paris"), kAfternoon);
  EXPECT_EQ(time_of("2026-07-01 02:00", "Europe/Paris"), time_of("2026-07-01"));
  for (const char* zone : {"Mars/Olympus", "UTC+2", "/etc/localtime", "Pacific"}) {
    EXPECT_ERROR(TimeReader(zone), "is unknown");
  }
}

TEST(the_repeated_hour_follows_the_time_before_it) {
  TimeReader reader("Europe/Paris");
  Time wanted = time_of("2026-10-24 23:40");
  for (const char* clock :
       {"01:40", "02:00", "02:20", "02:40", "02:00", "02:20", "02:40", "03:00"}) {
    EXPECT_EQ(reader.read(std::string("2026-10-25 ") + clock), wanted);
    wanted += kHour / 3;
  }
}

}  // namespace
}  // namespace ldv::format
