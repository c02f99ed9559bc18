// Pauses that double, up to a limit.
#pragma once

#include <algorithm>

#include "core/time.h"

namespace ldv {

// The defaults suit attempts to reach a server.
struct Backoff {
  Time first = kSecond / 4;
  Time longest = 10 * kSecond;

  // `count` is the number of pauses before this one.
  constexpr Time pause(unsigned count) const {
    Time length = first;
    for (; count > 0 && length > 0 && length < longest; --count) length *= 2;
    return std::min(length, longest);
  }
};

}  // namespace ldv
