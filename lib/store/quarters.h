// The totals of each source's quarters of an hour, so that a month is read without its readings.
// Every timezone's hours and days are made of whole quarters.
//
// ldv_quarters sums up ldv_history exactly, but for the sources in ldv_unsummed. Those were there
// before the table was, and are caught up with one at a time, so that an upgrade is instant. The
// functions are called in a transaction.
#pragma once

#include "store/database.h"

namespace ldv::store {

inline constexpr Time kQuarterHour = 900 * kSecond;

// Before the readings of ldv_recent move to ldv_history.
void sum_up_recent(Database& database);
void sum_up_one_old_source(Database& database);
// After the readings before `time` have been removed.
void remove_quarters_before(Database& database, std::int64_t dataset, Time time);

}  // namespace ldv::store
