#include "camera/recording/dating.h"

#include <chrono>

#include "camera/pattern.h"
#include "core/error.h"
#include "core/value.h"
#include "format/record.h"

namespace ldv::camera {
namespace {

// The groups are the year, month, day, hour, minute, second, its fraction, the zone, and the
// zone's hours and minutes.
const Pattern& time_pattern() {
  static const Pattern pattern(
      R"((?<!\d)(19[7-9]\d|20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)(?:[-_.T ]{0,3}| at ))"
      R"(([01]\d|2[0-3])[-_:.h]?([0-5]\d))"
      R"((?:(?|[-_:.m]([0-5]\d)|([0-5]\d))(?|\.(\d{1,9})|(?<=\d{6})(\d{3}))?)?(?!\d))"
      R"((\+([01]\d):?([0-5]\d)(?!\d)|(?:Z|[-_ ]?UTC)(?![a-z+]))?)");
  return pattern;
}

}  // namespace

Dating Dating::read(const std::string& start_time, const std::string& timezone) {
  Dating dating{format::TimeReader(timezone), start_time == "auto"};
  if (start_time.empty() || dating.is_auto) return dating;
  const format::WrittenTime written = dating.zone.read_both_ways(start_time);
  dating.start = std::max(written.month_first, written.day_first);
  const bool has_two_meanings = written.month_first != written.day_first &&
                                written.month_first != kNoTime && written.day_first != kNoTime;
  if (!written.valid() || has_two_meanings || dating.start < 0) {
    throw Error(Error::Kind::kSetting,
                "start-time " + format::excerpt(start_time) +
                    (has_two_meanings ? " may have the day or the month first" : " is no time") +
                    ". Write it as in 2026-03-02T08:00, or give auto.");
  }
  return dating;
}

std::optional<Time> NameClock::read(std::string_view name) {
  const auto parts = time_pattern().find(name);
  if (parts.empty()) return std::nullopt;
  const auto number = [&](int index) {
    return static_cast<int>(parse_number(parts[index]).value_or(0));
  };
  const auto date = std::chrono::year(number(1)) / number(2) / number(3);
  if (!date.ok()) return std::nullopt;
  const Time days = std::chrono::sys_days(date).time_since_epoch().count();
  const Time minutes = (days * 24 + number(4) - number(9)) * 60 + number(5) - number(10);
  const double fraction = parse_number("0." + std::string(parts[7]) + '0').value_or(0);
  const Time time = (minutes * 60 + number(6)) * kSecond + from_seconds(fraction);
  return parts[8].empty() ? from_local(time) : time;
}

Time NameClock::from_local(Time local) {
  const Time before = zone_.offset_at(local - 24 * kHour);
  const Time after = zone_.offset_at(local + 24 * kHour);
  const auto fits = [&](Time offset) { return zone_.offset_at(local - offset) == offset; };
  // A time that the clocks skipped is of a recorder that had not yet followed them.
  if (before == after || !fits(after)) return local - before;
  if (!fits(before)) return local - after;

  if (!doubtful_.empty() && std::abs(local - *doubtful_.begin()) > 24 * kHour) {
    doubtful_.clear();
    has_gone_back_ = false;
  }
  has_gone_back_ = has_gone_back_ || (!doubtful_.empty() && local < *doubtful_.rbegin());
  const bool is_new = doubtful_.insert(local).second;
  return local - (is_new && !has_gone_back_ ? before : after);
}

std::string without_times(std::string_view name) {
  std::string rest;
  for (auto parts = time_pattern().find(name); !parts.empty(); parts = time_pattern().find(name)) {
    const auto at = static_cast<std::size_t>(parts[0].data() - name.data());
    rest += name.substr(0, at);
    name.remove_prefix(at + parts[0].size());
  }
  return rest.append(name);
}

}  // namespace ldv::camera
