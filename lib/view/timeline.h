// The time of a recording as it is played, which only moves on, whatever its position does.
#pragma once

#include <cstdlib>
#include <optional>
#include <utility>

#include "core/time.h"

namespace ldv {

// A window needs times that do not go back, but a player loops, goes through a playlist, or plays
// in reverse. Time is the position until one of those happens, and then counts on from there.
class Timeline {
 public:
  struct Moment {
    Time time = 0;
    bool after_cut = false;  // The position has gone back, so this is not what followed the last.
  };

  // The positions that follow are of another stretch of the recording.
  void begin_stretch(bool reversed) {
    reversed_ = reversed;
    is_new_stretch_ = true;
  }

  // `step` is how long the last position lasted, should this one not follow from it.
  Moment at(Time position, Time step) {
    Moment moment{position};
    const bool is_first = std::exchange(is_new_stretch_, false);
    if (last_) {
      const Time moved = position - last_->position;
      moment.after_cut = is_first && (reversed_ || moved < 0);
      moment.time = last_->time + (moment.after_cut ? step : reversed_ ? std::abs(moved) : moved);
    }
    last_ = {position, moment.time};
    return moment;
  }

 private:
  struct Last {
    Time position;
    Time time;
  };

  std::optional<Last> last_;
  bool reversed_ = false;
  bool is_new_stretch_ = false;
};

}  // namespace ldv
