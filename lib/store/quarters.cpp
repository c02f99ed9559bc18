#include "store/quarters.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "format/time/local_time.h"

namespace ldv::store {
namespace {

static_assert(sizeof(Quarter) == 40 && std::endian::native == std::endian::little);

// A longer row would spill into a page of its own.
constexpr Time kRowSpan = 16 * kQuarterHour;

void merge(std::vector<Quarter>& quarters, const Quarter& added) {
  const auto own = std::ranges::lower_bound(quarters, added.time, {}, &Quarter::time);
  if (own == quarters.end() || own->time != added.time) {
    quarters.insert(own, added);
    return;
  }
  *own = {added.time,           own->readings + added.readings, own->count + added.count,
          own->sum + added.sum, std::min(own->min, added.min),  std::max(own->max, added.max)};
}

// `readings` is a table and perhaps a WHERE clause.
void sum_up(Database& database, const std::string& readings) {
  Statement totals(database,
                   "SELECT source, time - (time % ?1 + ?1) % ?1, count(*), count(value), "
                   "total(value), coalesce(min(value), ?2), coalesce(max(value), -?2) FROM " +
                       readings + " GROUP BY 1, 2 ORDER BY 1, 2");
  Statement save(database, "INSERT OR REPLACE INTO ldv_quarters VALUES (?, ?, ?)");
  QuarterReader stored(database);
  for (bool more = totals.with(kQuarterHour, HUGE_VAL).step(); more;) {
    const std::int64_t source = totals.integer(0);
    const Time start = format::round_down(totals.integer(1), kRowSpan);
    std::vector<Quarter>& row = stored.read(source, start, start + kRowSpan);
    for (; more && totals.integer(0) == source && totals.integer(1) < start + kRowSpan;
         more = totals.step()) {
      merge(row, {totals.integer(1), static_cast<std::uint32_t>(totals.integer(2)),
                  static_cast<std::uint32_t>(totals.integer(3)), totals.number(4), totals.number(5),
                  totals.number(6)});
    }
    save.with(source, start)
        .bind_bytes(3, {reinterpret_cast<const char*>(row.data()), row.size() * sizeof(Quarter)});
    save.run();
  }
}

}  // namespace

QuarterReader::QuarterReader(Database& database)
    : rows_(database,
            "SELECT totals FROM ldv_quarters WHERE source = ? AND time > ? AND time < ? "
            "ORDER BY time") {}

std::vector<Quarter>& QuarterReader::read(std::int64_t source, Time since, Time until) {
  quarters_.clear();
  for (rows_.with(source, since - kRowSpan, until); rows_.step();) {
    Quarter quarter{};
    for (std::string_view bytes = rows_.bytes(0); bytes.size() >= sizeof quarter;
         bytes.remove_prefix(sizeof quarter)) {
      std::memcpy(&quarter, bytes.data(), sizeof quarter);
      if (quarter.time >= since && quarter.time < until) quarters_.push_back(quarter);
    }
  }
  return quarters_;
}

void sum_up_recent(Database& database) { sum_up(database, "ldv_recent"); }

void sum_up_one_old_source(Database& database) {
  const auto source = Statement(database, "SELECT source FROM ldv_unsummed LIMIT 1").run();
  if (!source) return;
  const std::string own = " WHERE source = " + std::to_string(*source);
  database.execute("DELETE FROM ldv_quarters" + own + "; DELETE FROM ldv_unsummed" + own);
  sum_up(database, "ldv_history" + own);
}

// The rows that `time` cuts through are summed up again.
void remove_quarters_before(Database& database, std::int64_t dataset, Time time) {
  const std::string early =
      " WHERE time < " + std::to_string(round_up(time, kRowSpan)) +
      " AND source IN (SELECT id FROM ldv_sources WHERE dataset = " + std::to_string(dataset) + ")";
  database.execute("DELETE FROM ldv_quarters" + early);
  sum_up(database, "ldv_history" + early);
}

}  // namespace ldv::store
