#include "alert/tracker.h"

#include "alert/saved_alerts.h"
#include "tests/lib/view/random_view.h"
#include "tests/support/test.h"

namespace ldv::alert {
namespace {

using Lines = std::vector<std::string>;

std::string line(std::string_view source, std::string_view state, double time, double since,
                 double value) {
  return std::string(source) + ' ' + std::string(state) + " at " + to_text(time) + " since " +
         to_text(since) + ": " + (is_null(value) ? "null" : to_text(value));
}

ReadingBatch readings_of(const std::vector<Alert>& alerts) {
  ReadingsBuilder readings;
  for (const Alert& alert : alerts) add_reading(alert, readings);
  return readings.take();
}

Lines lines_of(const std::vector<Alert>& given) {
  const ReadingBatch alerts = readings_of(given);
  Lines lines;
  for (std::size_t i = 0; i < alerts.size(); ++i) {
    const Reading alert = alerts[i];
    lines.push_back(line(alert.source, to_text(alert.field("state")), to_seconds(alert.time),
                         std::get<double>(alert.field("since")), alert.value));
  }
  return lines;
}

std::set<Time> reports_of(const test::RandomView& view, const std::string& source) {
  std::set<Time> stamps;
  for (const ViewBatch& batch : view.stream) {
    for (const RowChange& change : batch.changes) {
      if (!change.removed && change.row.source.view() == source) stamps.insert(change.row.stamp);
    }
  }
  return stamps;
}

// The rules for one source, looked at every second.
void follow_plainly(const test::RandomView& view, const std::string& source, const Rules& rules,
                    Lines& lines) {
  std::string state = "cleared";
  double value = kNullValue;
  Time over_since = kNever;
  Time under_since = kNever;
  const std::set<Time> reports = reports_of(view, source);
  Time heard = kNoTime;
  for (Time now = 0; now <= *view.times.rbegin(); now += kSecond) {
    const auto become = [&](const char* next, Time since) {
      if (std::exchange(state, next) == next) return;
      lines.push_back(line(source, state, to_seconds(now), to_seconds(since), value));
    };
    const auto check_holds = [&] {
      const auto has_run = [&](Time since, Time hold) {
        return now - hold >= since && (hold == 0 || heard >= since + hold / 2);
      };
      if (has_run(over_since, rules.raise_after)) become("raised", over_since);
      if (has_run(under_since, rules.clear_after)) become("cleared", under_since);
    };
    check_holds();
    const test::PlainView rows = view.log.at(now);
    const bool present = rows.contains(source);
    value = kNullValue;
    if (present) value = rows.at(source).value;
    if (reports.contains(now)) heard = now;
    const bool over = present && value > rules.above;
    over_since = over ? std::min(over_since, now) : kNever;
    under_since = !over && value < rules.clear_below ? std::min(under_since, now) : kNever;
    if (!present && state == "raised") become("no-data", now);
    check_holds();
  }
}

TEST(it_agrees_with_a_plain_state_machine) {
  std::map<State, int> seen;
  for (unsigned seed = 0; seed < 300; ++seed) {
    test::Dice dice(seed);
    const Rules rules = {dice.pick({0.25, 0.625}), dice.pick({0, 1, 4, 15}) * kSecond,
                         dice.pick({0.25, 0.5}), dice.pick({0, 2, 9}) * kSecond};
    const test::RandomView view(dice);
    Tracker tracker(rules, {});
    for (const ViewBatch& batch : view.stream) EXPECT(tracker.process(batch));
    const std::vector<Alert> alerts = tracker.take();
    EXPECT(std::ranges::is_sorted(alerts, {}, &Alert::time));
    std::set<std::string> ids;
    for (const Alert& alert : alerts) {
      ++seen[alert.state];
      EXPECT(ids.insert(alert.id).second);
    }

    Lines wanted;
    for (int i = 0; i < 14; ++i) follow_plainly(view, "s" + std::to_string(i), rules, wanted);
    Lines given = lines_of(alerts);
    for (Lines* lines : {&wanted, &given}) {
      std::ranges::stable_sort(*lines, {},
                               [](const std::string& text) { return text.substr(0, 3); });
    }
    EXPECT_EQ(given, wanted);
  }
  for (const State state : {State::kRaised, State::kCleared, State::kNoData}) {
    EXPECT(seen[state] > 500);
  }
}

// The source "a", under the default rules.
class Road {
 public:
  explicit Road(const std::vector<Alert>& restored = {}) : tracker({}, restored) {}

  Lines at(Time seconds, double value, const Attributes& attributes = {}) {
    if (is_null(value)) {
      writer_.remove("a");
    } else {
      writer_.set({SharedText("a"), value, seconds * kSecond, attributes});
    }
    writer_.close_instant(seconds * kSecond);
    tracker.process(writer_.take());
    return lines_of(last = tracker.take());
  }

  Tracker tracker;
  std::vector<Alert> last;

 private:
  ViewWriter writer_;
};

Attributes muted_until(const Value& time) {
  return AttributesBuilder().add("mute-until", time).build();
}

TEST(a_value_that_hovers_at_the_threshold_for_an_hour_gives_one_alert) {
  test::Dice dice(1);
  Road road;
  std::size_t alerts = 0;
  int crossings = 0;
  for (Time time = 0; time < 3600; time += 30) {
    // In each quarter of an hour it stays over for long enough, and then flutters.
    const bool over = time % 900 < 360 || dice.one_in(2);
    crossings += over ? 0 : 1;
    alerts += road.at(time, over ? 0.66 : 0.64).size();
  }
  EXPECT(crossings > 20);
  EXPECT_EQ(alerts, 1U);
}

TEST(a_row_that_leaves_during_a_jam_is_no_data_and_not_cleared) {
  Road road;
  road.at(0, 0.9);
  road.at(150, 0.9);
  EXPECT_EQ(road.at(400, 0.1), Lines{"a raised at 300 since 0: 0.9"});
  EXPECT_EQ(road.at(430, kNullValue), Lines{"a no-data at 430 since 430: null"});
  EXPECT_EQ(road.at(9000, 0.2), Lines{});
  EXPECT_EQ(road.at(9060, 0.2), Lines{});
  EXPECT_EQ(road.at(9500, 0.1), Lines{"a cleared at 9120 since 9000: 0.2"});
}

TEST(a_hold_with_no_reading_in_its_second_half_waits_for_the_next) {
  Road road;
  road.at(0, 0.9);
  road.at(149, 0.9);
  EXPECT_EQ(road.tracker.next_due(), kNever);
  EXPECT_EQ(road.at(500, 0.8), Lines{"a raised at 500 since 0: 0.8"});
  road.at(510, 0.1);
  EXPECT_EQ(road.at(700, 0.6), Lines{});

  Road failing;
  failing.at(0, 0.9);
  EXPECT_EQ(failing.at(600, kNullValue), Lines{});
}

TEST(an_ending_tells_of_its_jam_and_displaces_no_attribute) {
  const Attributes own = AttributesBuilder().add("peak", std::string_view("Rainier")).build();
  Road road;
  for (const auto& [time, value] : {std::pair{100, 0.7}, {200, 0.95}, {500, 0.8}}) {
    road.at(time, value, own);
  }
  EXPECT(!readings_of(road.last)[0].attributes.find("began"));
  road.at(1000, 0.1, own);
  road.at(1200, 0.1, own);
  const ReadingBatch cleared = readings_of(road.last);
  Lines fields;
  for (const char* name : {"state", "began", "duration", "ldv.peak", "peak"}) {
    fields.push_back(to_text(cleared[0].field(name)));
  }
  EXPECT_EQ(fields, Lines{"cleared", "100", "900", "0.95", "Rainier"});
}

TEST(a_wall_clock_that_is_set_moves_the_times_told_and_no_hold) {
  Road road;
  road.at(0, 0.9);
  road.tracker.set_correction(3600 * kSecond);
  EXPECT_EQ(road.at(200, 0.9), Lines{});
  EXPECT_EQ(road.at(400, 0.1), Lines{"a raised at 3900 since 3600: 0.9"});
  road.tracker.set_correction(0);
  EXPECT_EQ(road.at(600, 0.1), Lines{"a cleared at 600 since 400: 0.1"});
  EXPECT_EQ(road.last.at(0).duration, 400 * kSecond);
}

TEST(a_muted_source_is_raised_only_if_the_jam_outlasts_the_mute) {
  for (const Value& until : {Value(1200.0), Value(std::string_view("1970-01-01T00:20Z"))}) {
    Road road;
    road.at(0, 0.9, muted_until(until));
    EXPECT_EQ(road.at(600, 0.1, muted_until(until)), Lines{});
    EXPECT_EQ(road.at(800, 0.9, muted_until(until)), Lines{});
    EXPECT_EQ(road.at(1000, 0.9, muted_until(until)), Lines{});
    EXPECT_EQ(road.at(2000, 0.9), Lines{"a raised at 1200 since 800: 0.9"});
  }
}

TEST(lifting_a_mute_raises_at_once) {
  Road road;
  road.at(0, 0.9, muted_until(1e6));
  EXPECT_EQ(road.at(500, 0.9), Lines{"a raised at 500 since 0: 0.9"});
}

TEST(a_restored_alert_is_not_raised_again_and_does_end) {
  Road before;
  before.at(0, 0.95);
  before.at(300, 0.9, AttributesBuilder().add("name", std::string_view("A \"1\"")).build());
  const auto open = load_alerts(version_line() + alert_line(before.last.at(0))).open;
  EXPECT(open.at(0).attributes == before.tracker.open_alerts().at(0).attributes);

  Road returning(open);
  EXPECT_EQ(returning.at(1000, kNullValue), Lines{});
  EXPECT_EQ(returning.at(1100, 0.9), Lines{});
  EXPECT_EQ(returning.at(5000, 0.1), Lines{});
  EXPECT_EQ(returning.at(6000, 0.1), Lines{"a cleared at 6000 since 5000: 0.1"});
  EXPECT_EQ(returning.last.at(0).duration, 5000 * kSecond);
  EXPECT_EQ(returning.last.at(0).peak, 0.95);

  Road gone(open);
  gone.at(1000, kNullValue);
  EXPECT_EQ(gone.at(5000, kNullValue), Lines{"a no-data at 1600 since 1000: null"});
}

TEST(a_source_with_no_data_for_a_month_is_forgotten_also_across_a_restart) {
  constexpr Time kDaySeconds = 86'400;
  Road before;
  for (const Time time : {0, 300}) before.at(time, 0.9);
  before.at(400, kNullValue);
  Road after(load_alerts(version_line() + alert_line(before.tracker.open_alerts().at(0))).open);
  after.at(29 * kDaySeconds, kNullValue);
  EXPECT_EQ(after.tracker.open_alerts().size(), 1U);
  after.at(31 * kDaySeconds, kNullValue);
  EXPECT(after.tracker.open_alerts().empty());
}

TEST(sources_that_never_return_do_not_pile_up) {
  Tracker tracker({.raise_after = 0}, {});
  ViewWriter writer;
  for (Time round = 0; round < 13; ++round) {
    writer.remove_all();
    for (int i = 0; i < 10'000; ++i)
      writer.set({SharedText(std::to_string(round * 10'000 + i)), 1});
    writer.close_instant(round);
    tracker.process(writer.take());
    tracker.take();
  }
  const auto open = tracker.open_alerts();
  EXPECT(open.size() <= Tracker::kMostLost + 20'000);
  EXPECT(open.at(0).source != "0");
}

}  // namespace
}  // namespace ldv::alert
