// Lets a sink preroll when the pipeline pauses, though its stream has nothing to say.
//
// At each change from PLAYING to PAUSED a sink waits for data, and until it has some the pipeline
// cannot play again. A view may not change for minutes, and never will while the video that feeds
// it is paused. So a gap is sent at each pause. The sink holds on to the thread that brings it,
// which is therefore one of its own.
//
// Another is sent on playing again. A GstBaseSink that is paused before its thread has woken from
// the last pause does not hold that gap, and so waits for data on its way to PLAYING instead.
//
// Our sinks send it to themselves, whatever is upstream. Our other elements send it only to a
// neighbour that is not ours. The alternative, async=false, is not open to us for stock sinks.
#pragma once

#include <gst/gst.h>

#include "elements/base/timer.h"

namespace ldv::gst {

// Sends a gap out of a source pad, or into a sink pad, at `position` if that is in the segment.
// False if the pad has no segment, or the gap is refused.
bool send_gap(GstPad* pad, GstClockTime position = GST_CLOCK_TIME_NONE);

class PauseGap {
 public:
  // The gap goes through `pad`, under the stream lock of `ordered_by` unless that is null.
  PauseGap(Element& element, GstPad* pad, GstPad* ordered_by);

  void start();
  // Once the element has made a change of state.
  void follow(GstStateChange transition);
  // Once its pads have stopped.
  void stop() { timer_.stop(); }

 private:
  GstPad* pad_;
  bool has_paused_ = false;
  Timer timer_;
};

}  // namespace ldv::gst
