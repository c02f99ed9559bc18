// The pads of ldvcongestion: `src` passes the input on or gives readings, as downstream asks, and
// the request pad `readings` always gives readings.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "elements/base/filter.h"
#include "elements/vision/queued_outlet.h"

namespace ldv::gst {

class CongestionPads : public Filter {
 public:
  explicit CongestionPads(GstElement* element);

  void stop() override;
  GstPad* request_pad(GstPadTemplate* pad_template, const char* name) override;
  void release_pad(GstPad* pad) override;

 protected:
  // Call from on_caps().
  void negotiate(GstCaps* input, Timing timing);
  bool passes_through() const { return passes_through_; }
  bool upstream_is_live() const;
  bool wants_readings() const { return !passes_through_ || readings_pad() != nullptr; }
  // Either may be null. `input` goes on only when passing through.
  GstFlowReturn push(Handle<GstBuffer> input, Handle<GstBuffer> readings);

  bool on_event(Handle<GstEvent> event) override;
  bool on_sink_query(GstQuery* query) override;
  bool on_src_query(GstQuery* query) override;

 private:
  Handle<GstPad> readings_pad() const;
  GstFlowReturn post(QueuedOutlet::Step step);
  bool on_flush_event(Handle<GstEvent> event);

  std::atomic<bool> passes_through_ = false;
  std::optional<Timing> timing_;
  guint group_ = GST_GROUP_ID_INVALID;
  std::shared_ptr<GstEvent> segment_;
};

}  // namespace ldv::gst
