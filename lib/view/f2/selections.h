// The operators that select among rows.
#pragma once

#include <cstdint>

#include "view/f2/group_operator.h"

namespace ldv::f2 {

enum class Direction { kHighest, kLowest };

// How many rows to keep: `count`, or if `of` is not 0, count / of of them, rounded up.
struct Share {
  std::uint64_t count = 1;
  std::uint64_t of = 0;
};

F2Operator ranked(Direction direction, Share share, double hysteresis);
// Rows strictly beyond `threshold`.
F2Operator beyond(Direction direction, double threshold, double hysteresis);

}  // namespace ldv::f2
