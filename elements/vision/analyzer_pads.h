// The pads of an element that makes readings of pictures: `src` passes the input on or gives
// readings, as downstream asks, and the request pad `readings` always gives readings.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "elements/base/filter.h"
#include "elements/vision/queued_outlet.h"

namespace ldv::gst {

class AnalyzerPads : public Filter {
 public:
  explicit AnalyzerPads(GstElement* element);

  void set_playing(bool playing) override;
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
  // What a pad `readings` has to be told first, whenever it is requested.
  struct Stream {
    guint group = GST_GROUP_ID_INVALID;
    std::optional<Timing> timing;
    std::shared_ptr<GstEvent> segment;
    std::optional<guint32> end;  // Its seqnum.

    void announce(Outlet& readings) const;
  };

  Stream stream();
  void change_stream(const std::function<void(Stream&)>& change);
  Handle<GstPad> readings_pad() const;
  GstFlowReturn post(QueuedOutlet::Step step);
  bool on_flush_event(Handle<GstEvent> event);

  std::atomic<bool> passes_through_ = false;
  std::mutex mutex_;  // Guards the two below.
  Stream stream_;
  std::vector<Handle<GstPad>> released_;  // Their threads may not have ended yet.
};

}  // namespace ldv::gst
