// Durations as people write them on a command line.
#pragma once

#include <string_view>

#include "core/time.h"

namespace ldv::format {

// Seconds, or a number and a unit: 90s, 15m, 2h, 30d, 1w. Throws an error that names `setting` for
// anything else, and for 0 unless `may_be_zero`.
Time read_duration(std::string_view setting, std::string_view text, bool may_be_zero = false);

}  // namespace ldv::format
