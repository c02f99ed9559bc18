#include "simulation/simulated_sensors.h"
#include "tests/lib/view/replay.h"
#include "tests/support/test.h"
#include "tests/support/view_log.h"
#include "view/window/window_events.h"

namespace ldv::test {
namespace {

constexpr Time kS = kSecond;

// A live window, and `op` of what it holds.
class Live {
 public:
  explicit Live(const WindowSpec& spec, const std::string& op = "count")
      : window(spec, tally), f1_(f1_spec(op)) {}

  void receive(Time time, const Reading& reading) {
    builder_.add(reading);
    window.offer(builder_.take(), 0, {&time, 1});
  }
  // As "a=2 b=1 ".
  std::string view(Time time) {
    window.advance(time);
    log_.add(*f1_.process(window.take()));
    std::string text;
    for (const auto& [source, row] : log_.latest()) text += source + "=" + to_text(row.value) + " ";
    return text;
  }

  Tally tally;
  Window window;

 private:
  ReadingsBuilder builder_;
  F1 f1_;
  ViewLog log_;
};

Tally::Counts counts(const std::vector<double>& times, double ttl = 10) {
  Recording recording;
  for (const double time : times) {
    recording.push_back({"a", kNoSeq, std::isnan(time) ? kNoTime : from_seconds(time), 1});
  }
  Tally tally;
  replay(Dice(1).cut(recording), {.ttl = from_seconds(ttl)}, tally);
  return tally.counts();
}

TEST(a_reading_that_a_log_delivers_late_expires_by_its_stamp) {
  Live live({.ttl = 10 * kS});
  live.receive(0, {.source = "a"});
  EXPECT_EQ(live.view(15 * kS), "");
  live.receive(2 * kS, {.source = "gone"});
  live.receive(8 * kS, {.source = "b"});
  EXPECT_EQ(live.view(15 * kS), "b=1 ");
  EXPECT_EQ(live.view(18 * kS - 1), "b=1 ");
  EXPECT_EQ(live.view(18 * kS), "");
}

TEST(one_wrong_clock_does_not_empty_the_window) {
  using Counts = Tally::Counts;
  EXPECT_EQ(counts({0, 1, 5000, 2, 3}),
            Counts{{Counter("admitted"), 4}, {Counter("too-early"), 1}});
  EXPECT_EQ(counts({5000, 1, 2}), Counts{{Counter("admitted"), 2}, {Counter("too-early"), 1}});
  EXPECT_EQ(counts({0, 1, 5000, 5001}), Counts{{Counter("admitted"), 4}});
  EXPECT_EQ(counts({0, 1, 5000}), Counts{{Counter("admitted"), 3}});
  EXPECT_EQ(counts({20, 30, 20, 19.999999}),
            Counts{{Counter("admitted"), 3}, {Counter("too-late"), 1}});
}

TEST(a_recording_that_cannot_be_replayed_is_refused) {
  EXPECT_ERROR(counts({0, 20, 40, 60, 80, 0, 20, 40, 60, 80}), "sort=true");
  EXPECT_ERROR(counts({0, 1, 2, 3, 4, 0, 1, 2, 3, 4}, 600), "sort=true");
  EXPECT_ERROR(counts({100, 80, 60, 40, 20, 0}), "sort=true");
  EXPECT_ERROR(counts({kNoValue, kNoValue}), "interval");
}

TEST(clocks_that_disagree_a_little_are_no_disorder) {
  std::vector<double> times;
  for (int i = 0; i < 100; ++i) times.insert(times.end(), {i + 0.5, i + 0.0});
  EXPECT_EQ(counts(times).at("admitted"), 200U);
}

TEST(a_live_window_says_when_it_must_be_woken) {
  Live live({.ttl = 10 * kS, .tau = 4 * kS}, "current");
  EXPECT_EQ(live.window.next_instant(), kNever);
  live.receive(100 * kS, {.source = "a", .value = 7});
  EXPECT_EQ(live.view(100 * kS), "a=7 ");
  EXPECT_EQ(live.window.next_instant(), 104 * kS);
  EXPECT_EQ(live.view(104 * kS - 1), "a=7 ");
  EXPECT_EQ(live.view(104 * kS), "");
  EXPECT_EQ(live.window.next_instant(), 110 * kS);
  live.view(110 * kS);
  EXPECT_EQ(live.window.next_instant(), kNever);
}

TEST(topic_is_compared_as_text) {
  Live live({.topic = "5"});
  live.receive(0, {.source = "a", .attributes = AttributesBuilder().add("topic", 5.0).view()});
  live.receive(0, {.source = "b", .attributes = AttributesBuilder().add("topic", "5").view()});
  live.receive(0, {.source = "c", .attributes = AttributesBuilder().add("topic", "6").view()});
  live.receive(0, {.source = "d"});
  EXPECT_EQ(live.view(0), "a=1 b=1 ");
  EXPECT_EQ(live.tally["unmatched"], 2U);
}

// The twin is a list that is filtered at each step.
TEST(rules_may_change_at_any_time) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    Rules rules = dice.rules();
    rules.step = 0;
    const std::string op = seed % 2 == 0 ? "count" : "current";
    Live live(spec_of(rules), op);
    Recording held;
    for (Time now = 0; now < 80 * kS; now += dice.below(3) * kS) {
      live.window.advance(now);
      std::erase_if(held, [&](const auto& reading) { return reading.time + rules.ttl <= now; });
      if (dice.one_in(5)) {
        rules = dice.rules();
        rules.step = 0;
        live.window.change(spec_of(rules));
        std::erase_if(held, [&](const auto& reading) { return reading.time + rules.ttl <= now; });
      }
      const PlainReading reading = {dice.pick({"a", "b", "c"}), kNoSeq, now, 1.0 * dice.below(9),
                                    dice.pick({"Oslo", "Lima"})};
      live.receive(now, {.source = reading.source,
                         .value = reading.value,
                         .attributes = AttributesBuilder().add("city", reading.city).view()});
      if (rules.only_city.empty() || reading.city == rules.only_city) held.push_back(reading);

      std::string wanted;
      for (const auto& [source, row] : PlainWindow(held, {rules.ttl, rules.tau}).f1(op, now)) {
        wanted += source + "=" + to_text(row.value) + " ";
      }
      EXPECT_EQ(live.view(now), wanted);
    }
  }
}

TEST(past_a_limit_a_live_window_drops_and_recovers) {
  Live live({.ttl = 10 * kS, .max_sources = 2, .max_bytes = 2000, .drop_past_limits = true});
  for (const char* source : {"a", "b", "c", "a"}) live.receive(0, {.source = source});
  EXPECT_EQ(live.view(0), "a=2 b=1 ");
  EXPECT_EQ(live.tally["over-max-sources"], 1U);

  const std::string large(3000, 'x');
  live.receive(kS, {.source = "a", .attributes = AttributesBuilder().add("note", large).view()});
  live.receive(kS, {.source = "b"});
  EXPECT_EQ(live.tally["over-max-bytes"], 1U);
  live.view(11 * kS);
  live.receive(11 * kS, {.source = "c"});
  EXPECT_EQ(live.view(11 * kS), "c=1 ");
}

TEST(past_a_limit_a_recording_is_refused) {
  Live live({.max_sources = 1});
  live.receive(0, {.source = "a"});
  EXPECT_ERROR(live.receive(0, {.source = "b"}), "limit of 1 sources");
}

TEST(windows_of_many_chunks_equal_their_twin) {
  for (const Time step : {kS / 2, 7 * kS}) {
    simulation::SimulatedSensors sensors({.sources = 40, .rate = 50, .lifetime = 2.5}, 0);
    Recording recording;
    while (sensors.next_time() < 16 * kS) {
      const ReadingBatch batch = sensors.take(16 * kS);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        recording.push_back({std::string(batch[i].source), kNoSeq, batch[i].time, batch[i].value});
      }
    }
    Dice dice(3);
    const Rules rules = {.ttl = 3 * kS, .tau = kS, .step = step};
    F1 f1(f1_spec("average"));
    ViewLog log;
    for (const WindowBatch& batch : replay(dice, recording, rules)) log.add(*f1.process(batch));
    const PlainWindow plain(recording, rules);
    log.expect(plain.instants(), [&](Time time) { return plain.f1("average", time); });
  }
}

TEST(a_long_run_of_instants_comes_in_small_batches) {
  Recording recording;
  for (int i = 0; i < 3000; ++i) recording.push_back({"a", kNoSeq, i, 1});
  recording.push_back({"b", kNoSeq, 2 * kS, 1});
  Dice dice(1);
  F1 f1(f1_spec("count"));
  ViewLog log;
  for (const WindowBatch& batch : replay(dice, recording, {.ttl = kS})) {
    EXPECT(batch.instants.size() <= 512);
    log.add(*f1.process(batch));
  }
  for (int i = 0; i < 2999; ++i) EXPECT_EQ(log.at(kS + i).at("a").value, 2999 - i);
}

TEST(operator_chains_share_the_readings_and_let_go_of_them) {
  Tally tally;
  Window window({.ttl = 10 * kS}, tally);
  const ReadingBatch readings =
      simulation::SimulatedSensors({.sources = 100, .rate = 50}, 0).take(kS);
  window.offer(readings, 0, readings.times);
  window.advance(kS);
  std::vector<std::unique_ptr<F1>> chains;
  std::weak_ptr<const Chunk> chunk;
  {
    const WindowBatch batch = window.take();
    chunk = batch.chunks.at(0);
    for (int i = 0; i < 100; ++i) {
      chains.emplace_back(std::make_unique<F1>(f1_spec("average")))->process(batch);
    }
  }
  EXPECT(chunk.use_count() > 100);
  window.advance(20 * kS);
  const WindowBatch batch = window.take();
  for (const auto& chain : chains) chain->process(batch);
  EXPECT(chunk.expired());
}

TEST(events_follow_each_reading) {
  const Recording recording = {{"a", kNoSeq, 0, 1},
                               {"a", kNoSeq, 1 * kS, 1},
                               {"b", kNoSeq, 2 * kS, 1},
                               {"b", kNoSeq, 12 * kS, 1}};
  Dice dice(1);
  WindowEvents events;
  std::string story;
  for (const WindowBatch& batch : replay(dice, recording, {.ttl = 10 * kS, .tau = 4 * kS})) {
    for (const WindowEvent& event : events.process(batch)) {
      story +=
          show(event.time / kS) + " " + show(event.source.view()) + " " + show(event.name()) + ", ";
    }
  }
  EXPECT_EQ(story,
            "0 a current, 1 a current, 2 b current, 5 a lapsed, 6 b lapsed, 10 a expired, "
            "11 a expired, 11 a gone, 12 b expired, 12 b current, ");
}

}  // namespace
}  // namespace ldv::test
