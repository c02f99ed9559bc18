#include <atomic>
#include <set>
#include <thread>

#include "store/writer.h"
#include "tests/lib/channel/workbench.h"
#include "tests/support/test.h"

namespace ldv::channel {
namespace {

using Rows = std::vector<std::string>;

std::string channel(const std::string& head, const std::string& body) {
  return "CREATE " + head + " PERIOD duration(\"PT1S\") {" + body + "};";
}

const std::string kAbove = channel(
    "CHANNEL Above(least)", "SELECT r.source FROM Reports r WHERE is_new(r) AND r.value > least");

void write_readings(store::Writer& writer, const std::string& prefix, int first, int count,
                    Time time) {
  ReadingsBuilder readings;
  AttributesBuilder attributes;
  attributes.add("city", std::string_view("Oslo"));
  for (int i = first; i < first + count; ++i) {
    readings.add({prefix + std::to_string(i), i, time, 1.0 * i, attributes.view()});
  }
  writer.add(std::make_shared<const ReadingBatch>(readings.take()), 0);
  writer.flush(0);
}

TEST(a_row_is_new_from_when_it_is_written_to_the_next_run) {
  Workbench bench;
  bench.sql(kJams + std::string("UPSERT INTO Reports {source: 'old', value: 1};") + kAbove);
  const std::string id = bench.subscribe("Above(0.5)");
  bench.sql("UPSERT INTO Reports [{source: 'a', value: 1}, {source: 'low', value: 0}]");
  bench.run("Above");
  EXPECT_EQ(bench.take_results()[id], Rows{R"({"source":"a"})"});
  EXPECT_EQ(bench.run("Above").batches, 0U);
  bench.sql(
      "DELETE FROM Reports WHERE source <> 'old'; UPSERT INTO Reports {source: 'old', value: 1}");
  bench.run("Above");
  EXPECT_EQ(bench.take_results()[id], Rows{R"({"source":"old"})"});
}

TEST(equal_arguments_share_an_evaluation_and_an_entry_for_each_broker) {
  Workbench bench;
  bench.sql(kJams + channel("CHANNEL Near(la, lo, km)",
                            "SELECT id FROM Cameras WHERE spatial_distance(create_point(la, lo), "
                            "create_point(lat, lon)) < km"));
  bench.sql(
      R"(CREATE BROKER Other AT "tcp://127.0.0.1:1"; UPSERT INTO Cameras {id: "x", lat: 1, lon: 2};
               SUBSCRIBE TO Near(1, 2, 5) ON B; SUBSCRIBE TO Near(1, 2, 5) ON Other;
               SUBSCRIBE TO Near(1.0, 2.00, 5e0) ON B; SUBSCRIBE TO Near(9, 9, 5) ON B)");
  EXPECT_EQ(bench.run("Near").questions, 2U);
  EXPECT_EQ(
      bench.sql(
          "SELECT json_remove(body, '$.id') = '"
          R"({"channel":"Near","time":1800000000,"deliveries":[{"subscriptions":["1","3"],"results":[{"id":"x"}]}]})"
          "' AS same, broker FROM ldv_outbox"),
      R"({"same":1,"broker":1} {"same":0,"broker":2})");
}

TEST(each_row_is_seen_by_one_run_while_a_feed_writes_and_two_processes_race) {
  constexpr int kRows = 6000;
  Workbench bench;
  bench.sql(kJams + kAbove);
  for (int i = 1; i <= 5; ++i) bench.subscribe("Above(-" + std::to_string(i) + ")");
  std::atomic<int> runs = 0;
  const auto keep_running = [&](const std::stop_token& stop) {
    for (const auto runner = bench.make_runner("Above"); !stop.stop_requested(); ++runs)
      runner->run(0);
  };
  {
    const std::jthread first(keep_running);
    const std::jthread second(keep_running);
    store::Writer feed({.database = bench.path, .dataset = "Reports"});
    for (int i = 0; i < kRows; i += 20) {
      const int before = runs;
      write_readings(feed, "s", i, 20, 0);
      while (runs == before) std::this_thread::yield();
    }
  }
  bench.run("Above");
  const Workbench::Results results = bench.take_results();
  EXPECT_EQ(results.size(), 5U);
  for (const auto& [id, rows] : results) {
    EXPECT_EQ(std::ssize(rows), kRows);
    EXPECT_EQ(std::ssize(std::set(rows.begin(), rows.end())), kRows);
  }
}

TEST(a_run_that_fails_leaves_its_rows_new) {
  Workbench bench;
  bench.sql(kJams + channel("CHANNEL Parsed()",
                            "SELECT json(r.note) AS note FROM Reports r WHERE is_new(r)"));
  const std::string id = bench.subscribe("Parsed()");
  bench.sql(
      "UPSERT INTO Reports [{source: 'a', value: 1, note: '1'}, {source: 'b', value: 1, note: "
      "'{'}]");
  EXPECT_ERROR(bench.run("Parsed"), "malformed JSON");
  EXPECT(bench.take_results().empty());
  bench.sql("DELETE FROM Reports WHERE source = 'b'");
  bench.run("Parsed");
  EXPECT_EQ(bench.take_results()[id], Rows{R"({"note":"1"})"});
}

TEST(arguments_that_fail_or_run_for_ever_harm_no_other_subscriber) {
  Workbench bench;
  bench.sql(kJams + channel("REPETITIVE CHANNEL Count(last, text)",
                            "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i <> last) "
                            "SELECT max(i) AS i, json(text) AS j FROM n"));
  bench.subscribe("Count(0, '1')");
  bench.subscribe("Count(2, '{')");
  const std::string good = bench.subscribe("Count(3, '1')");
  const RunReport report = bench.make_runner("Count", kSecond / 20)->run(0);
  EXPECT_EQ(report.failed, 2U);
  EXPECT_EQ(
      report.failure,
      R"(for the arguments [0,"1"], its query ran for more than 0.05 s, which is the --timeout.)");
  EXPECT_EQ(bench.take_results(), (Workbench::Results{{good, {R"({"i":3,"j":"1"})"}}}));
}

TEST(arguments_are_bound_and_stay_text) {
  Workbench bench;
  bench.sql(kJams + channel("CHANNEL Echo(source, b)",
                            "SELECT source, b, b || '!' FROM Cameras WHERE source <> id"));
  bench.sql("UPSERT INTO Cameras {id: 'x', lat: 1, lon: 2}");
  const std::string id = bench.subscribe(R"(Echo("'); DROP TABLE ldv_marks; --\n\"é", 'a,''b'))");
  bench.run("Echo");
  EXPECT_EQ(
      bench.take_results()[id],
      Rows{R"({"source":"'); DROP TABLE ldv_marks; --\n\"é","b":"a,'b","b || '!'":"a,'b!"})"});
}

TEST(a_star_gives_whole_records_however_many_subscribe) {
  Workbench bench;
  bench.sql(kJams + channel("CHANNEL Whole(least)",
                            "SELECT * FROM Reports r WHERE is_new(r) AND value > least"));
  for (int subscribers = 1; subscribers <= 6; ++subscribers) {
    const std::string id = bench.subscribe("Whole(0)");
    bench.sql("UPSERT INTO Reports {source: 'a', value: 1, wet: true, at: {lat: 2.5}}");
    bench.run("Whole");
    EXPECT_EQ(bench.take_results()[id],
              Rows{R"({"source":"a","value":1,"wet":true,"at.lat":2.5})"});
  }
}

TEST(a_pull_channel_tells_where_its_results_are_and_keeps_them_a_day) {
  Workbench bench;
  bench.sql(kJams + channel("CONTINUOUS PULL CHANNEL Later()",
                            "SELECT source FROM Reports r WHERE is_new(r)"));
  bench.subscribe("Later()");
  bench.sql("UPSERT INTO Reports [{source: 'a', value: 1}, {source: 'b', value: 1}]");
  bench.run("Later");
  EXPECT_EQ(
      bench.sql("SELECT body -> '$.deliveries[0].results' AS sent, body ->> "
                "'$.deliveries[0].count' AS n, results "
                "FROM ldv_outbox, ldv_results r WHERE r.id = body ->> '$.deliveries[0].result'"),
      R"({"sent":null,"n":2,"results":[{"source":"a"},{"source":"b"}]})");
  bench.now += 86'401 * kSecond;
  bench.sql("UPSERT INTO Reports {source: 'c', value: 1}");
  bench.run("Later");
  EXPECT_EQ(bench.sql("SELECT results FROM ldv_results"), R"({"results":[{"source":"c"}]})");
}

TEST(history_serves_channels_before_and_after_its_readings_are_moved) {
  Workbench bench;
  store::Writer history({.database = bench.path, .dataset = "past", .mode = store::Mode::kAppend});
  const auto write = [&](int count, Time time) {
    for (int i = 0; i < count; i += 50) write_readings(history, "s", 0, 50, time + i);
  };
  write(100, 1000 * kSecond);
  bench.sql(
      kJams +
      channel("CHANNEL Fresh(which)",
              "SELECT count(*) AS n, min(p.city) AS city FROM past p WHERE is_new(p) AND source = "
              "which") +
      channel("CHANNEL Either(which)",
              "SELECT sum(is_new(past)) AS n, count(*) AS ever FROM past WHERE source = which"));
  const std::string either = bench.subscribe("Either('s1')");
  std::string fresh;
  for (int i = 0; i < 5; ++i) fresh = bench.subscribe("Fresh('s" + std::to_string(i) + "')");
  const auto expect = [&](int count, int ever) {
    bench.run("Fresh");
    bench.run("Either");
    Workbench::Results results = bench.take_results();
    const std::string start = "{\"n\":" + std::to_string(count);
    EXPECT_EQ(results[fresh],
              Rows{start + (count > 0 ? R"(,"city":"Oslo"})" : R"(,"city":null})")});
    EXPECT_EQ(results[either], Rows{start + ",\"ever\":" + std::to_string(ever) + "}"});
  };
  write(150, 2000 * kSecond);
  expect(3, 5);
  write(250'000, 500 * kSecond);  // With times before those that have been seen.
  EXPECT_EQ(bench.sql("SELECT count(*) AS n FROM ldv_moves"), R"({"n":1})");
  expect(5000, 5005);
  expect(0, 5005);
}

}  // namespace
}  // namespace ldv::channel
