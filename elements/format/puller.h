// Reads a file in large blocks, where filesrc left to itself would push 4 kB at a time.
#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <functional>

#include "elements/base/element.h"

namespace ldv::gst {

// Drives a sink pad in pull mode if upstream can seek, and leaves it in push mode otherwise. The
// element sees the same either way: a segment, buffers, and the end of the stream.
class Puller {
 public:
  struct Handlers {
    std::function<bool(Handle<GstEvent>)> on_event;
    std::function<GstFlowReturn(Handle<GstBuffer>)> on_buffer;
  };

  Puller(Element& element, GstPad* pad, Handlers handlers);
  Puller(const Puller&) = delete;
  Puller& operator=(const Puller&) = delete;
  ~Puller() = default;

  bool pulling() const { return GST_PAD_MODE(pad_) == GST_PAD_MODE_PULL; }

 private:
  bool activate();
  bool activate_pull(bool active);
  GstFlowReturn pull();
  void run_once();

  Element& element_;
  GstPad* pad_;
  Handlers handlers_;
  std::uint64_t offset_ = 0;
};

}  // namespace ldv::gst
