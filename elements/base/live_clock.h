// The pipeline's clock, read as Unix time.
//
// now() starts out as the wall clock, and then never jumps: holds, expiry and timers go by it, and
// frames, windows and views are stamped with it. When the wall clock is set, only correction()
// changes. Add that to a time where it leaves for the user: in a reading, a message or a file.
#pragma once

#include <gst/gst.h>

#include "core/time.h"
#include "elements/base/handles.h"

namespace ldv::gst {

// All elements on one clock agree on the time, and under a test clock it moves only when the test
// moves it. A cheap value: make one where it is needed, since an element's clock can change.
class LiveClock {
 public:
  // Until the element has been given a clock, the system's stands in.
  explicit LiveClock(GstElement* element);

  Time now() const;
  // The wall clock less now(). It is 0 unless the wall clock has been set.
  Time correction() const { return offsets_.correction; }
  Time corrected_now() const { return now() + correction(); }
  // The clock's own time at which now() will reach `time`.
  GstClockTime clock_time(Time time) const;
  // What now() is at the clock's own `time`.
  Time unix_time(GstClockTime time) const {
    return static_cast<Time>(time / GST_USECOND) + offsets_.steady;
  }
  GstClock* gst() const { return clock_.get(); }

 private:
  struct Offsets {
    Time steady = 0;  // now() less the clock's own time.
    Time correction = 0;
    Time slept = 0;  // By the machine, since it booted.
  };
  static Offsets offsets_of(GstClock* clock);

  Handle<GstClock> clock_;
  Offsets offsets_;
};

// The correction for the times of the window or view that comes in at `pad`. It is 0 for those of a
// recording, a log or another machine, which this clock has not stamped.
Time view_correction(GstElement* element, GstPad* pad);

}  // namespace ldv::gst
