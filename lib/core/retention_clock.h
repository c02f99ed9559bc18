// The time by which stored things are judged too old, such that a wrong clock removes none early.
#pragma once

#include <cstdlib>

#include "core/time.h"

namespace ldv {

// It runs with the steady clock. When the wall clock leaps ahead of that, or starts out ahead of
// all that is stored, the leap is believed only after it has stood for a whole retention. By then
// all that was stored before it is too old by any clock.
class RetentionClock {
 public:
  // `newest` is the time of the newest thing that earlier runs stored, or kNoTime. `now` is steady.
  RetentionClock(Time retention, Time newest, Time now)
      : retention_(retention),
        believed_(newest == kNoTime ? 0 : std::min<Time>(newest - now, 0)),
        seen_since_(now) {}

  // What is older than this Unix time may go. The wall clock shows `now` plus `correction`.
  Time horizon(Time now, Time correction) {
    if (std::abs(correction - seen_) > kSmallestLeap) {
      seen_ = correction;
      seen_since_ = now;
    }
    if (now - seen_since_ >= retention_) believed_ = correction;
    return now + std::min(correction, believed_) - retention_;
  }

 private:
  static constexpr Time kSmallestLeap = 60 * kSecond;

  Time retention_;
  Time believed_;  // A correction, as is `seen_`.
  Time seen_ = 0;
  Time seen_since_;
};

}  // namespace ldv
