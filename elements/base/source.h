// The base of elements that make a stream, on GstPushSrc.
#pragma once

#include <gst/base/gstpushsrc.h>

#include "elements/base/element.h"

namespace ldv::gst {

// The format is time. A live source calls gst_base_src_set_live() in start(), at the latest.
class Source : public Element {
 public:
  explicit Source(GstElement* element);

  static GType parent_type() { return GST_TYPE_PUSH_SRC; }
  static void install(GstElementClass* klass);

 protected:
  // The fixed caps to produce, given all that the template and downstream allow.
  virtual Handle<GstCaps> choose_caps(Handle<GstCaps> allowed) = 0;
  // Sets `buffer`, or returns GST_FLOW_EOS, or GST_FLOW_FLUSHING while unlocked. It may block.
  virtual GstFlowReturn create(Handle<GstBuffer>& buffer) = 0;
  // From another thread: while `unlocked`, create() must return instead of blocking.
  virtual void set_unlocked(bool /*unlocked*/) {}

  // Call in create(), before waiting for what may not come for minutes. Unless the stream has
  // begun, it sends a segment and a gap, so that sinks preroll.
  void open_stream(guint32 seqnum = GST_SEQNUM_INVALID);

  GstBaseSrc* base_src() const { return GST_BASE_SRC(gst()); }

 private:
  bool negotiate();
  void note_handing_on(GstClockTime pts);
  bool is_stalled() const;

  // The running time from which downstream has had the last buffer. None while making the next.
  std::atomic<GstClockTime> handing_on_since_ = GST_CLOCK_TIME_NONE;
};

}  // namespace ldv::gst
