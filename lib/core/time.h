// Time as the model counts it: whole microseconds, so that comparing instants is exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace ldv {

// An instant (Unix time when live, else the data's own time) or a duration, in microseconds.
using Time = std::int64_t;

inline constexpr Time kSecond = 1'000'000;
inline constexpr Time kHour = 3600 * kSecond;
// Earlier than every time.
inline constexpr Time kNoTime = std::numeric_limits<Time>::min();
// Later than every time.
inline constexpr Time kNever = std::numeric_limits<Time>::max();
// Times and durations lie within this of 0 (31,000 years), so adding a few cannot overflow.
inline constexpr Time kMaxTime = 1'000'000'000'000 * kSecond;

// Rounds to microseconds, and clamps to kMaxTime.
inline Time from_seconds(double seconds) {
  constexpr auto kLimit = static_cast<double>(kMaxTime);
  return std::llround(std::clamp(seconds * kSecond, -kLimit, kLimit));
}

constexpr double to_seconds(Time time) { return static_cast<double>(time) / kSecond; }

// The first multiple of `step` that is not before `time`.
constexpr Time round_up(Time time, Time step) {
  const Time rest = time % step;
  return time - rest + (rest > 0 ? step : 0);
}

}  // namespace ldv
