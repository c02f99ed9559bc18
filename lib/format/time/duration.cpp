#include "format/time/duration.h"

#include <array>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "format/record.h"

namespace ldv::format {

Time read_duration(std::string_view setting, std::string_view text, bool may_be_zero) {
  constexpr std::array<std::pair<std::string_view, double>, 7> kUnits = {
      {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}}};
  constexpr double kLongest = 1e9;
  for (const auto& [unit, seconds] : kUnits) {
    if (!text.ends_with(unit)) continue;
    const auto number = parse_number(trim(text.substr(0, text.size() - unit.size())));
    if (!number || *number < 0 || *number * seconds > kLongest) continue;
    const Time duration = from_seconds(*number * seconds);
    if (duration > 0 || may_be_zero) return duration;
  }
  throw Error(Error::Kind::kSetting, std::string(setting) + " " + excerpt(text) +
                                         " is no duration. Write seconds, or 15m, 2h or 30d.");
}

}  // namespace ldv::format
