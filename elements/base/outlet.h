// A source pad for one of our streams, which opens it with the right events in the right order.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "elements/base/handles.h"
#include "elements/base/streams.h"

namespace ldv::gst {

// filesink and its like take any caps, and would write our empty buffers without a word.
void warn_of_byte_sink(GstPad* pad, const GstCaps* caps);

// Once it has caps and a segment, in either order, it sends them and then a gap: a view may be
// empty for minutes, and without the gap a sink would not preroll. For one thread at a time.
class Outlet {
 public:
  explicit Outlet(GstPad* pad) : pad_(pad) {}

  GstPad* pad() const { return pad_; }
  bool is_open() const { return open_; }

  // Throws if downstream does not take them.
  void set_caps(Owned<GstCaps> caps);
  // Any but a time segment stands for one that starts at 0.
  void set_segment(const GstSegment& segment);
  // Sets one that starts at 0, unless there is one.
  void ensure_segment();
  // After a flush, which takes the segment and the preroll with it.
  void flush();
  // When the element stops.
  void reset();

  GstFlowReturn push(Owned<GstBuffer> buffer) { return gst_pad_push(pad_, buffer.release()); }
  template <typename Batch>
  GstFlowReturn push_batch(Batch batch, GstClockTime pts) {
    return push(to_buffer(std::move(batch), pts));
  }

 private:
  void open();

  GstPad* pad_;
  bool has_caps_ = false;
  std::optional<GstSegment> segment_;
  bool open_ = false;
};

}  // namespace ldv::gst
