#include "format/time/local_time.h"

#include <array>
#include <chrono>
#include <cstdio>

#include "core/error.h"
#include "format/record.h"
#include "format/time/duration.h"

namespace ldv::format {
namespace {

constexpr Time kWholeDay = 24 * kHour;

}  // namespace

Time period_of(Time time, Time every, const TimeReader& zone) {
  const Time origin = every % (7 * kWholeDay) == 0 ? 4 * kWholeDay : 0;
  const Time offset = zone.offset_at(time);
  const Time local = round_down(time + offset - origin, every) + origin;
  return local - (every <= kHour ? offset : zone.offset_at(local - offset));
}

void append_iso_time(std::string& out, Time time, const TimeReader& zone) {
  const Time offset = zone.offset_at(time);
  const Time midnight = round_down(time + offset, kWholeDay);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(midnight / kWholeDay))};
  const Time rest = time + offset - midnight;
  const auto seconds = static_cast<int>(rest / kSecond);
  const auto minutes_ahead = static_cast<int>(std::abs(offset) / kSecond / 60);
  std::array<char, 64> face{};
  std::snprintf(face.data(), face.size(), "%04d-%02u-%02uT%02d:%02d:%02d",
                static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()), seconds / 3600, seconds / 60 % 60, seconds % 60);
  out += face.data();
  const std::size_t fraction = out.size();
  append_seconds(out, rest % kSecond);
  out.erase(fraction, 1);
  const auto digit = [](int number) { return static_cast<char>('0' + number % 10); };
  out.append({offset < 0 ? '-' : '+', digit(minutes_ahead / 600), digit(minutes_ahead / 60), ':',
              digit(minutes_ahead % 60 / 10), digit(minutes_ahead)});
}

Time read_moment(std::string_view setting, std::string_view text, TimeReader zone, Time now) {
  if (const auto time = zone.read(text)) return *time;
  const std::string word = fold_name(text);
  const Time today = period_of(now, kWholeDay, zone);
  if (word == "now") return now;
  if (word == "today") return today;
  if (word == "yesterday") return period_of(today - kWholeDay / 2, kWholeDay, zone);
  try {
    return now - read_duration(setting, text, true);
  } catch (const Error&) {
    throw Error(Error::Kind::kSetting,
                std::string(setting) + " " + excerpt(text) +
                    " is no time. Write 2026-01-31, 2026-01-31T18:00, yesterday or 7d.");
  }
}

}  // namespace ldv::format
