#include "alert/baseline.h"

#include "tests/support/test.h"

namespace ldv::alert {
namespace {

constexpr Time kDay = 24 * kHour;
constexpr Time kMonday = 4 * kDay;

class Learner {
 public:
  explicit Learner(const std::string& zone = "UTC") : baseline(zone, tally) {}

  // "usual excess"
  std::string see(Time time, double value) {
    ReadingsBuilder readings;
    readings.add({"a", kNoSeq, time, value});
    const ReadingBatch out = baseline.process(readings.take(), kNoTime);
    return to_text(out[0].field("usual")) + ' ' + to_text(out[0].field("excess"));
  }

  Tally tally;
  Baseline baseline;
};

TEST(usual_comes_from_the_weekday_or_else_from_days_of_its_kind) {
  Learner learner;
  EXPECT_EQ(learner.see(kMonday, 0.4), " ");
  EXPECT_EQ(learner.see(kMonday + kDay, 0.7), "0.4 0.3");
  EXPECT_EQ(learner.see(kMonday + kDay + kHour / 4, 0.7), " ");
  EXPECT_EQ(learner.see(kMonday + 5 * kDay, 0.1), " ");
  EXPECT_EQ(learner.see(kMonday + 6 * kDay, kNullValue), "0.1 ");
  EXPECT_EQ(learner.see(kMonday + 8 * kDay, 0.5), "0.7 -0.2");
}

TEST(one_bad_day_is_not_usual_but_a_lasting_change_becomes_so) {
  Learner learner;
  Time week = kMonday;
  for (const double value : {0.2, 0.9, 0.2}) learner.see(week += 7 * kDay, value);
  EXPECT_EQ(learner.see(week += 7 * kDay, 0.6), "0.2 0.4");
  for (int i = 0; i < 4; ++i) learner.see(week += 7 * kDay, 0.6);
  EXPECT_EQ(learner.see(week + 7 * kDay, 0.6), "0.6 0");
}

// The value is the hour on the local clock, so nothing is ever in excess.
TEST(the_days_on_which_clocks_change_come_out_right) {
  struct Change {
    const char* zone;
    Time at;
    Time offset_before;
    Time offset_after;
  };
  for (const auto& [zone, at, before, after] :
       {Change{"America/Los_Angeles", 1'772'964'000 * kSecond, -8 * kHour, -7 * kHour},
        Change{"America/Los_Angeles", 1'793'523'600 * kSecond, -7 * kHour, -8 * kHour},
        Change{"Australia/Lord_Howe", 1'775'314'800 * kSecond, 11 * kHour, 21 * kHour / 2}}) {
    Learner learner(zone);
    for (Time time = at - 9 * kDay; time < at + 9 * kDay; time += kHour / 12) {
      test::set_context(zone + (' ' + std::to_string(time / kSecond)));
      const Time quarter = (time + (time < at ? before : after)) % kDay / (kHour / 4);
      const double hour = static_cast<double>(quarter) / 4;
      const std::string answer = learner.see(time, hour);
      if (time > at - 2 * kDay) EXPECT_EQ(answer, to_text(hour) + " 0");
    }
  }
}

TEST(what_was_learned_is_saved_and_damage_is_refused) {
  Learner first;
  first.see(kMonday, 0.4);
  first.see(kMonday + kHour, 0.3);
  const std::string saved = first.baseline.save();
  Learner second;
  for (std::size_t size = 0; size < saved.size(); ++size) {
    EXPECT_ERROR(second.baseline.load(saved.substr(0, size)), "cut short");
  }
  second.baseline.load(saved);
  EXPECT_EQ(second.see(kMonday + kDay, 0.4), "0.4 0");
  EXPECT_EQ(second.see(kMonday + kDay + kHour, 0.4), "0.3 0.1");
}

TEST(a_recording_with_no_times_is_warned_of) {
  Learner learner;
  EXPECT_EQ(learner.see(kNoTime, 1), " ");
  EXPECT_EQ(learner.tally["no-time"], 1U);
}

}  // namespace
}  // namespace ldv::alert
