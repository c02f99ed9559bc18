// The pipeline's clock, read as Unix time.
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
  // The clock's own time at which now() will reach `time`.
  GstClockTime clock_time(Time time) const;
  // What now() is at the clock's own `time`.
  Time unix_time(GstClockTime time) const {
    return static_cast<Time>(time / GST_USECOND) + offset_;
  }
  GstClock* gst() const { return clock_.get(); }

 private:
  Handle<GstClock> clock_;
  Time offset_;
};

}  // namespace ldv::gst
