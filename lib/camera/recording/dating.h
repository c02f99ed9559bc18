// When the files of a recording were made: by the user's word, or by their names.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "format/time/times.h"

namespace ldv::camera {

struct Dating {
  format::TimeReader zone{""};  // Of times in names.
  bool is_auto = false;         // Videos go by their names, or else by their containers.
  Time start = 0;               // Of whatever has no time of its own.

  // From the settings start-time and timezone, either of which may be empty. Throws ldv::Error.
  static Dating read(const std::string& start_time, const std::string& timezone);
};

// Reads the times in the names of one camera's files, which it must be given in name order.
//
// When clocks go back, an hour of names stands for two hours. Such a name is taken for the first of
// them, unless its time has come before, or the names have gone back within that hour.
class NameClock {
 public:
  explicit NameClock(format::TimeReader zone = format::TimeReader()) : zone_(std::move(zone)) {}

  // Nothing unless the name holds a full date, hour and minute. Z, UTC or +01:00 after them comes
  // before the zone.
  std::optional<Time> read(std::string_view name);

 private:
  Time from_local(Time local);

  format::TimeReader zone_;
  std::set<Time> doubtful_;  // The local times so far in an hour that is repeated.
  bool has_gone_back_ = false;
};

// What is left of a name, which tells one camera's files from another's.
std::string without_times(std::string_view name);

}  // namespace ldv::camera
