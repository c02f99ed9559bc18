#include "store/earlier_readings.h"

namespace ldv::store {

EarlierReadings::EarlierReadings(Database& database, std::int64_t dataset, std::int64_t version)
    : dataset_(dataset),
      version_(version),
      find_source_(database, "SELECT id FROM ldv_sources WHERE dataset = ? AND name = ?"),
      find_moved_(database,
                  "SELECT 1 FROM ldv_history WHERE source = ? AND time = ? AND version <= ?") {
  for (Statement row(database, "SELECT source, time FROM ldv_recent"); row.step();) {
    recent_.emplace(row.integer(0), row.integer(1));
  }
}

bool EarlierReadings::has(const Reading& reading) {
  const auto source = find_source_.with(dataset_, reading.source).run();
  return source && (recent_.contains({*source, reading.time}) ||
                    find_moved_.with(*source, reading.time, version_).run());
}

}  // namespace ldv::store
