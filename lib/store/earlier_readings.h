// Which readings a history held at one moment, by source and time.
#pragma once

#include <set>
#include <utility>

#include "store/database.h"
#include "view/readings.h"

namespace ldv::store {

class EarlierReadings {
 public:
  // That moment is now, and `version` is the last so far. Both calls are made inside a transaction.
  EarlierReadings(Database& database, std::int64_t dataset, std::int64_t version);

  bool has(const Reading& reading);

 private:
  const std::int64_t dataset_;
  const std::int64_t version_;
  Statement find_source_;
  Statement find_moved_;
  std::set<std::pair<std::int64_t, Time>> recent_;  // Of ldv_recent, which has no index.
};

}  // namespace ldv::store
