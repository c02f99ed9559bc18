// A few elements that work on the thread that pushes into them.
#pragma once

#include <gst/app/gstappsink.h>

#include "elements/base/handles.h"

namespace ldv::gst {

// None of the elements may have a thread or a queue. So once a push has returned, all that the
// bytes so far can give is there to be pulled, and nothing is ever waited for.
class ElementChain {
 public:
  // Takes `first`, and starts it.
  explicit ElementChain(const Handle<GstElement>& first);
  ElementChain(const ElementChain&) = delete;
  ElementChain& operator=(const ElementChain&) = delete;
  ~ElementChain();

  // Links `from` through those of `elements` that are not null to the end, which takes `caps`.
  void finish(GstPad* from, std::initializer_list<GstElement*> elements, const GstCaps* caps);
  bool is_finished() const { return sink_ != nullptr; }

  // Feeds the first element.
  GstPad* pad() const { return pad_.get(); }
  // Comes before the first buffer, and again after a flush. `caps` may be null.
  void begin(GstCaps* caps, GstFormat format, guint64 start = 0);
  void flush(guint32 seqnum = gst_util_seqnum_next());
  // Null if nothing has come out.
  Handle<GstSample> pull();

 private:
  Handle<GstElement> bin_;
  Handle<GstPad> pad_;
  GstAppSink* sink_ = nullptr;
};

}  // namespace ldv::gst
