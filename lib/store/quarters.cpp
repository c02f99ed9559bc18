#include "store/quarters.h"

namespace ldv::store {
namespace {

// `readings` is a table and a WHERE clause.
std::string adding(const std::string& readings) {
  const std::string length = std::to_string(kQuarterHour);
  return "INSERT INTO ldv_quarters SELECT source, time - (time % " + length + " + " + length +
         ") % " + length + ", count(*), count(value), total(value), min(value), max(value) FROM " +
         readings + R"( GROUP BY 1, 2
ON CONFLICT DO UPDATE SET readings = readings + excluded.readings, count = count + excluded.count,
  sum = sum + excluded.sum, min = coalesce(min(min, excluded.min), min, excluded.min),
  max = coalesce(max(max, excluded.max), max, excluded.max))";
}

}  // namespace

void sum_up_recent(Database& database) { database.execute(adding("ldv_recent WHERE TRUE")); }

void sum_up_one_old_source(Database& database) {
  const auto source = Statement(database, "SELECT source FROM ldv_unsummed LIMIT 1").run();
  if (!source) return;
  const std::string own = " WHERE source = " + std::to_string(*source);
  database.execute("DELETE FROM ldv_quarters" + own + ";" + adding("ldv_history" + own) +
                   "; DELETE FROM ldv_unsummed" + own);
}

// The quarter that `time` cuts through is summed up again.
void remove_quarters_before(Database& database, std::int64_t dataset, Time time) {
  const std::string early =
      " WHERE time < " + std::to_string(round_up(time, kQuarterHour)) +
      " AND source IN (SELECT id FROM ldv_sources WHERE dataset = " + std::to_string(dataset) + ")";
  database.execute("DELETE FROM ldv_quarters" + early + ";" + adding("ldv_history" + early));
}

}  // namespace ldv::store
