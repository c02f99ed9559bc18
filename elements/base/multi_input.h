// The base of elements with several sink pads and the pad `src`.
//
// Unlike GstAggregator it never waits for a live input, and lets the subclass decide by the data's
// own time when recorded ones must wait. It is live if any input is. It does not seek,
// but forgets an input that is flushed, and passes the flush on.
//
// Lock order: a sink pad's stream lock, the source pad's stream lock, `mutex_`.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "elements/base/element.h"
#include "elements/base/key_requests.h"
#include "elements/base/outlet.h"
#include "elements/base/timer.h"

namespace ldv::gst {

class MultiInput : public Element {
 public:
  MultiInput(GstElement* element, const char* output_type);

  void start() override;
  void interrupt() override;
  void stop() override;
  GstPad* request_pad(GstPadTemplate* pad_template, const char* name) override;
  void release_pad(GstPad* pad) override;

 protected:
  // Inputs are numbered in the order in which they are added.
  GstPad* add_input(GstPad* pad);

  // These are called with `mutex_` held.
  virtual void reset() = 0;
  virtual void open_input(std::size_t /*input*/) {}
  // False to ask that input for a key frame.
  virtual bool add(std::size_t input, GstBuffer* buffer) = 0;
  virtual void restart_input(std::size_t input) = 0;
  virtual void end_input(std::size_t input) = 0;
  // How many of that input's buffers wait for another input.
  virtual std::size_t waiting(std::size_t input) const = 0;
  // All the output that is ready.
  virtual std::vector<Handle<GstBuffer>> take(bool live, bool with_key_frame) = 0;

 private:
  struct Input {
    std::size_t number = 0;
    std::optional<Timing> timing;
    bool ended = false;
    bool flushing = false;
    GstFlowReturn flow = GST_FLOW_OK;  // What its last buffer was answered with.
  };

  GstFlowReturn chain(GstPad* pad, Handle<GstBuffer> buffer);
  bool on_event(GstPad* pad, Handle<GstEvent> event);
  bool start_flush(GstPad* pad, Handle<GstEvent> event);
  bool stop_flush(GstPad* pad, Handle<GstEvent> event);
  bool is_flushing() const;
  GstFlowReturn refusal() const;
  bool on_upstream_event(Handle<GstEvent> event);
  void update(GstPad* pad, const std::function<void(Input&)>& change);
  std::optional<Timing> timing() const;
  GstFlowReturn push_ready();

  const char* output_type_;
  Outlet outlet_;          // Under the source pad's stream lock...
  bool sent_end_ = false;  // ...as is this.
  KeyRequests key_requests_;

  std::mutex mutex_;  // Guards the subclass's state, and all below.
  std::condition_variable progress_;
  std::map<GstPad*, Input> inputs_;
  std::size_t next_number_ = 0;
  std::size_t flushes_ = 0;                  // That have begun.
  guint32 end_seqnum_ = GST_SEQNUM_INVALID;  // Of the input that ended last.
  bool running_ = false;

  Timer timer_;  // Pushes when no input does: for a key frame, or when a pad is released.
};

}  // namespace ldv::gst
