#include <fstream>

#include "store/writer.h"
#include "tests/support/test.h"

namespace ldv::store {
namespace {

using namespace std::string_view_literals;

constexpr Time kDay = 86'400 * kSecond;

std::string file() { return test::scratch_folder() / "history.db"; }

void add(Writer& writer, const Reading& reading, Time now = 0) {
  ReadingsBuilder readings;
  readings.add(reading);
  writer.add(std::make_shared<const ReadingBatch>(readings.take()), now);
}

// The first column of each row, with spaces between.
std::string ask(const std::string& path, const std::string& query) {
  Database database(path, Access::kRead);
  std::string answer;
  for (Statement row(database, query); row.step();) answer.append(" ").append(row.text(0));
  return answer.erase(0, 1);
}

TEST(upsert_keeps_the_newest_reading_of_each_source) {
  const std::string path = file();
  Writer writer({.database = path, .dataset = "a \"b\""});
  add(writer, {"x", 1, kSecond, 0.1});
  add(writer, {"007", 1, kSecond, 0.2});
  add(writer, {"x", 2, 2 * kSecond, 0.3});
  EXPECT_EQ(writer.flush(0), 3U);
  EXPECT_EQ(ask(path, R"(SELECT source || '=' || value FROM "a ""b""" ORDER BY 1)"),
            "007=0.2 x=0.3");
  EXPECT_EQ(ask(path, "SELECT ldv_version FROM ldv_dataset_1 ORDER BY source"), "2 3");
  EXPECT_EQ(ask(path, "PRAGMA journal_mode"), "wal");
}

TEST(attributes_that_change_with_each_reading_share_one_shape) {
  const std::string path = file();
  Writer writer({.database = path, .mode = Mode::kAppend});
  for (int i = 0; i < 1000; ++i) {
    AttributesBuilder attributes;
    attributes.add("name", "Main St"sv).add("flow", i / 4.0).add("at", "T" + std::to_string(i));
    add(writer, {"x", i, i * kSecond, 0.5, attributes.view()});
  }
  writer.flush(0);
  EXPECT(std::stoi(ask(path, "SELECT count(*) FROM ldv_shapes")) < 12);
  EXPECT_EQ(
      ask(path, "SELECT attributes FROM readings WHERE seq IN (0, 999) ORDER BY seq"),
      R"({"name":"Main St","flow":0,"at":"T0"} {"name":"Main St","flow":249.75,"at":"T999"})");
}

TEST(an_archive_adds_only_what_no_earlier_run_has_stored) {
  const std::string path = file();
  const auto store = [&](bool is_archive, double value, std::initializer_list<Time> times) {
    Writer writer({.database = path, .mode = Mode::kAppend});
    writer.set_archive(is_archive);
    for (const Time time : times) add(writer, {"x", 1, time * kSecond, value});
    return writer.flush(0);
  };
  EXPECT_EQ(store(true, 1, {1, 2, 2}), 3U);
  Database(path, Access::kWrite)
      .execute("INSERT INTO ldv_history SELECT * FROM ldv_recent; DELETE FROM ldv_recent");
  EXPECT_EQ(store(true, 2, {2, 3}), 1U);
  EXPECT_EQ(store(true, 3, {0, 1, 3}), 1U);
  EXPECT_EQ(store(false, 4, {3}), 1U);
  EXPECT_EQ(ask(path, "SELECT value FROM readings ORDER BY time, value"),
            "3.0 1.0 1.0 1.0 2.0 4.0");
}

TEST(retention_stops_the_file_from_growing) {
  const std::string path = file();
  Writer writer({.database = path, .mode = Mode::kAppend, .retention = 2 * 86'400});
  std::vector<int> pages;
  for (int day = 0; day < 16; ++day) {
    for (int i = 0; i < 2000; ++i) {
      add(writer, {std::to_string(day) + '-' + std::to_string(i % 50), i,
                   day * kDay + i * 40 * kSecond, 0.5});
    }
    writer.flush(0);
    pages.push_back(std::stoi(ask(path, "PRAGMA page_count")));
  }
  EXPECT(pages[15] <= pages[7] + 2);
  EXPECT_NEAR(std::stoi(ask(path, "SELECT count(*) FROM readings")), 4000, 2);
  EXPECT_EQ(ask(path, "SELECT count(*) FROM ldv_sources"), "150");
}

TEST(one_wrong_clock_and_another_dataset_remove_nothing) {
  const std::string path = file();
  Writer kept({.database = path, .dataset = "kept", .mode = Mode::kAppend});
  add(kept, {"x", 1, -9 * kDay, 0.5});
  kept.flush(0);
  Writer writer({.database = path, .mode = Mode::kAppend, .retention = 60});
  for (const Time time : {kSecond, 2 * kSecond, 900 * kDay}) add(writer, {"x", 1, time, 0.5});
  writer.flush(0, true);
  EXPECT_EQ(ask(path, "SELECT count(*) FROM readings"), "3");
  EXPECT_EQ(ask(path, "SELECT count(*) FROM kept"), "1");
}

TEST(a_live_stream_is_timed_and_pruned_by_the_clock) {
  const std::string path = file();
  Writer writer({.database = path, .mode = Mode::kAppend, .retention = 60});
  writer.set_live(true);
  for (const Time now : {100 * kSecond, 150 * kSecond, 200 * kSecond}) {
    add(writer, {.source = "x"}, now);
    writer.flush(now);
  }
  EXPECT_EQ(ask(path, "SELECT time FROM readings ORDER BY 1"), "150.0 200.0");
}

TEST(a_wall_clock_that_leaps_or_starts_far_ahead_removes_nothing) {
  const std::string path = file();
  const auto store_one = [&](Time now, Time correction) {
    Writer writer({.database = path, .mode = Mode::kAppend, .retention = 30 * 86'400});
    writer.set_live(true);
    writer.set_correction(correction);
    add(writer, {.source = "x"}, now + correction);
    writer.flush(now, true);
  };
  store_one(100 * kDay, 0);
  store_one(140 * kDay, 0);
  store_one(101 * kDay, 40 * kDay);
  EXPECT_EQ(ask(path, "SELECT count(*) FROM readings"), "3");
}

TEST(files_and_settings_that_cannot_work_are_refused) {
  const auto folder = test::scratch_folder();
  EXPECT_ERROR(Writer({}), "no database is set");
  EXPECT_ERROR(Writer({.database = folder / "no/such.db"}), "Check that its folder exists");
  std::ofstream(folder / "text.db") << std::string(200, 'x');
  EXPECT_ERROR(Writer({.database = folder / "text.db"}), "not a database");
  Database(folder / "other.db", Access::kWrite).execute("CREATE TABLE mine (a)");
  EXPECT_ERROR(Writer({.database = folder / "other.db"}), "another program's");
  EXPECT_EQ(ask(folder / "other.db", "PRAGMA journal_mode"), "delete");

  const std::string path = folder / "ours.db";
  const Writer first({.database = path});
  EXPECT_ERROR(Writer({.database = path, .mode = Mode::kAppend}), "was made with mode=upsert");
  EXPECT_ERROR(Writer({.database = path, .dataset = "ldv_x"}), "does not start with ldv_");
  Database(path, Access::kWrite).execute("PRAGMA user_version = 999");
  EXPECT_ERROR(Writer({.database = path}), "needs a later release");
}

}  // namespace
}  // namespace ldv::store
