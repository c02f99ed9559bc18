#include "view/notifier.h"

#include "tests/lib/view/random_view.h"
#include "tests/support/test.h"
#include "view/delta_filter.h"

namespace ldv::test {
namespace {

// Brings `copy` up to date by the rule, and says whether that changed it.
bool send_plainly(PlainView& copy, const PlainView& view, const Tolerance& tolerance,
                  bool with_city) {
  bool changed =
      std::erase_if(copy, [&](const auto& row) { return !view.contains(row.first); }) > 0;
  for (const auto& [source, row] : view) {
    const auto sent = copy.find(source);
    if (sent != copy.end() && (!with_city || sent->second.city == row.city)) {
      const double difference = std::abs(row.value - sent->second.value);
      if (difference <= tolerance.delta ||
          difference <= std::abs(sent->second.value) * tolerance.percent / 100) {
        continue;
      }
    }
    copy[source] = row;
    changed = true;
  }
  return changed;
}

Tolerance random_tolerance(Dice& dice, bool with_city) {
  return {dice.pick({0.0, 0.125, 0.4}), dice.pick({0.0, 50.0}),
          AttributeChoice(with_city ? dice.pick({"city", "*", " x, city"}) : "")};
}

// A client that applies what it is sent.
struct Client {
  explicit Client(Notifier::Spec spec)
      : notifier(std::move(spec), [this](const Notification& told) { receive(told); }) {}

  void receive(const Notification& told) {
    EXPECT_EQ(told.seq, times.size() + 1);
    EXPECT(std::ranges::is_sorted(told.set, ranks_before));
    EXPECT(std::ranges::is_sorted(told.removed, {}, &SharedText::view));
    for (const SharedText& source : told.removed) EXPECT_EQ(copy.erase(show(source.view())), 1U);
    for (const Row& row : told.set) copy[show(row.source.view())] = {row.value};
    EXPECT_EQ(notifier.client_rows().size(), copy.size());
    times.push_back(told.time);
    copies.push_back(copy);
  }

  Notifier notifier;
  PlainView copy;
  std::vector<Time> times;
  std::vector<PlainView> copies;
};

// The twin looks at every whole second, which is where all things fall in this test.
TEST(a_client_is_told_just_what_the_rule_says) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const RandomView input(dice);
    const bool with_city = dice.one_in(2);
    const Notifier::Spec spec = {random_tolerance(dice, with_city), dice.pick({0, 0, 5}) * kSecond,
                                 dice.pick({0, 0, 2, 7}) * kSecond};
    Client client(spec);
    for (const ViewBatch& batch : input.stream) EXPECT(client.notifier.process(batch));
    client.notifier.finish();

    PlainView copy;
    std::vector<Time> times;
    Time allowed = kNoTime;
    Time silent_since = std::min(input.log.instants().front(), input.stream[0].until);
    const Time end = *input.times.rbegin();
    for (Time now = silent_since; now <= end; now += kSecond) {
      if ((now >= allowed || now == end) &&
          send_plainly(copy, input.log.at(now), spec.tolerance, with_city)) {
        allowed = now + spec.min_interval;
      } else if (spec.heartbeat == 0 || now < silent_since + spec.heartbeat || now == end) {
        continue;
      }
      times.push_back(silent_since = now);
      expect_same(client.copies.at(times.size() - 1), copy, now);
    }
    EXPECT_EQ(client.times, times);
  }
}

TEST(the_filter_follows_the_same_rule_while_its_tolerance_changes) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const RandomView input(dice);
    Tolerance tolerance = random_tolerance(dice, false);
    DeltaFilter filter(tolerance);
    ViewLog log;
    PlainView copy;
    for (const ViewBatch& batch : input.stream) {
      if (dice.one_in(5)) filter.change(tolerance = random_tolerance(dice, false));
      log.add(*filter.process(batch));
      log.add(filter.key());
      for (const auto& instant : batch.instants) {
        send_plainly(copy, input.log.at(instant.time), tolerance, false);
        expect_same(log.at(instant.time), copy, instant.time);
      }
      send_plainly(copy, input.log.at(batch.until), tolerance, false);
    }
  }
}

ViewBatch one_instant(ViewWriter& writer, Time time, const std::map<std::string, double>& rows) {
  writer.remove_all();
  for (const auto& [source, value] : rows) writer.set({SharedText(source), value});
  writer.close_instant(time);
  return writer.take();
}

TEST(after_a_new_stream_only_the_difference_is_sent) {
  std::vector<Notification> told;
  Notifier notifier({}, [&](const Notification& notification) { told.push_back(notification); });
  ViewWriter first;
  ViewWriter second;
  notifier.process(one_instant(first, 1, {{"a", 1}, {"b", 2}, {"c", 3}}));
  notifier.process(one_instant(second, 2, {{"b", 2}, {"c", 4}}));
  EXPECT(told.at(1).set.size() == 1 && told[1].set[0].source.view() == "c");
  EXPECT(told[1].removed.size() == 1 && told[1].removed[0].view() == "a");
}

TEST(when_live_the_clock_sends_what_was_held_back) {
  Client client({.min_interval = 10, .heartbeat = 100});
  ViewWriter writer;
  client.notifier.process(one_instant(writer, 1000, {{"a", 1}}));
  client.notifier.process(one_instant(writer, 1001, {{"a", 2}}));
  EXPECT_EQ(client.notifier.next_due(), 1010);
  client.notifier.advance(1010);
  EXPECT_EQ(client.copy.at("a").value, 2);
  EXPECT_EQ(client.notifier.next_due(), 1110);
  client.notifier.advance(1250);
  EXPECT_EQ(client.times, std::vector<Time>{1000, 1010, 1110, 1210});
}

TEST(a_leap_in_a_recording_is_not_filled_with_heartbeats) {
  std::size_t count = 0;
  Notifier notifier({.heartbeat = kSecond}, [&](const Notification&) { ++count; });
  ViewWriter writer;
  notifier.process(one_instant(writer, 0, {{"a", 1}}));
  notifier.process(one_instant(writer, 1'767'225'600 * kSecond, {{"a", 2}}));
  EXPECT(count > 2 && count < 10'010);
}

}  // namespace
}  // namespace ldv::test
