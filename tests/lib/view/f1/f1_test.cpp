#include "tests/lib/view/replay.h"
#include "tests/support/test.h"
#include "tests/support/view_log.h"

namespace ldv::test {
namespace {

const std::vector<std::string> kF1Operators = {
    "average",  "sum",    "min",     "max",          "stddev",           "count",
    "current",  "median", "slope",   "percentile:0", "percentile:100",   "percentile:37.5",
    "ewma:0.3", "ewma:1", "trend:1", "trend:3",      "moving-average:1", "moving-average:4"};

ViewLog run(const std::vector<WindowBatch>& stream, const std::string& op) {
  F1 f1(f1_spec(op));
  ViewLog log;
  for (const WindowBatch& batch : stream) log.add(*f1.process(batch));
  return log;
}

void compare_every_operator(Dice& dice, const Recording& recording, const Rules& rules) {
  const auto stream = replay(dice, recording, rules);
  const PlainWindow plain(recording, rules);
  for (const std::string& op : kF1Operators) {
    const ViewLog log = run(stream, op);
    log.expect(plain.instants(), [&](Time time) { return plain.f1(op, time); });
    for (const Time time : log.instants()) {
      for (const auto& [source, row] : plain.f1(op, time)) {
        EXPECT(log.at(time)[source].city == row.city && log.at(time)[source].stamp == row.stamp);
      }
    }
  }
}

TEST(every_f1_operator_equals_its_plain_twin) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const Rules rules = dice.rules();
    compare_every_operator(dice, dice.recording(120), rules);
  }
}

TEST(results_survive_outliers_of_any_size) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Dice dice(seed);
    Recording recording = dice.recording(150, 2);
    const double usual = dice.pick({0.1, 1e-170, 1e170});
    const double offset = dice.pick({0.0, 1e7});
    for (PlainReading& reading : recording) {
      reading.value = (reading.value + offset) * usual;
      if (dice.one_in(25)) reading.value = dice.pick({1e300, -3e299, 7e150, 1e18, 12345.678});
    }
    compare_every_operator(dice, recording, {.ttl = 15 * kSecond, .tau = kSecond});
  }
}

TEST(a_steady_source_gives_exactly_its_value_and_no_trend) {
  Recording recording;
  for (int i = 0; i < 300; ++i) {
    recording.push_back(
        {"a", kNoSeq, 1'767'225'600 * kSecond + i * 333'333, i < 50 ? i * 0.37 : 0.1});
  }
  Dice dice(1);
  const auto stream = replay(dice, recording, {.ttl = 7 * kSecond});
  for (const auto& [op, wanted] : std::map<std::string, double>{{"average", 0.1},
                                                                {"ewma:0.2", 0.1},
                                                                {"moving-average:3", 0.1},
                                                                {"stddev", 0},
                                                                {"trend:3", 0},
                                                                {"slope", 0}}) {
    set_context(op);
    const ViewLog log = run(stream, op);
    for (int i = 200; i < 300; ++i) EXPECT_EQ(log.at(recording[i].time).at("a").value, wanted);
  }
}

TEST(a_late_branch_is_right_from_its_key_frame_on) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const Rules rules = dice.rules();
    const Recording recording = dice.recording(100);
    const auto stream = replay(dice, recording, rules);
    const std::string& op = kF1Operators[seed % kF1Operators.size()];

    // It joins late, and later loses a batch as behind a leaky queue.
    F1 f1(f1_spec(op));
    ViewLog log;
    const int joins = dice.below(static_cast<int>(stream.size()) - 1);
    for (std::size_t i = joins; i < stream.size(); ++i) {
      if (i == joins + 8U && i + 2 < stream.size()) continue;
      if (const auto out = f1.process(stream[i])) log.add(*out);
    }
    log.add(f1.key());
    const PlainWindow plain(recording, rules);
    log.expect({}, [&](Time time) { return plain.f1(op, time); });
    expect_same(log.latest(), plain.f1(op, *plain.instants().rbegin()), kNever);
  }
}

TEST(a_new_operator_sees_the_whole_window) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const Rules rules = dice.rules();
    const Recording recording = dice.recording(100);
    const PlainWindow plain(recording, rules);
    std::string op = "average";
    F1 f1(f1_spec(op));
    ViewLog log;
    for (const WindowBatch& batch : replay(dice, recording, rules)) {
      if (dice.one_in(5))
        f1.change(f1_spec(op = kF1Operators[dice.below(std::ssize(kF1Operators))]));
      const ViewBatch out = *f1.process(batch);
      log.add(out);
      for (const auto& instant : out.instants) {
        expect_same(log.at(instant.time), plain.f1(op, instant.time), instant.time);
      }
    }
  }
}

TEST(a_missing_field_is_named_with_those_that_there_are) {
  AttributesBuilder attributes;
  attributes.add("speed", 61.0).add("road", "I-5").add("flow", 3.0).add("excess", Null());
  ReadingsBuilder builder;
  builder.add({.source = "a", .time = 0, .attributes = attributes.view()});
  Tally tally;
  const auto stream = replay({builder.take()}, {}, tally);
  const auto complaint = [&](const std::string& op, const std::string& field) {
    F1 f1(f1_spec(op, field));
    for (const WindowBatch& batch : stream) f1.process(batch);
    return f1.missing_field(1).value_or("none");
  };
  EXPECT_EQ(
      complaint("average", "value"),
      "no reading has a numeric field \"value\"; they have flow, speed. Set field to one of them.");
  EXPECT_EQ(complaint("average", "excess"), "the field \"excess\" has only been null so far.");
  EXPECT_EQ(complaint("trend:3", "speed"), "none");
  EXPECT_EQ(complaint("count", "value"), "none");
}

TEST(a_bad_f1_operator_is_refused_with_the_way_out) {
  EXPECT_ERROR(f1_spec("mean"), "unknown operator \"mean\". Set op to one of average, sum");
  EXPECT_ERROR(f1_spec("trend"), "trend takes a whole number from 1");
  EXPECT_ERROR(f1_spec("trend:1.5"), "op=trend:1.5");
  EXPECT_ERROR(f1_spec("percentile:101"), "from 0 to 100");
  EXPECT_ERROR(f1_spec("ewma:2"), "from 0 to 1");
  EXPECT_ERROR(f1_spec("average:3"), "no argument");
}

}  // namespace
}  // namespace ldv::test
