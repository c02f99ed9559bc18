#include "server/hub.h"

#include <list>
#include <nlohmann/json.hpp>
#include <thread>

#include "server/broadcast.h"
#include "tests/support/plain_model.h"
#include "tests/support/test.h"

namespace ldv::server {
namespace {

using Values = std::map<std::string, double>;

Values values_of(const ViewBatch& key) {
  Values values;
  for (const RowChange& change : key.changes) {
    values.emplace(change.row.source.view(), change.row.value);
  }
  return values;
}

std::shared_ptr<const ReadingBatch> one_reading(std::string_view source, double value) {
  ReadingsBuilder builder;
  builder.add({.source = source, .value = value});
  return std::make_shared<ReadingBatch>(builder.take());
}

// It takes its events in pieces of any size, and keeps its copy of the view.
struct Client {
  Client(const std::shared_ptr<View>& view, double delta) : events(view, delta, "") {}

  void read(std::size_t most) {
    const std::string_view piece = events.unsent().substr(0, most);
    rest += piece;
    events.mark_sent(piece.size());
    for (std::size_t end = 0; (end = rest.find("\n\n")) != std::string::npos;) {
      const auto notification = nlohmann::json::parse(rest.substr(5, end - 5));
      rest.erase(0, end + 2);
      EXPECT_EQ(notification.at("seq").get<int>(), ++seq);
      for (const auto& source : notification.at("removed")) EXPECT_EQ(copy.erase(source), 1U);
      for (const auto& row : notification.at("set")) copy[row.at("source")] = row.at("value");
    }
  }

  void expect_within(double delta, const Values& wanted) {
    while (!events.unsent().empty()) read(events.unsent().size());
    EXPECT_EQ(copy.size(), wanted.size());
    for (const auto& [source, value] : wanted) EXPECT_NEAR(copy.at(source), value, delta);
  }

  Subscription events;
  std::string rest;
  int seq = 0;
  Values copy;
};

struct Live : Tally, Hub {
  explicit Live(const Options& options) : Hub(options, *this) { set_timing(Timing::kReceipt); }

  using Hub::open;
  std::shared_ptr<View> open(const ViewSpec& spec) {
    for (Opening opening{spec};; std::this_thread::yield()) {
      if (auto view = open(opening)) return view;
    }
  }

  // 1,000 readings, one of each source.
  void add_round(double value, Time now) {
    ReadingsBuilder builder;
    for (int i = 0; i < 1000; ++i) {
      builder.add({std::to_string(i), kNoSeq, kNoTime, value,
                   AttributesBuilder().add("name", std::string(200, 'a')).view()});
    }
    add(std::make_shared<ReadingBatch>(builder.take()), now);
    advance(now);
  }
};

TEST(a_live_view_that_is_opened_late_equals_a_window_that_was_always_there) {
  std::size_t rows = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    test::set_context("seed " + std::to_string(seed));
    test::Dice dice(seed);
    const test::Rules rules = dice.rules();
    const ViewSpec spec = {.window = {rules.ttl, rules.tau},
                           .f1 = {dice.pick({"sum", "current", "count", "median"}), "value"}};
    Tally tally;
    Window window({.ttl = rules.ttl, .tau = rules.tau}, tally);
    F1 f1({Field("value"), make_summary(spec.f1.op, Field("value"))});
    f1.process(window.key());
    Live hub({.max_ttl = 10 * to_seconds(rules.ttl)});
    test::Recording recording = dice.recording(600);
    for (std::size_t i = 0; i < recording.size(); ++i) {
      // Long stretches in sequence, in which the hub replays only the last `ttl`.
      if (seed % 2 == 0 && !dice.one_in(50)) recording[i].seq = static_cast<std::int64_t>(i);
    }
    Time now = 0;
    for (const ReadingBatch& batch : dice.cut(recording)) {
      hub.add(std::make_shared<ReadingBatch>(batch), now);
      window.offer(batch, 0, std::vector(batch.size(), now));
      now += dice.below(4) * rules.ttl / 4;
      hub.advance(now);
      window.advance(now);
      f1.process(window.take());
      EXPECT_EQ(values_of(hub.open(spec)->key()), values_of(f1.key()));
      rows += f1.key().changes.size();
    }
    hub.advance(now + hub.max_ttl());
    EXPECT_EQ(hub.history().bytes(), 0U);
    EXPECT(hub.sources().table().empty());
  }
  EXPECT(rows > 1000);
}

TEST(clients_that_join_leave_and_read_at_any_pace_stay_within_their_delta) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    test::set_context("seed " + std::to_string(seed));
    test::Dice dice(seed);
    const double delta = dice.pick({0.0, 0.25});
    const ViewSpec spec = {.window = {.ttl = 5 * kSecond}, .f2 = {{"top:4", ""}}};
    Live hub({});
    std::list<Client> clients;
    for (Time now = 0; now < 200 * kSecond; now += kSecond / 2) {
      hub.add(one_reading(std::to_string(dice.below(9)), dice.below(9) / 8.0), now);
      hub.advance(now);
      if (dice.one_in(8)) clients.emplace_back(hub.open(spec), delta);
      if (dice.one_in(16) && !clients.empty()) clients.pop_front();
      for (Client& client : clients) {
        client.events.collect();
        EXPECT(client.events.unsent().size() < 600);
        client.read(dice.pick({0, 0, 7, 1000}));
        if (dice.one_in(10)) client.expect_within(delta, values_of(hub.open(spec)->key()));
      }
    }
    clients.clear();
    EXPECT_EQ(hub.census().windows, 0U);
  }
}

TEST(a_large_view_is_made_in_the_background_and_misses_no_reading) {
  Live hub({});
  Time rounds = 0;
  while (rounds < 80) hub.add_round(1, rounds++);
  Opening opening{{.f1 = {"sum", "value"}}};
  EXPECT(!hub.open(opening));
  std::shared_ptr<View> view;
  for (; !(view = hub.open(opening)); std::this_thread::yield()) {
    if (rounds < 90 || (opening.f1 && rounds < 100)) hub.add_round(1, rounds++);
  }
  const Values sums = values_of(view->key());
  EXPECT_EQ(sums.size(), 1000U);
  for (const auto& [source, sum] : sums) EXPECT_EQ(sum, static_cast<double>(rounds));
}

TEST(a_where_that_costs_too_much_is_refused_and_ended_if_it_comes_to) {
  std::string where = "FALSE";
  for (int i = 0; i < 100; ++i) where += " OR name LIKE '%" + std::string(50, 'a') + "b'";
  const ViewSpec spec = {.window = {.where = where}};
  Live hub({});
  for (Time round = 0; round < 20; ++round) hub.add_round(1, round);
  EXPECT_ERROR(hub.open(spec), "Shorten ttl, or simplify where");

  // The same, for a window whose topic has so far spared it that cost.
  Live later({});
  const auto view = later.open({.window = {.topic = "none", .where = where}});
  for (Time round = 0; round < 21; ++round) later.add_round(1, round);
  EXPECT(view->failure().starts_with("where would take"));
}

TEST(a_view_that_was_asked_for_is_kept_for_a_while_and_gives_way_at_a_limit) {
  Live hub({.max_views = 1});
  hub.advance(0);
  hub.keep(hub.open({}));
  hub.advance(Views::kKeepFor - 1);
  EXPECT_EQ(hub.census().views, 1U);
  hub.keep(hub.open({.f1 = {"max", "value"}}));
  EXPECT_EQ(hub.census().views, 1U);
  hub.advance(2 * Views::kKeepFor);
  EXPECT_EQ(hub.census().windows, 0U);
}

TEST(past_max_bytes_the_oldest_readings_go_and_are_counted) {
  Live hub({.max_bytes = 1 << 20});
  for (Time now = 0; now < 10'000; ++now) hub.add(one_reading("a", 1), now);
  EXPECT(hub.history().bytes() <= 1 << 20);
  EXPECT(hub["over-max-bytes"] > 0);
  EXPECT_EQ(hub["over-max-bytes"] + hub.history().readings(), 10'000U);
}

TEST(a_logged_stream_follows_the_clock_only_once_it_has_caught_up) {
  Live hub({});
  hub.set_timing(Timing::kLogged);
  for (const bool caught_up : {false, true}) {
    auto batch = std::make_shared<ReadingBatch>(*one_reading("a", 1));
    batch->log_time = 100 * kSecond;
    batch->caught_up = caught_up;
    hub.add(batch, 900 * kSecond);
    hub.advance(900 * kSecond);
    EXPECT_EQ(hub.open({})->key().changes.size(), caught_up ? 0U : 1U);
  }
}

}  // namespace
}  // namespace ldv::server
