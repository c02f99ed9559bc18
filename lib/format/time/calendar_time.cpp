#include "format/time/calendar_time.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <string>

#include "format/numbers.h"

namespace ldv::format {
namespace {

constexpr Time kMinute = 60 * kSecond;

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

struct NamedZone {
  std::string_view name;
  int hours;
};
// Those of RFC 822, and the other usual ones that have only one meaning.
constexpr std::array<NamedZone, 21> kZones = {{
    {"z", 0},    {"ut", 0},   {"utc", 0},  {"gmt", 0},  {"est", -5}, {"edt", -4}, {"cst", -6},
    {"cdt", -5}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"wet", 0},  {"west", 1},
    {"cet", 1},  {"cest", 2}, {"eet", 2},  {"eest", 3}, {"sgt", 8},  {"jst", 9},  {"aest", 10},
}};

bool begins(std::string_view name, std::string_view word) {
  return std::ranges::equal(name.substr(0, word.size()), word, {}, g_ascii_tolower,
                            g_ascii_tolower);
}

bool equals(std::string_view name, std::string_view word) {
  return name.size() == word.size() && begins(name, word);
}

// The position, from 1, of the name that `word` is or abbreviates; or 0.
int position_in(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find_if(names, [&](auto name) { return begins(name, word); });
  return word.size() < 3 || found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

Time midnight(int year, int month, int day) {
  if (month > 12 || day > 31) return kNoTime;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return kNoTime;
  return std::chrono::sys_days(date).time_since_epoch().count() * 24 * kHour;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::optional<CalendarTime> calendar_time() {
    if (auto time = year_last()) return time;
    if (rest_.find(':') <= 2) {
      const auto time = time_of_day();
      if (!time || !rest_.empty()) return std::nullopt;
      return CalendarTime{WrittenTime::certain(*time), 0};
    }
    CalendarTime result{date()};
    if (!result.local.valid()) return std::nullopt;
    skip(" ,_Tt:");
    if (accept_word("at")) skip(" ");
    if (rest_.empty()) return result;

    const auto time = is_digit(rest_[0]) ? time_of_day() : 0;
    if (!time || !zone(result.offset)) return std::nullopt;
    for (Time* day : {&result.local.month_first, &result.local.day_first}) {
      if (*day != kNoTime) *day += *time;
    }
    return result;
  }

 private:
  struct Part {
    int value = 0;
    std::size_t digits = 0;  // None in the name of a month.
  };

  void skip(std::string_view characters) {
    while (accept(characters)) {
    }
  }

  bool accept(std::string_view characters) {
    if (rest_.empty() || std::ranges::find(characters, rest_[0]) == characters.end()) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view run_of(bool (*belongs)(char)) const {
    return rest_.substr(0, std::ranges::find_if_not(rest_, belongs) - rest_.begin());
  }

  std::string_view word() const {
    return run_of([](char c) { return g_ascii_isalpha(c); });
  }

  bool accept_word(std::string_view name) {
    if (!equals(name, word())) return false;
    rest_.remove_prefix(name.size());
    return true;
  }

  Part number(std::size_t max_digits) {
    Part part;
    for (; part.digits < max_digits && !rest_.empty() && is_digit(rest_[0]); ++part.digits) {
      part.value = part.value * 10 + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return part;
  }

  std::optional<Part> date_part() {
    if (const Part part = number(4); part.digits > 0) {
      for (const char* ordinal : {"st", "nd", "rd", "th"}) accept_word(ordinal);
      return run_of(is_digit).empty() ? std::optional(part) : std::nullopt;
    }
    const int month = position_in(kMonths, word());
    rest_.remove_prefix(word().size());
    return month > 0 ? std::optional(Part{month}) : std::nullopt;
  }

  // As date(1) and ctime(3) write it: Sat Jan 31 14:05:00 UTC 2026.
  std::optional<CalendarTime> year_last() const {
    if (position_in(kWeekdays, word()) == 0) return std::nullopt;
    const std::size_t colon = rest_.find(':');
    const std::size_t time = rest_.rfind(' ', colon);
    const std::size_t year = rest_.rfind(' ');
    if (colon > year || time == std::string_view::npos || rest_.size() - year != 5 ||
        !std::ranges::all_of(rest_.substr(year + 1), is_digit)) {
      return std::nullopt;
    }
    std::string usual(rest_.substr(word().size(), time - word().size()));
    usual.append(rest_.substr(year)).append(rest_.substr(time, year - time));
    Scanner scanner(usual);
    scanner.skip(" ,.");
    return scanner.calendar_time();
  }

  WrittenTime date() {
    if (position_in(kWeekdays, word()) > 0) {
      rest_.remove_prefix(word().size());
      skip(" ,.");
    }
    const std::string_view digits = run_of(is_digit);
    if ((digits.size() == 8 && rest_.substr(8).starts_with('T')) || digits.size() == 14) {
      const int year = number(4).value;
      const int month = number(2).value;
      return WrittenTime::certain(year < 1900 ? kNoTime : midnight(year, month, number(2).value));
    }
    std::array<Part, 3> parts;
    bool dotted = false;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      dotted = dotted || (i > 0 && rest_.starts_with('.'));
      if (i > 0) skip("-/., ");
      const auto part = date_part();
      if (!part) return {};
      parts[i] = *part;
    }
    return date_from(parts[0], parts[1], parts[2], dotted);
  }

  static WrittenTime date_from(Part first, Part second, Part third, bool dotted) {
    if (first.digits == 4 && third.digits > 0) {
      return WrittenTime::certain(midnight(first.value, second.value, third.value));
    }
    if (third.digits != 2 && third.digits != 4) return {};
    int year = third.value;
    if (third.digits == 2) year += year < 70 ? 2000 : 1900;
    const WrittenTime both = {midnight(year, first.value, second.value),
                              midnight(year, second.value, first.value)};
    if (first.digits == 0) return WrittenTime::certain(both.month_first);
    return second.digits == 0 || dotted ? WrittenTime::certain(both.day_first) : both;
  }

  std::optional<Time> time_of_day() {
    Part hours = number(2);
    const bool separated = accept(":.");
    const Part minutes = number(2);
    if (separated) accept(":.");
    const Part seconds = number(2);
    const Time rest = seconds.digits == 2 && accept(".,") ? fraction() : 0;

    skip(" ");
    const bool after_noon = accept_word("pm");
    if (after_noon || accept_word("am")) {
      if (hours.value > 12) return std::nullopt;
      hours.value = hours.value % 12 + (after_noon ? 12 : 0);
    }
    const Time time = hours.value * kHour + minutes.value * kMinute + seconds.value * kSecond;
    const bool complete =
        hours.digits > 0 && minutes.digits != 1 && (minutes.digits > 0 || !separated);
    if (!complete || minutes.value > 59 || seconds.value > 60 || time > 24 * kHour) {
      return std::nullopt;
    }
    return time + rest;
  }

  Time fraction() {
    constexpr int kDigits = 7;  // One more than is kept, for rounding.
    const Part part = number(kDigits);
    rest_.remove_prefix(run_of(is_digit).size());
    return (part.value * kPowersOfTen[kDigits - part.digits] + 5) / 10;
  }

  // Reads the rest of the text.
  bool zone(std::optional<Time>& offset) {
    skip(" ");
    for (const auto& [name, hours] : kZones) {
      if (!accept_word(name)) continue;
      offset = hours * kHour;
      break;
    }
    const int sign = rest_.starts_with('-') ? -1 : 1;
    if (accept("+-")) {
      const Part hours = number(2);
      accept(":");
      const Part minutes = number(2);
      if (hours.digits == 0 || hours.value > 23 || minutes.value > 59) return false;
      offset = sign * (hours.value * kHour + minutes.value * kMinute);
    }
    skip(" ");
    // What follows an offset only repeats it: +01:00[Europe/Paris], -0800 (PST).
    return rest_.empty() || (offset && (accept("[(") || word() == rest_));
  }

  std::string_view rest_;
};

}  // namespace

std::optional<CalendarTime> parse_calendar_time(std::string_view text) {
  return Scanner(text).calendar_time();
}

}  // namespace ldv::format
