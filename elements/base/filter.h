// The base of elements with the pads `sink` and `src`, whose output is another stream than their
// input.
#pragma once

#include "elements/base/element.h"
#include "elements/base/outlet.h"

namespace ldv::gst {

// All but on_upstream_event() and the queries are called with the sink pad's stream lock held.
class Filter : public Element {
 public:
  explicit Filter(GstElement* element);

  // A subclass that overrides this calls it.
  void stop() override { outlet_.reset(); }

 protected:
  // Give the outlet its caps here, or as soon as they are known.
  virtual void on_caps(GstCaps* caps) = 0;
  virtual GstFlowReturn on_buffer(Handle<GstBuffer> buffer) = 0;
  // The stream has ended: push what is left. If this throws, the end is not passed on.
  virtual void on_end() {}
  // After a flushing seek: forget the stream so far.
  virtual void on_flush() {}

  // These four do the usual thing; an override deals with its own cases and calls them for the
  // rest.
  virtual bool on_event(Handle<GstEvent> event);
  virtual bool on_upstream_event(Handle<GstEvent> event);
  virtual bool on_sink_query(GstQuery* query);
  virtual bool on_src_query(GstQuery* query);

  GstPad* sink_pad() const { return sink_pad_; }
  Outlet& outlet() { return outlet_; }

 private:
  GstPad* sink_pad_;
  Outlet outlet_;
};

}  // namespace ldv::gst
