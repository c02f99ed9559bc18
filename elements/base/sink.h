// The base of elements that end a stream, on GstBaseSink.
#pragma once

#include <gst/base/gstbasesink.h>

#include "elements/base/element.h"

namespace ldv::gst {

// It does not wait for the clock (sync=false), and prerolls on the gap that opens our streams, and
// on its own at a pause.
class Sink : public Element {
 public:
  explicit Sink(GstElement* element);

  static GType parent_type() { return GST_TYPE_BASE_SINK; }
  static void install(GstElementClass* klass);

 protected:
  virtual void on_caps(GstCaps* caps) = 0;
  virtual void on_buffer(GstBuffer* buffer) = 0;
  // The stream has ended: deliver what is left.
  virtual void on_end() {}
  // After a flushing seek: time may start again.
  virtual void on_flush() {}
  // A camera has left its catalogue, and its last reading has come.
  virtual void on_camera_left(const char* /*camera*/) {}
  // From another thread: while `unlocked`, the calls above must return instead of blocking.
  virtual void set_unlocked(bool /*unlocked*/) {}

  GstPad* sink_pad() const { return GST_BASE_SINK_PAD(gst()); }
};

}  // namespace ldv::gst
