// Times as programs, feeds and spreadsheets write them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.h"
#include "format/numbers.h"

namespace ldv::format {

// The two differ only for a date such as 01/02/2026. For 13/02/2026, `month_first` is kNoTime.
struct WrittenTime {
  Time month_first = kNoTime;
  Time day_first = kNoTime;

  static WrittenTime certain(Time time) { return {time, time}; }
  bool valid() const { return month_first != kNoTime || day_first != kNoTime; }
};

// Unix time, told by its size to be in seconds, milliseconds, microseconds or nanoseconds. kNoTime
// if it is no number or too large.
Time read_unix_time(std::string_view text);
Time unix_time_of(Decimal decimal);

// From 1982 to 2119, as a spreadsheet counts days.
inline bool may_be_day_number(double number) { return number > 30'000 && number < 80'000; }

class TimeReader {
 public:
  // `zone` is for times that name none: Europe/Paris, +02:00, or UTC if empty. Throws if unknown.
  explicit TimeReader(const std::string& zone = {});

  // Unix time, ISO 8601, RFC 822, a spreadsheet's date and time, or a time of day, which counts
  // from time 0. In the hour that clocks repeat, it is the time nearer to the one read before.
  WrittenTime read_both_ways(std::string_view text);
  // A date that can be read in two ways has the month first.
  std::optional<Time> read(std::string_view text);
  // A spreadsheet's own number for a time: days since the end of 1899.
  Time from_day_number(double days);
  // How far the zone's clocks are ahead of UTC at `time`.
  Time offset_at(Time time) const;

 private:
  WrittenTime read_calendar_time(std::string_view text);
  Time from_local(Time local) const;

  std::shared_ptr<void> zone_;  // A GTimeZone, or null for UTC.
  std::string last_text_;
  WrittenTime last_;
};

}  // namespace ldv::format
