// Times on a zone's clock: the periods that they fall in, and how people ask for them.
#pragma once

#include <string>
#include <string_view>

#include "format/time/times.h"

namespace ldv::format {

// The last multiple of `step` that is not after `time`.
constexpr Time round_down(Time time, Time step) { return round_up(time - step + 1, step); }

// The start of the period that `time` is in. Periods follow the local clock, so a day may have 23
// or 25 hours. Weeks start on Monday.
Time period_of(Time time, Time every, const TimeReader& zone);

// As in 2026-01-31T18:00:00.5+01:00.
void append_iso_time(std::string& out, Time time, const TimeReader& zone);

// Whatever `zone` reads; "now", "today" or "yesterday"; or how long before `now`, as in 7d. Throws
// an error that names `setting` for anything else.
Time read_moment(std::string_view setting, std::string_view text, TimeReader zone, Time now);

}  // namespace ldv::format
