#include "core/clock.h"

#include <condition_variable>

namespace ldv {

bool pause(Time time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  constexpr Time kLongest = kSecond * 86'400 * 365 * 100;  // The clock counts nanoseconds.
  std::condition_variable_any().wait_for(
      lock, stop, std::chrono::microseconds(std::clamp<Time>(time, 0, kLongest)),
      [] { return false; });
  return !stop.stop_requested();
}

}  // namespace ldv
