#include "format/time/times.h"

#include <glib.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "format/numbers.h"
#include "format/record.h"
#include "format/time/calendar_time.h"

namespace ldv::format {
namespace {

// Seconds reach this in the year 5138, and milliseconds passed it in 1973.
constexpr int kSecondsDigits = 11;
constexpr int kMicrosecondDigits = 6;

// Text copied from a page has no-break spaces, and newer locales put a narrow one before PM.
std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view space : {"\u00A0", "\u202F"}) {
    for (std::size_t at = 0; (at = plain.find(space, at)) != std::string::npos;) {
      plain.replace(at, space.size(), " ");
    }
  }
  return plain;
}

// .NET writes /Date(1767225600000-0800)/, in which the zone changes nothing.
Time read_dot_net_time(std::string_view text) {
  constexpr std::string_view kStart = "/Date(";
  if (!text.starts_with(kStart) || !text.ends_with(")/")) return kNoTime;
  text.remove_prefix(kStart.size());
  const auto milliseconds = read_number(text.substr(0, text.find_first_of("+-)", 1)));
  return milliseconds ? from_seconds(*milliseconds / 1000) : kNoTime;
}

}  // namespace

Time unix_time_of(Decimal decimal) {
  constexpr int kMaxExponent = 18;
  int shift = kMicrosecondDigits - decimal.decimals;
  for (int size = kSecondsDigits + decimal.decimals;
       size <= kMaxExponent && std::abs(decimal.digits) >= kPowersOfTen[size]; size += 3) {
    shift -= 3;
  }
  if (shift >= 0) return decimal.digits * kPowersOfTen[shift];
  const std::int64_t divisor = kPowersOfTen[-shift];
  return (decimal.digits + (decimal.digits < 0 ? -divisor : divisor) / 2) / divisor;
}

Time read_unix_time(std::string_view text) {
  if (const auto decimal = read_decimal(text)) return unix_time_of(*decimal);
  auto number = read_number(text);
  if (!number || std::abs(*number) >= 1e20) return kNoTime;
  while (std::abs(*number) >= 1e11) *number /= 1000;
  return from_seconds(*number);
}

TimeReader::TimeReader(const std::string& zone) {
  if (zone.empty() || fold_name(zone) == "utc") return;
  // GLib would also take a path, or a POSIX rule, whose sign is the opposite of what people expect.
  const bool is_offset = zone[0] == '+' || zone[0] == '-';
  const bool is_name =
      g_ascii_isalpha(zone[0]) && zone.find('.') == std::string::npos &&
      (zone.find('/') != std::string::npos || std::ranges::none_of(zone, is_digit));
  GTimeZone* found = is_offset || is_name ? g_time_zone_new_identifier(zone.c_str()) : nullptr;
  if (found == nullptr) {
    throw Error(Error::Kind::kSetting,
                "the timezone " + excerpt(zone) +
                    " is unknown. Give a name such as Europe/Paris or an offset such as +02:00.");
  }
  zone_.reset(found, g_time_zone_unref);
}

WrittenTime TimeReader::read_both_ways(std::string_view text) {
  // As milliseconds, 20260101120000 would be in the year 2612.
  constexpr std::size_t kCompactLength = 14;
  if (text.size() != kCompactLength) {
    if (const auto decimal = read_decimal(text))
      return WrittenTime::certain(unix_time_of(*decimal));
  }
  constexpr std::size_t kMaxLength = 100;
  if (text.size() > kMaxLength) return {};
  if (text != last_text_) {
    last_ = read_calendar_time(trim(with_plain_spaces(text)));
    last_text_ = text;
  }
  return last_;
}

std::optional<Time> TimeReader::read(std::string_view text) {
  const WrittenTime time = read_both_ways(text);
  if (!time.valid()) return std::nullopt;
  return time.month_first != kNoTime ? time.month_first : time.day_first;
}

WrittenTime TimeReader::read_calendar_time(std::string_view text) {
  if (const auto calendar = parse_calendar_time(text)) {
    const auto resolve = [&](Time local) {
      if (local == kNoTime) return kNoTime;
      return calendar->offset ? local - *calendar->offset : from_local(local);
    };
    return {resolve(calendar->local.month_first), resolve(calendar->local.day_first)};
  }
  return WrittenTime::certain(text.starts_with('/') ? read_dot_net_time(text)
                                                    : read_unix_time(text));
}

Time TimeReader::from_day_number(double days) {
  constexpr double kDaysBefore1970 = 25569;
  // Spreadsheets keep no more than milliseconds.
  const Time local = from_seconds(std::round((days - kDaysBefore1970) * 86'400'000) / 1000);
  last_text_.clear();
  last_ = WrittenTime::certain(from_local(local));
  return last_.month_first;
}

Time TimeReader::offset_at(Time time) const {
  auto* zone = static_cast<GTimeZone*>(zone_.get());
  if (zone == nullptr) return 0;
  const int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, time / kSecond);
  return g_time_zone_get_offset(zone, interval) * kSecond;
}

Time TimeReader::from_local(Time local) const {
  auto* zone = static_cast<GTimeZone*>(zone_.get());
  if (zone == nullptr) return local;
  const auto as = [&](GTimeType type) {
    gint64 seconds = local / kSecond;
    const int interval = g_time_zone_adjust_time(zone, type, &seconds);
    return (seconds - g_time_zone_get_offset(zone, interval)) * kSecond + local % kSecond;
  };
  const Time summer = as(G_TIME_TYPE_DAYLIGHT);
  const Time winter = as(G_TIME_TYPE_STANDARD);
  const auto is_near = [&](Time before) {
    return before != kNoTime && std::abs(winter - before) < std::abs(summer - before) &&
           std::abs(winter - before) < 86'400 * kSecond;
  };
  return is_near(last_.month_first) || is_near(last_.day_first) ? winter : summer;
}

}  // namespace ldv::format
