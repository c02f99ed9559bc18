// A second source pad with a thread of its own.
#pragma once

#include <deque>
#include <functional>

#include "core/blocking_queue.h"
#include "elements/base/element.h"
#include "elements/base/outlet.h"

namespace ldv::gst {

// A sink holds the thread that feeds it until the pipeline plays. With both of an element's pads on
// one thread, the second sink would never preroll unless the user knew to add queues.
class QueuedOutlet {
 public:
  using Step = std::function<GstFlowReturn(Outlet&)>;

  // The pad owns the result, and is not yet added to the element.
  static QueuedOutlet& attach(GstPad* pad, Element& element);
  static QueuedOutlet& of(GstPad* pad);

  // Has the pad's thread take `step`. Waits while many are queued, and returns the last flow.
  GstFlowReturn post(Step step);
  // For FLUSH_START and FLUSH_STOP.
  void flush(Handle<GstEvent> event);

 private:
  struct Steps {
    std::deque<Step> waiting;
    GstFlowReturn flow = GST_FLOW_OK;  // Of the last one taken.
  };

  QueuedOutlet(GstPad* pad, Element& element) : element_(element), outlet_(pad) {
    set_flushing(true);
  }

  void set_flushing(bool flushing);
  bool start();
  void take_step();

  Element& element_;
  Outlet outlet_;  // Under the pad's stream lock.

  BlockingQueue<Steps> queue_;  // Interrupted while flushing, and never locked while pushing.
};

}  // namespace ldv::gst
