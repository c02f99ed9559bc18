#include "core/tally.h"

#include <vector>

#include "tests/support/test.h"

namespace ldv {
namespace {

struct KeptLog : DebugLog::Hook {
  bool is_on() const override { return on; }
  void write(const std::string& message, SourceLocation /*where*/) const override {
    lines.push_back(message);
  }

  bool on = false;
  mutable std::vector<std::string> lines;
};

TEST(a_cause_warns_again_only_after_a_quiet_hour) {
  Time now = 0;
  std::vector<Time> warned_at;
  Tally tally([&](const std::string&, SourceLocation) { warned_at.push_back(now); },
              [&] { return now; }, {});
  for (const Time time : {Time{0}, kHour - 1, 2 * kHour - 2, 3 * kHour - 2, 3 * kHour}) {
    now = time;
    tally.drop("late", [] { return "late"; });
  }
  EXPECT_EQ(warned_at, std::vector<Time>{0, 3 * kHour - 2});
  EXPECT_EQ(tally["late"], 5U);
}

TEST(later_cases_are_put_into_words_only_for_a_log_that_is_on) {
  KeptLog log;
  Tally tally([](const std::string&, SourceLocation) {}, [] { return 0; }, DebugLog(log));
  int worded = 0;
  for (const bool on : {false, false, true}) {
    log.on = on;
    tally.count("sent", 2);
    tally.drop("late", [&] { return "case " + std::to_string(++worded); });
  }
  EXPECT_EQ(log.lines, std::vector<std::string>{"sent +2", "late +1: case 2"});
}

}  // namespace
}  // namespace ldv
