#include "channel/catalog.h"
#include "store/schema_steps.h"
#include "store/writer.h"
#include "tests/lib/channel/workbench.h"
#include "tests/support/test.h"

namespace ldv::channel {
namespace {

const std::string kPeriod = " PERIOD duration('PT1S') ";

TEST(an_error_gives_the_line_and_the_cause) {
  const std::pair<std::string, const char*> cases[] = {
      {"\nCRATE TYPE T AS {}", "line 2: no statement starts with \"CRATE\""},
      {"CREATE TYPE T AS {\na: strng}", "line 2: expected string, bigint, double, boolean or any"},
      {"CREATE TYPE T AS {a: string,\r\nA: string}", "line 2: A is declared twice"},
      {"CREATE TYPE report AS {}", "line 1: the type report exists already"},
      {"CREATE DATASET D(Nope) PRIMARY KEY a", "there is no type Nope; there are "},
      {"CREATE DATASET D(Camera) PRIMARY KEY name", "the key name must be a field"},
      {"SELECT 1;\nSELECT id,\n nope FROM Cameras", "line 3: no such column: nope"},
      {"SELECT 1 FROM Reports r JOIN Cameras c\nON c.nope = 1", "line 2: no such column: c.nope"},
      {"SELECT 1 FROM\nRepots", "line 2: there is no dataset Repots; there are "},
      {"SELECT 1\nFROM Reports WHERE\n AND", "line 3: near \"AND\": syntax error"},
      {"SELECT 'a\n", "line 1: the ' here is never closed"},
      {"SELECT is_new(r) FROM Reports r", "is_new(r) needs"},
      {"CREATE CHANNEL C()" + kPeriod + "{SELECT 1 FROM Cameras c\nWHERE is_new(c)}",
       "line 2: is_new(c) needs the alias of an ACTIVE"},
      {"CREATE REPETITIVE CHANNEL C()" + kPeriod + "{SELECT 1 FROM Reports r WHERE is_new(r)}",
       "CONTINUOUS"},
      {"CREATE CHANNEL C(km)" + kPeriod + "{SELECT 1 FROM Reports\nWHERE value < kms}",
       "line 2: no such column: kms"},
      {"CREATE CHANNEL C()" + kPeriod + "{DELETE FROM Reports}", "can only read"},
      {"CREATE CHANNEL C()" + kPeriod + "{SELECT 1; DELETE FROM Reports}", "can only read"},
      {"CREATE CHANNEL C()" + kPeriod + "{WITH a AS (SELECT 1) DELETE FROM ldv_marks}",
       "can only read"},
      {"CREATE CHANNEL C() PERIOD duration('10') {SELECT 1}", "Write PT10S"},
      {"CREATE BROKER X AT 'ftp://h'", "starts with none of http://"},
      {"CREATE BROKER X AT 'tcp://h'", "needs a host and a port"},
      {"CREATE BROKER X AT 'smtp://h'", "the option \"from\" is missing"},
      {"CREATE BROKER X AT 'smtp://h' WITH {'from': 'a@b.c'}", "neither confirm nor unsubscribe"},
      {"CREATE BROKER X AT 'http://h' WITH {'timout': 1}",
       "no option \"timout\" here; there are timeout"},
      {"CREATE FEED F WITH {'adapter-name': 'socket_adapter', 'sockets': 'h:99999'}",
       "Write a host and a port"},
      {"SUBSCRIBE TO Nope() ON B", "there is no channel Nope"},
      {"UNSUBSCRIBE '7'", "there is no subscription \"7\""},
      {"DROP TYPE Camera", "is used by the dataset Cameras"},
      {"UPSERT INTO Reports [{source: 'a', value: 1},\n{source: 'b', value: 'x'}]",
       "line 2: the record does not fit the type Report: value is \"x\", which is no double"},
      {"UPSERT INTO Cameras {id: 'a', lat: 1, lon: 2, more: 3}",
       "the type is closed, and has no field \"more\""},
      {"INSERT INTO Cameras (id, lat) VALUES ('a', 1)", "lon is missing or null"},
      {"INSERT INTO Cameras VALUES ('a', NULL, 'north', 1)", "lat is no double"},
      {"INSERT INTO Reports [{source: 'a', value: 1}, {source: 'a', value: 2}]",
       "UPSERT replaces it"},
  };
  Workbench bench;
  bench.sql(kJams);
  for (const auto& wrong : cases) {
    test::set_context(wrong.first);
    EXPECT_ERROR(bench.sql(wrong.first), wrong.second);
  }
  EXPECT_EQ(bench.sql("SELECT * FROM Reports; SELECT * FROM Cameras; SELECT * FROM ldv_channels"),
            "");
}

TEST(what_comes_before_an_error_stands) {
  Workbench bench;
  bench.sql(kJams + ("CREATE CHANNEL C(a)" + kPeriod + "{SELECT a}"));
  EXPECT_ERROR(
      bench.sql("SUBSCRIBE TO C(1) ON B;\nSUBSCRIBE TO C(1, 2) ON B; SUBSCRIBE TO C(3) ON B"),
      "line 2: C(a) takes 1 argument, not 2");
  EXPECT_EQ(bench.sql("SELECT arguments FROM ldv_subscriptions"), R"({"arguments":[1]})");
}

TEST(statements_mean_the_same_however_their_text_is_cut) {
  const std::string script = kJams + std::string(R"(-- a comment; with a semicolon
    UPSERT INTO Reports ({"source": "a;\"}", "value": -1.5e1}); /* ; */
    SELECT source, value <= 0 AS low, 'it''s' AS t FROM Reports;
    SELECT nope)");
  for (const std::size_t size : {1, 2, 7, 1000}) {
    std::string rows;
    Session session(test::scratch_folder() / std::to_string(size),
                    {[&](std::string_view row) { rows += row; }});
    for (std::size_t at = 0; at < script.size(); at += size)
      session.read(script.substr(at, size), false, 0);
    EXPECT_EQ(rows, R"({"source":"a;\"}","low":1,"t":"it's"})");
    EXPECT_ERROR(session.read("", true, 0), "line 10: no such column: nope");
  }
}

TEST(an_open_type_keeps_other_fields_and_they_can_be_asked_for) {
  Workbench bench;
  bench.sql(kJams + std::string("UPSERT INTO Reports {source: 'a', value: 1, level: 'high', at: "
                                "{lat: 2}, id: 9007199254740993}"));
  EXPECT_EQ(bench.sql("SELECT * FROM Reports"),
            R"({"source":"a","value":1,"level":"high","at.lat":2,"id":9007199254740993})");
  EXPECT_EQ(
      bench.sql(R"(SELECT level, r.at.lat, at.lat + 1 AS n FROM Reports r WHERE r.level = "high")"),
      R"({"level":"high","at.lat":2,"n":3})");
  EXPECT(bench.warnings.empty());
  EXPECT_EQ(bench.sql("SELECT r.levl FROM Reports r"), R"({"levl":null})");
  EXPECT(bench.warnings.at(0).starts_with("line 1: r.levl is not declared"));
  bench.sql("UPDATE Reports SET value = 2 WHERE level = 'high'");
  EXPECT_EQ(bench.sql("SELECT value, value, level FROM Reports"),
            R"({"value":2,"value_2":2,"level":"high"})");
}

TEST(values_need_not_give_the_undeclared_fields) {
  Workbench bench;
  bench.sql(
      kJams +
      std::string(
          R"(INSERT INTO Reports VALUES ("a", 1); UPSERT INTO Reports VALUES ('b', 2, '{"x":3}'))"));
  EXPECT_EQ(bench.sql("SELECT * FROM Reports"),
            R"({"source":"a","value":1} {"source":"b","value":2,"x":3})");
}

TEST(places_are_on_a_sphere) {
  Workbench bench;
  EXPECT_EQ(
      bench.sql("SELECT round(spatial_distance(a, b), 3) AS km, a, create_point(91, 0) AS bad "
                "LET a = create_point(0, 179.5), b = create_point('0', -179.5)"),
      R"({"km":111.195,"a":"[0,179.5]","bad":null})");
}

TEST(the_body_shows_what_each_parameter_is) {
  Workbench bench;
  bench.sql(kJams + ("CREATE CHANNEL C(la, lo, km, id, least, free)" + kPeriod +
                     "{SELECT free FROM Cameras c, Reports r LET d = "
                     "spatial_distance(create_point(la, lo), create_point(lat, lon)) "
                     "WHERE d < km AND id = c.id AND r.value > least}"));
  EXPECT_EQ(
      bench.sql("SELECT parameters AS p FROM ldv_channels"),
      R"({"p":{"la":"latitude","lo":"longitude","km":"distance","id":"text","least":"number","free":"any"}})");
  bench.subscribe("C(-122.3, 47.6, 5, 'a', 0, 0)");
  EXPECT(bench.warnings.at(0).starts_with("la is a latitude, so -122.3 is nowhere"));
}

TEST(things_are_dropped_after_what_uses_them) {
  Workbench bench;
  const std::string all =
      kJams + ("CREATE CHANNEL C()" + kPeriod + "{SELECT * FROM Reports};") +
      "CREATE FEED F WITH {'adapter-name': 'http_adapter', 'addresses': '0', 'type-name': "
      "'Report'};"
      "CONNECT FEED F TO DATASET Reports; START FEED F; CREATE INDEX by_value ON Reports (value);";
  bench.sql(
      all +
      "SUBSCRIBE TO C() ON B; CREATE TYPE Report IF NOT EXISTS AS {}; DROP FEED IF EXISTS Nope");
  EXPECT_ERROR(bench.sql("DISCONNECT FEED F FROM DATASET Reports"), "STOP FEED comes first");
  EXPECT_ERROR(bench.sql("DROP FEED F; DROP DATASET Reports"), "is used by the channel C");
  bench.sql(
      "DROP CHANNEL C; DROP DATASET Reports; DROP DATASET Cameras; DROP TYPE Report; DROP TYPE "
      "Camera; DROP BROKER B");
  EXPECT_EQ(bench.sql(all + "SELECT count(*) AS n FROM ldv_subscriptions"), R"({"n":0})");
}

TEST(readings_that_do_not_fit_are_counted_and_the_rest_go_on) {
  Workbench bench;
  bench.sql(kJams);
  store::Writer writer({.database = bench.path, .dataset = "reports"});
  ReadingsBuilder readings;
  readings.add({"a", 1, kSecond, 0.5});
  readings.add({"b", 1, kSecond, kNullValue});
  readings.add({"007", 1, kSecond, 2});
  writer.add(std::make_shared<const ReadingBatch>(readings.take()), 0);
  EXPECT_EQ(writer.flush(0), 2U);
  EXPECT_EQ(writer.misfits().count, 1U);
  EXPECT(writer.misfits().first.starts_with(
      "a reading of \"b\" does not fit the type Report: value is missing"));
  EXPECT_EQ(
      bench.sql("SELECT * FROM Reports"),
      R"({"source":"a","value":0.5,"seq":1,"time":1} {"source":"007","value":2,"seq":1,"time":1})");
}

TEST(the_last_of_many_records_with_one_key_stands) {
  Workbench bench;
  std::string records;
  for (int i = 0; i < 3000; ++i) {
    records += "{source: '" + std::to_string(i * 7 % 10) + "', value: " + std::to_string(i) + "},";
  }
  bench.sql(kJams + ("UPSERT INTO Reports [" + records + "]"));
  EXPECT_EQ(bench.sql("SELECT count(*) AS n, min(value) AS oldest FROM Reports"),
            R"({"n":10,"oldest":2990})");
}

TEST(a_file_of_the_first_version_is_brought_up_to_date_whole) {
  {
    store::Database old(test::scratch_folder() / "old.db", store::Access::kWrite);
    old.execute(store::kSteps[0] + std::string(R"(
      PRAGMA application_id = 0x4C445631; PRAGMA user_version = 1;
      INSERT INTO ldv_datasets VALUES (1, 'readings', 'append', 1);
      INSERT INTO ldv_sources VALUES (1, 1, 'a');
      INSERT INTO ldv_shapes VALUES (1, 1, '{"city":"Oslo"}', '[]', 9);
      INSERT INTO ldv_history VALUES (1, 5000000, 1, 3, 0.5, 1, NULL);
      CREATE VIEW readings AS )") +
                store::history_query({1}));
  }
  Workbench bench("old.db");
  bench.sql(kJams + ("CREATE REPETITIVE CHANNEL C(town)" + kPeriod +
                     "{SELECT * FROM readings WHERE city = town}"));
  const std::string id = bench.subscribe("C('Oslo')");
  bench.run("C");
  EXPECT_EQ(bench.take_results()[id].at(0),
            R"({"source":"a","time":5,"seq":3,"value":0.5,"city":"Oslo"})");
}

}  // namespace
}  // namespace ldv::channel
