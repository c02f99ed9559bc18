#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <random>

#include "format/time/local_time.h"
#include "store/quarters.h"
#include "store/recall.h"
#include "store/report.h"
#include "store/schema_steps.h"
#include "store/summaries.h"
#include "store/writer.h"
#include "tests/support/test.h"

namespace ldv::store {
namespace {

constexpr Time kMinute = 60 * kSecond;
// 8 March 2026 in UTC, when the clocks of Los Angeles go forward.
constexpr Time kSunday = 1'772'928'000 * kSecond;

struct Kept {
  explicit Kept(double retention = 0, std::string file = test::scratch_folder() / "past.db")
      : path(std::move(file)),
        writer({.database = path, .mode = Mode::kAppend, .retention = retention}) {}

  void add(const Reading& reading) {
    ReadingsBuilder readings;
    readings.add(reading);
    writer.add(std::make_shared<const ReadingBatch>(readings.take()), 0);
  }

  // The next commit takes ldv_recent for full.
  void fill_recent() const {
    Database(path, Access::kWrite).execute("UPDATE ldv_recent SET rowid = rowid + 1000000");
  }

  // Each as id, began and until in minutes, and its picture.
  std::string jams(const Selection& selection = {}) {
    writer.flush(0, true);
    Snapshot snapshot(path);
    std::string text;
    for (const Jam& jam : find_jams(snapshot, selection)) {
      text += '[' + jam.id + ' ' + std::to_string(jam.began / kMinute) + '-' +
              std::to_string(jam.until / kMinute) + (jam.is_open ? "+" : "") +
              picture_of_jam(snapshot, jam.id).value_or("?") + ']';
    }
    return text;
  }

  std::string path;
  Writer writer;
};

Jam raised(const std::string& id, const char* source, Time began) {
  return {id, source, "", "", " of " + id, began * kMinute, (began + 5) * kMinute, true, 0.7};
}

Jam ended(const std::string& id, const char* source, Time began, Time until) {
  return {id, source, "", "", "", began * kMinute, until * kMinute, false, 0.9};
}

using Totals = std::map<std::pair<std::string, Time>, std::vector<double>>;

Totals summarised(const std::string& path, const SummarySpec& spec) {
  Totals totals;
  Snapshot snapshot(path);
  summarise(snapshot, spec, [&](const SourceSummaries& source) {
    EXPECT(std::ranges::is_sorted(source.periods, {}, &Summary::time));
    for (const auto& [time, readings, count, sum, min, max] : source.periods) {
      totals[{source.source, time}] = {static_cast<double>(readings), static_cast<double>(count),
                                       sum, min, max};
    }
  });
  return totals;
}

// From the public view, one reading at a time.
Totals summed_plainly(const std::string& path, const SummarySpec& spec) {
  Totals totals;
  Database database(path, Access::kRead);
  Statement row(database, "SELECT source, time, value, attributes ->> 'flow' FROM readings");
  while (row.step()) {
    const std::string source(row.text(0));
    const Time time = from_seconds(row.number(1));
    if (time < spec.since || time >= spec.until) continue;
    if (!spec.source.empty() && !(source + '/').starts_with(spec.source + '/')) continue;
    auto& own = totals[{source, spec.every > 0 ? period_of(time, spec.every, spec.zone) : time}];
    if (own.empty()) own = {0, 0, 0, HUGE_VAL, -HUGE_VAL};
    ++own[0];
    const int column = spec.field == "value" ? 2 : 3;
    if (row.is_null(column)) continue;
    const double value = row.number(column);
    own = {own[0], own[1] + 1, own[2] + value, std::min(own[3], value), std::max(own[4], value)};
  }
  return totals;
}

TEST(summaries_are_those_of_the_readings_through_moves_and_retention) {
  std::mt19937 random(5);
  const auto any = [&](auto choices) { return *(choices.begin() + random() % choices.size()); };
  const auto within = [&](Time span) { return static_cast<Time>(random()) * 997 % span; };
  Kept kept(30 * 3600);
  for (int round = 0; round < 12; ++round) {
    const Time start = kSunday + (round - 4) * 4 * kHour;
    for (int i = 0; i < 120; ++i) {
      AttributesBuilder attributes;
      attributes.add("other", static_cast<double>(i));
      attributes.add("flow", random() % 5 == 0 ? Value() : Value(random() % 9 / 2.0));
      kept.add({any(std::array{"a", "a/north", "a0", "ab"}), kNoSeq, start + within(6 * kHour),
                random() % 4 == 0 ? kNullValue : random() % 64 / 64.0, attributes.view()});
    }
    if (round % 3 == 1) kept.fill_recent();
    kept.writer.flush(0);
    for (int question = 0; question < 6; ++question) {
      test::set_context(std::to_string(round) + ", " + std::to_string(question));
      SummarySpec spec{{any(std::array{"", "a", "ab"})},
                       any(std::array<Time, 6>{0, 7, 15, 60, 90, 1440}) * kMinute,
                       format::TimeReader(any(std::array{"America/Los_Angeles", "Asia/Kathmandu"})),
                       any(std::array{"value", "value", "flow"})};
      if (random() % 2 == 0) spec.since = start - within(20 * kHour);
      if (random() % 2 == 0) spec.until = start + within(3 * kHour);
      EXPECT_EQ(summarised(kept.path, spec), summed_plainly(kept.path, spec));
    }
  }
  EXPECT(Database(kept.path, Access::kRead).integer("SELECT count(*) FROM ldv_quarters") > 20);
  EXPECT_ERROR(summarised(kept.path, {{}, 0, format::TimeReader(), "value", 10}), "over 10 rows");
}

TEST(a_jam_is_logged_once_however_often_it_is_told) {
  Kept kept;
  kept.writer.add(raised("r", "a", 10));
  EXPECT_EQ(kept.jams(), "[r 10-15+ of r]");
  kept.writer.add(raised("r", "a", 10));
  kept.writer.add(ended("no-data", "a", 10, 30));
  kept.writer.add(ended("cleared", "a", 10, 90));
  kept.writer.add(raised("r", "a", 10));
  kept.writer.add(ended("unraised", "a/north", 40, 50));
  EXPECT_EQ(kept.jams(), "[unraised 40-50][r 10-30 of r]");
  EXPECT_EQ(kept.jams({"a", 29 * kMinute, 40 * kMinute}), "[r 10-30 of r]");
  EXPECT_EQ(kept.jams({"a", 30 * kMinute}), "[unraised 40-50]");

  kept.writer.add(raised("again", "a", 11));
  kept.writer.add(ended("c", "a", 11, 29));
  kept.writer.add(raised("early", "a", 2));
  kept.writer.add(ended("d", "a", 2, 29));
  EXPECT_EQ(kept.jams({.until = 40 * kMinute}), "[r 10-30 of r]");
}

TEST(a_jam_whose_alert_was_forgotten_ends_where_it_was_last_seen) {
  Kept kept;
  for (const char* source : {"a", "b", "c"}) kept.writer.add(raised(source, source, 10));
  kept.writer.flush(0);
  kept.writer.add(raised("later", "c", 60));
  kept.writer.flush(0);

  Kept restarted(0, kept.path);
  restarted.writer.set_live(true);
  restarted.writer.set_open_jams({raised("", "a", 10), raised("", "c", 60)});
  restarted.writer.flush(70 * kMinute, true);
  EXPECT_EQ(restarted.jams(), "[later 60-70+ of later][a 10-70+ of a][b 10-15 of b][c 10-15 of c]");
  restarted.writer.add(ended("", "b", 10, 80));
  EXPECT_EQ(restarted.jams({"b"}), "[b 10-80 of b]");
}

TEST(a_long_downtime_is_no_part_of_a_jam) {
  Kept kept;
  kept.writer.add(raised("r", "a", 10));
  EXPECT_EQ(kept.jams({"a", 70 * kMinute}), "[r 10-15+ of r]");
  EXPECT_EQ(kept.jams({"a", 80 * kMinute}), "");

  Kept restarted(0, kept.path);
  restarted.writer.set_live(true);
  restarted.writer.set_open_jams({raised("", "a", 10)});
  restarted.writer.flush(600 * kMinute, true);
  restarted.writer.add(ended("", "a", 10, 610));
  EXPECT_EQ(restarted.jams(), "[r 10-15 of r]");
}

TEST(retention_removes_jams_that_are_over_and_their_pictures) {
  Kept kept(3600);
  for (const char* source : {"old", "long"}) kept.writer.add(raised(source, source, 10));
  kept.writer.add(ended("", "old", 10, 20));
  kept.writer.add(ended("", "long", 10, 50));
  for (int i = 0; i < 3; ++i) kept.add({"a", kNoSeq, 100 * kMinute, 0.5});
  EXPECT_EQ(kept.jams(), "[long 10-50 of long]");
  EXPECT_EQ(Database(kept.path, Access::kRead).integer("SELECT count(*) FROM ldv_pictures"), 1);
}

TEST(a_report_clips_jams_and_counts_faults_and_long_silences) {
  Kept kept;
  for (Time minute = 0; minute < 600; minute += 5) {
    const Time time = minute * kMinute;
    if (minute % 20 == 15) kept.add({"seldom", kNoSeq, time, 0.25});
    kept.add({"failing", kNoSeq, time, minute < 150 ? kNullValue : 0.5});
    if (minute < 300) kept.add({"gone", kNoSeq, time, 0.75});
  }
  kept.writer.add(ended("", "seldom", -30, 20));
  kept.writer.add(ended("2", "seldom", 590, 700));
  kept.writer.flush(0);
  Snapshot snapshot(kept.path);
  std::string text;
  for (const Place& place : report(snapshot, {"", 0, 600 * kMinute})) {
    text += '[' + place.source + ' ' + to_text(place.mean) + ' ' + std::to_string(place.jams) +
            ' ' + std::to_string(place.jammed / kMinute) + ' ' + to_text(place.uptime) + ']';
  }
  EXPECT_EQ(text, "[seldom 0.25 2 30 1][gone 0.75 0 0 0.5][failing 0.5 0 0 0.75]");
}

TEST(readings_are_recalled_as_they_were_but_for_their_seq) {
  Kept kept;
  std::vector<Attributes> stored;
  const std::array values = {0.5, kNullValue, kNoValue};
  for (int i = 0; i < 30; ++i) {
    const std::string label = "T" + std::to_string(i);
    AttributesBuilder attributes;
    attributes.add("name", std::string_view("A, \"B\"")).add("flow", i / 4.0).add("at", label);
    stored.push_back(attributes.add("open", true).add("usual", Null()).build());
    kept.add({"x", i, i * kSecond, values.at(i % 3), attributes.view()});
  }
  kept.writer.flush(0);
  Snapshot snapshot(kept.path);
  const std::vector<ReadingBatch> batches = recall(snapshot, {.until = 29 * kSecond}, kSecond, 24);
  EXPECT_EQ(batches.size(), 12U);
  for (int i = 5; i < 29; ++i) {
    const Reading reading = batches.at((i - 5) / 2)[(i - 5) % 2];
    EXPECT(reading.time == i * kSecond && reading.seq == kNoSeq);
    EXPECT_EQ(test::show(reading.value), test::show(values.at(i % 3)));
    EXPECT(reading.attributes == stored[i].view());
  }
}

TEST(moments_are_read_on_the_local_clock) {
  const format::TimeReader zone("America/Los_Angeles");
  const auto read = [&](const char* text) {
    return (format::read_moment("--since", text, zone, kSunday + 32 * kHour) - kSunday) / kHour;
  };
  EXPECT_EQ(read("today"), 31);
  EXPECT_EQ(read("Yesterday"), 8);
  EXPECT_EQ(read("7d"), 32 - 168);
  EXPECT_EQ(read("2026-03-08T03:00"), 10);
  EXPECT_ERROR(read("soon"), "--since \"soon\" is no time");
}

int writes_left = 0;

ssize_t write_or_die(int file, const void* bytes, std::size_t size, off_t offset) {
  const bool dies = writes_left-- == 0;
  const ssize_t written = syscall(SYS_pwrite64, file, bytes, dies ? size / 2 : size, offset);
  if (dies) static_cast<void>(raise(SIGKILL));
  return written;
}

// Upgrades the file in a process that is killed in the middle of a write. False if it was done
// first.
bool is_killed_upgrading(const std::string& path, int writes) {
  const pid_t child = fork();
  if (child == 0) {
    writes_left = writes;
    sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
    for (const char* call : {"pwrite", "pwrite64"}) {
      system->xSetSystemCall(system, call, reinterpret_cast<sqlite3_syscall_ptr>(write_or_die));
    }
    {
      Kept kept(0, path);
      for (int source = 0; source < 2; ++source) kept.writer.flush(0, true);
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 0);
  return WIFSIGNALED(status);
}

TEST(a_database_of_the_first_release_survives_a_kill_at_any_write_of_its_upgrade) {
  const auto folder = test::scratch_folder();
  const std::string released = folder / "released.db";
  Database(released, Access::kWrite).execute(std::string(kSteps[0]) + kSteps[1] + R"(
      PRAGMA application_id = 0x4C445631; PRAGMA user_version = 2; PRAGMA journal_mode = WAL;
      INSERT INTO ldv_datasets VALUES (1, 'readings', 'append', 100);
      INSERT INTO ldv_sources VALUES (1, 1, 'a'), (2, 1, 'b');
      INSERT INTO ldv_shapes SELECT id, id, '{}', '[]', 1e12 FROM ldv_sources;
      WITH n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 99)
      INSERT INTO ldv_history SELECT 1 + i % 2, i * 2e8, i, i, i / 128.0, 1 + i % 2, NULL FROM n;
      INSERT INTO ldv_recent VALUES (1, 5, 100, 100, 0.5, 1, NULL);
      CREATE VIEW readings AS )" + history_query({1}));
  const SummarySpec hourly{{}, kHour, format::TimeReader()};
  const Totals wanted = summed_plainly(released, hourly);
  EXPECT_EQ(summarised(released, hourly), wanted);

  std::map<std::string, int> kills;  // By the version and the sources left to sum up.
  for (int writes = 0;; writes += 3) {
    test::set_context(std::to_string(writes) + " writes");
    const std::string path = folder / (std::to_string(writes) + ".db");
    std::filesystem::copy_file(released, path);
    if (!is_killed_upgrading(path, writes)) break;
    EXPECT_EQ(summarised(path, hourly), wanted);
    const bool was_upgraded = Snapshot(path).has_jams_and_quarters;
    Kept kept(0, path);
    Database database(path, Access::kRead);
    const auto unsummed = database.integer("SELECT count(*) FROM ldv_unsummed");
    ++kills[(was_upgraded ? "new " : "old ") + std::to_string(unsummed)];
    for (int source = 0; source < 2; ++source) kept.writer.flush(0, true);
    EXPECT_EQ(database.integer("SELECT count(*) FROM ldv_unsummed"), 0);
    EXPECT_EQ(database.integer("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    EXPECT_EQ(summarised(path, hourly), wanted);
  }
  EXPECT(kills["old 2"] > 3 && kills["new 2"] > 0 && kills["new 1"] > 0);
}

}  // namespace
}  // namespace ldv::store
