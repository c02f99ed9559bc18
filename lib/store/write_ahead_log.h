// What SQLite leaves to its user about the write-ahead log.
#pragma once

#include <cstdint>
#include <stop_token>

#include "store/database.h"

namespace ldv::store {

// Makes the file use one, even if others are opening it at the same moment.
void use_write_ahead_log(Database& database);

// The log only starts again at a moment when nobody reads, so readers that overlap make it grow
// without end. Each who reads again and again calls enforce() in between, and while the log is too
// large they all wait there until the last has come.
class LogLimit {
 public:
  static constexpr std::uintmax_t kBytes = 64U << 20;

  // `database` is open for writing, and in no transaction. A reader that does not come is waited
  // for ten seconds, and not again until the log has doubled.
  void enforce(Database& database, const std::stop_token& stop);

 private:
  std::uintmax_t given_up_at_ = 0;  // The log's size then.
};

}  // namespace ldv::store
