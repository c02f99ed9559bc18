// Decides from latency and load whether a stage needs a replica more, or can do with one fewer.
#pragma once

#include <optional>

#include "core/time.h"

namespace ldv::cluster {

// A move takes a while, so it grows well before the bound is reached. It shrinks only when the
// result would be far from growing again.
class Governor {
 public:
  // Of about a second.
  struct Observation {
    Time latency = 0;         // The worst, of answers and of input that still waits.
    double busiest = 0;       // The share of the time for which that replica worked.
    double two_lightest = 1;  // The sum of theirs.
    bool moving = false;
  };
  enum class Advice { kStay, kGrow, kShrink };

  Governor(Time bound, Time cool_down) : bound_(bound), cool_down_(cool_down) {}

  Advice observe(const Observation& seen, Time now);
  // From an observation over the bound, until one that is well within it.
  bool is_breached() const { return breached_; }

 private:
  Time bound_;
  Time cool_down_;
  bool breached_ = false;
  int strained_ = 0;  // Observations running.
  std::optional<Time> slack_since_;
};

}  // namespace ldv::cluster
