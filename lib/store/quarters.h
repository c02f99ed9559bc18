// The totals of each source's quarters of an hour, so that a month is read without its readings.
// Every timezone's hours and days are made of whole quarters. A row holds up to four hours of them,
// since SQLite takes far longer to step to a row than to copy one.
//
// ldv_quarters sums up ldv_history exactly, but for the sources in ldv_unsummed. Those were there
// before the table was, and are caught up with one at a time, so that an upgrade is instant. The
// functions are called in a transaction.
#pragma once

#include <vector>

#include "store/database.h"

namespace ldv::store {

inline constexpr Time kQuarterHour = 900 * kSecond;

// As it is stored, little-endian.
struct Quarter {
  Time time;
  std::uint32_t readings;
  std::uint32_t count;  // Of those that have a value. With none, min and max are infinite.
  double sum;
  double min;
  double max;
};

class QuarterReader {
 public:
  explicit QuarterReader(Database& database);

  // Those that start in that time, in order. Valid until the next call.
  std::vector<Quarter>& read(std::int64_t source, Time since, Time until);

 private:
  Statement rows_;
  std::vector<Quarter> quarters_;
};

// Before the readings of ldv_recent move to ldv_history.
void sum_up_recent(Database& database);
void sum_up_one_old_source(Database& database);
// After the readings before `time` have been removed.
void remove_quarters_before(Database& database, std::int64_t dataset, Time time);

}  // namespace ldv::store
