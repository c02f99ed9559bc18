// A second source pad for readings, with a thread of its own.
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
  // Brings the outlet up to date with the element's stream, on the pad's thread.
  using Update = std::function<void(Outlet&)>;

  // The pad owns the result, and is not yet added to the element.
  static QueuedOutlet& attach(GstPad* pad, Element& element, Update update);
  static QueuedOutlet& of(GstPad* pad);

  // Has the pad's thread take `step`. Waits while many are queued, and returns the last flow.
  GstFlowReturn post(Step step);
  // Has it send a gap once no step is left, for a sink that waits to preroll. Never waits.
  void request_gap();
  // For FLUSH_START and FLUSH_STOP.
  void flush(Handle<GstEvent> event);
  // Ends the thread without waiting for it, since a paused sink may be holding it. The pad has to
  // be deactivated later.
  void retire();

 private:
  struct Steps {
    std::deque<Step> waiting;
    GstFlowReturn flow = GST_FLOW_OK;  // Of the last one taken.
    bool wants_gap = false;
  };

  QueuedOutlet(GstPad* pad, Element& element, Update update)
      : element_(element), update_(std::move(update)), outlet_(element, pad) {
    set_flushing(true);
  }

  void set_flushing(bool flushing);
  bool start();
  void take_step();
  void offer_gap();

  Element& element_;
  Update update_;
  Outlet outlet_;          // Under the pad's stream lock...
  unsigned refusals_ = 0;  // ...as is this count of gaps in a row.

  BlockingQueue<Steps> queue_;  // Interrupted while flushing, and never locked while pushing.
};

}  // namespace ldv::gst
