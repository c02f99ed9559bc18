// Each subscriber must get what a plain query gives, on plain tables that the test keeps itself.
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <sqlite3.h>

#include <algorithm>
#include <random>
#include <utility>

#include "core/geography.h"
#include "tests/lib/channel/workbench.h"
#include "tests/support/test.h"

namespace ldv::channel {
namespace {

using absl::StrFormat;

// The parameters are pLat, pLon, pKm, pKind, pUser and pCount. NEAR is the distance from a camera
// to the place that they give, and TO_USER that to a user.
struct Case {
  const char* method;
  const char* body;
  const char* twin = body;  // Without LET.
};

const Case kCases[] = {
    {"shared, within",
     "SELECT c.id, r.value FROM Reports r, Cameras c WHERE c.id = r.source AND is_new(r) AND "
     "r.value > 0.3 AND NEAR < pKm"},
    {"shared, by key, within",
     "SELECT id, value, NEAR AS d FROM Reports JOIN Cameras c ON id = source AND kind = pKind "
     "WHERE pKm >= d AND is_new(Reports)"},
    {"shared, by key, nearest",
     "SELECT c.id, d FROM Cameras c, Reports r, Users u LET d = TO_USER WHERE u.id = pUser AND "
     "is_new(r) AND r.kind = pKind AND r.source = c.id ORDER BY d, c.id LIMIT 5",
     "SELECT c.id, TO_USER AS d FROM Cameras c, Reports r, Users u WHERE u.id = pUser AND "
     "is_new(r) AND r.kind = pKind AND r.source = c.id ORDER BY d, c.id LIMIT 5"},
    {"shared, nearest",
     "SELECT c.id, NEAR d FROM Cameras c, Reports r WHERE r.source = c.id AND r.value * 10 > pUser "
     "ORDER BY 2 ASC, c.id, r.kind LIMIT pCount OFFSET 1"},
    {"shared, within, nearest",
     "SELECT c.id FROM Cameras c, Reports r WHERE r.source = c.id AND r.kind <> pKind AND NEAR <= "
     "pKm ORDER BY NEAR, c.id LIMIT pCount"},
    {"shared, within",
     "SELECT c.id FROM Users u, Cameras c WHERE is_new(u) AND u.id = pUser AND TO_USER < u.reach"},
    {"shared, within",
     "SELECT u.id AS who, c.id FROM Cameras c, Users u WHERE u.team = pKind AND TO_USER < pKm"},
    {"shared, nearest",
     "SELECT u.id AS who, c.id FROM Cameras c, Users u WHERE u.team = pKind ORDER BY TO_USER, 1, 2 "
     "LIMIT 4"},
    {"shared, within",
     "SELECT count(*) AS n, max(r.value) AS worst FROM Reports r, Cameras c WHERE c.id = r.source "
     "AND is_new(r) AND NEAR < pKm"},
    {"shared, within",
     "SELECT r.kind, count(*) AS n FROM Reports r, Cameras c WHERE c.id = r.source AND NEAR < pKm "
     "GROUP BY r.kind HAVING n > pCount"},
    {"shared",
     "SELECT c.id FROM Reports r, Cameras c WHERE c.id = r.source AND is_new(r) AND (NEAR < pKm OR "
     "r.value BETWEEN 0.9 AND 1)"},
    {"shared",
     "SELECT c.id FROM Cameras c WHERE NEAR > pKm AND c.id < 'c2' ORDER BY NEAR DESC, c.id LIMIT "
     "3"},
    {"shared",
     "SELECT c.id FROM Cameras c WHERE NOT NEAR < pKm AND CASE WHEN c.id < 'c2' AND pCount > 1 "
     "THEN 1 ELSE 0 END"},
    {"shared",
     "SELECT DISTINCT r.kind FROM Reports r, Cameras c WHERE c.id = r.source AND r.kind = c.id || "
     "pKind OR r.value > 0.97 AND c.id = 'c1' ORDER BY 1 LIMIT 2"},
    {"shared, by key",
     "SELECT r.source, c.lat FROM Reports r LEFT JOIN Cameras c ON c.id = r.source AND NEAR < pKm "
     "WHERE is_new(r) AND pKind = r.kind"},
    {"shared, by key",
     "SELECT r.source FROM Reports r WHERE r.lane = pCount AND r.value > (SELECT avg(value) FROM "
     "Reports o WHERE o.kind = r.kind)"},
    {"shared",
     "SELECT r.source, rank() OVER (ORDER BY r.value) AS place FROM Reports r, (SELECT min(value) "
     "AS least FROM Reports) WHERE is_new(r) AND r.value > least * pCount"},
    {"plain", "SELECT u.lat FROM Users u WHERE u.id = pUser AND is_new(u)"},
    {"plain",
     "WITH fresh AS (SELECT source FROM Reports r WHERE is_new(r)) SELECT c.id FROM fresh, Cameras "
     "c WHERE c.id = source AND NEAR < pKm UNION SELECT 'none'"},
};

std::string spelt_out(const char* body) {
  return absl::StrReplaceAll(
      body,
      {{"NEAR", "spatial_distance(create_point(pLat, pLon), create_point(c.lat, c.lon))"},
       {"TO_USER", "spatial_distance(create_point(c.lat, c.lon), create_point(u.lat, u.lon))"}});
}

class Twin {
 public:
  Twin() {
    const auto distance = [](sqlite3_context* context, int, sqlite3_value** values) {
      double degrees[4];
      for (int i = 0; i < 4; ++i) {
        if (sqlite3_value_type(values[i]) == SQLITE_NULL) return;
        degrees[i] = sqlite3_value_double(values[i]);
      }
      sqlite3_result_double(context, distance_km(degrees[0], degrees[1], degrees[2], degrees[3]));
    };
    sqlite3_create_function(database.handle(), "km", 4, SQLITE_UTF8, nullptr, distance, nullptr,
                            nullptr);
    database.execute(
        "CREATE TEMP TABLE Cameras (id TEXT PRIMARY KEY, lat REAL, lon REAL, fresh DEFAULT 1);"
        "CREATE TEMP TABLE Reports (source TEXT, kind TEXT, value REAL, lane, fresh DEFAULT 1, "
        "PRIMARY KEY (source, kind));"
        "CREATE TEMP TABLE Users (id INTEGER UNIQUE, team TEXT, lat REAL, lon REAL, reach, fresh "
        "DEFAULT 1)");
  }

  std::vector<std::string> ask(const char* body, const std::vector<std::string>& arguments) {
    const std::string sql = absl::StrReplaceAll(
        absl::StrReplaceAll(body, {{"NEAR", "km(pLat, pLon, c.lat, c.lon)"},
                                   {"TO_USER", "km(c.lat, c.lon, u.lat, u.lon)"}}),
        {{"is_new(r)", "r.fresh"},
         {"is_new(u)", "u.fresh"},
         {"is_new(Reports)", "Reports.fresh"},
         {"pLat", arguments[0]},
         {"pLon", arguments[1]},
         {"pKm", arguments[2]},
         {"pKind", arguments[3]},
         {"pUser", arguments[4]},
         {"pCount", arguments[5]}});
    store::Statement row(database, sql);
    const RowFormat format(row, {});
    std::vector<std::string> rows;
    while (row.step()) format.append(rows.emplace_back(), row);
    return rows;
  }

  store::Database database{test::scratch_folder() / "twin.db", store::Access::kWrite};
};

class World {
 public:
  explicit World(unsigned seed)
      : random_(seed), region_(seed % 4), bench_(StrFormat("world-%d.db", seed)) {
    bench_.sql(R"(
      CREATE TYPE Camera AS CLOSED {id: string, lat: double?, lon: double};
      CREATE TYPE Report AS {source: string, kind: string, value: double};
      CREATE TYPE User AS {id: bigint, team: string, lat: double?, lon: double, reach: any?};
      CREATE DATASET Cameras(Camera) PRIMARY KEY id;
      CREATE ACTIVE DATASET Reports(Report) PRIMARY KEY source, kind;
      CREATE ACTIVE DATASET Users(User) PRIMARY KEY id;
      CREATE BROKER B AT "http://127.0.0.1:1/never-called")");
    for (int i = 0; i < 60; ++i)
      change("Cameras (id, lat, lon)", StrFormat("'c%d', %s, %s", i, latitude(), longitude()));
    write();
    forget_what_is_new();
    for (std::size_t i = 0; i < std::size(kCases); ++i) {
      bench_.sql(StrFormat(
          "CREATE CHANNEL C%d(pLat, pLon, pKm, pKind, pUser, pCount) PERIOD duration('PT1S') {%s}",
          i, spelt_out(kCases[i].body)));
      for (int n = 0; n < 10; ++n) subscribe(i);
    }
  }

  void step() {
    write();
    const auto leaver = std::next(subscribers_.begin(), below(subscribers_.size()));
    bench_.sql("UNSUBSCRIBE '" + leaver->first + "'");
    const std::size_t vacancy = leaver->second.channel;
    subscribers_.erase(leaver);
    subscribe(vacancy);
    for (std::size_t i = 0; i < std::size(kCases); ++i) {
      const RunReport report = bench_.run(StrFormat("C%d", i));
      EXPECT_EQ(report.failure, "");
      EXPECT_EQ(report.method + ": " + kCases[i].body,
                std::string(kCases[i].method) + ": " + kCases[i].body);
    }
    compare();
    forget_what_is_new();
  }

  std::vector<std::size_t> rows_seen = std::vector<std::size_t>(std::size(kCases));

 private:
  struct Subscriber {
    std::size_t channel;
    std::vector<std::string> arguments;
  };

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  // On a coarse grid, so that equal distances are common: in a city, across the 180th meridian,
  // around a pole, or anywhere. Eighths are read alike by every parser.
  std::string latitude() {
    const double places[] = {47 + below(8) / 8.0, -0.5 + below(8) / 8.0, 90 - below(8) / 8.0,
                             below(181) - 90.0};
    return below(20) == 0 ? "NULL" : StrFormat("%.3f", places[region_]);
  }
  std::string longitude() {
    const double east = 179.5 + below(8) / 8.0;
    const double places[] = {-122 - below(8) / 8.0, east > 180 ? east - 360 : east,
                             below(8) * 45.0 - 180, below(360) - 180.0};
    return StrFormat("%.3f", places[region_]);
  }
  std::string distance() {
    const char* odd[] = {"NULL", "0", "-1", "'far'", "30000"};
    return below(6) == 0 ? odd[below(5)]
                         : StrFormat("%.2f", below(320) / 4.0 * (region_ == 3 ? 100 : 1));
  }
  std::string kind() { return StrFormat("'k%d'", below(3)); }

  void change(const std::string& table, const std::string& values) {
    const std::string sql = "REPLACE INTO " + table + " VALUES (" + values + ");";
    twin_.database.execute(sql);
    changes_ += sql;
  }

  void write() {
    for (int i = below(40); i > 0; --i) {
      const std::string source = StrFormat("'c%d'", below(64));
      const std::string sort = kind();
      const double value = below(64) / 64.0;
      const int lane = below(4);
      twin_.database.execute(
          StrFormat("REPLACE INTO Reports VALUES (%s, %s, %f, %d, 1)", source, sort, value, lane));
      changes_ += StrFormat("UPSERT INTO Reports {source: %s, kind: %s, value: %f, lane: %d};",
                            source, sort, value, lane);
    }
    for (int i = below(8); i > 0; --i) {
      change("Users (id, team, lat, lon, reach)", StrFormat("%d, %s, %s, %s, %s", below(9), kind(),
                                                            latitude(), longitude(), distance()));
    }
    const std::string removal = StrFormat("DELETE FROM Reports WHERE source = 'c%d';", below(64));
    const std::string moving = StrFormat("UPDATE Users SET lon = %s", longitude());
    const std::string who = StrFormat(" WHERE id = %d;", below(9));
    twin_.database.execute(removal + moving + ", fresh = 1" + who);
    bench_.sql("BEGIN;" + std::exchange(changes_, {}) + removal + moving + who + "COMMIT");
  }

  void subscribe(std::size_t channel) {
    if (below(5) > 0 || last_arguments_.empty()) {
      last_arguments_ = {latitude(),
                         longitude(),
                         distance(),
                         kind(),
                         below(4) == 0 ? StrFormat("'%d'", below(10)) : std::to_string(below(10)),
                         std::to_string(below(6) - 1)};
    }
    std::string list;
    for (const std::string& argument : last_arguments_)
      list += (list.empty() ? "" : ", ") + argument;
    subscribers_[bench_.subscribe(StrFormat("C%d(%s)", channel, list))] = {channel,
                                                                           last_arguments_};
  }

  void compare() {
    Workbench::Results results = bench_.take_results();
    for (const auto& [id, subscriber] : subscribers_) {
      const Case& query = kCases[subscriber.channel];
      std::vector<std::string> wanted = twin_.ask(query.twin, subscriber.arguments);
      std::vector<std::string> got = std::move(results[id]);
      results.erase(id);
      if (std::string_view(query.body).find("LIMIT") == std::string_view::npos) {
        std::ranges::sort(wanted);
        std::ranges::sort(got);
      }
      if (got != wanted)
        test::set_context(bench_.path + ": " + query.body + " for " +
                          test::show(subscriber.arguments));
      EXPECT_EQ(got, wanted);
      rows_seen[subscriber.channel] += got.size();
    }
    EXPECT(results.empty());
  }

  void forget_what_is_new() {
    twin_.database.execute("UPDATE Reports SET fresh = 0; UPDATE Users SET fresh = 0");
  }

  std::mt19937 random_;
  unsigned region_;
  Workbench bench_;
  Twin twin_;
  std::string changes_;
  std::vector<std::string> last_arguments_;
  std::map<std::string, Subscriber> subscribers_;
};

TEST(each_subscriber_gets_what_the_query_gives_for_it_alone) {
  std::vector<std::size_t> rows(std::size(kCases));
  for (unsigned seed = 0; seed < 12; ++seed) {
    World world(seed);
    for (int round = 0; round < 8; ++round) world.step();
    std::ranges::transform(rows, world.rows_seen, rows.begin(), std::plus());
  }
  EXPECT(std::ranges::min(rows) > 100);
}

}  // namespace
}  // namespace ldv::channel
