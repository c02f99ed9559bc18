// The grammar of dates and times of day.
#pragma once

#include <optional>
#include <string_view>

#include "format/time/times.h"

namespace ldv::format {

struct CalendarTime {
  WrittenTime local;           // What the clock showed, counted as if it were UTC.
  std::optional<Time> offset;  // From UTC, if the text says.
};

std::optional<CalendarTime> parse_calendar_time(std::string_view text);

}  // namespace ldv::format
