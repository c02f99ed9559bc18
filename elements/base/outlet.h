// A source pad for one of our streams, which opens it with the right events in the right order.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <optional>

#include "elements/base/element.h"
#include "elements/base/streams.h"

namespace ldv::gst {

// filesink and its like take any caps, and would write our empty buffers without a word.
void warn_of_byte_sink(const Element& element, GstPad* pad, const GstCaps* caps);

// The pad's current segment, if it has one in time.
std::optional<GstSegment> segment_of(GstPad* pad);

// Once it has caps and a segment, in either order, it sends them and then a gap: a view may be
// empty for minutes, and without the gap a sink would not preroll. For one thread at a time,
// though another may push.
class Outlet {
 public:
  Outlet(Element& element, GstPad* pad) : element_(element), pad_(pad) {}

  GstPad* pad() const { return pad_; }
  bool is_open() const { return open_; }
  bool has_ended() const;

  // For the stream-start that it sends if none has been passed on.
  void set_group(guint group) { group_ = group; }
  // Throws if downstream does not take them.
  void set_caps(Handle<GstCaps> caps);
  // Any but a time segment stands for one that starts at 0.
  void set_segment(GstEvent* event);
  // Sets one that starts at 0, unless there is one.
  void ensure_segment();
  // A flush takes the segment and the preroll with it.
  void flush(GstEvent* flush_stop);
  // When the element stops.
  void reset();
  void end(guint32 seqnum);

  // The timestamp for a buffer that a timer gives, and no input. None unless playing.
  GstClockTime pts_now() const;
  // An error is returned until the next flush, so that a push whose result has nowhere to go, such
  // as a timer's, does not hide it.
  GstFlowReturn push(Handle<GstBuffer> buffer);
  template <typename Batch>
  GstFlowReturn push_batch(Batch batch, GstClockTime pts) {
    return push(to_buffer(std::move(batch), pts));
  }

 private:
  void set_segment(const GstSegment& segment);
  void open();

  Element& element_;
  GstPad* pad_;
  guint group_ = GST_GROUP_ID_INVALID;
  guint32 seqnum_ = GST_SEQNUM_INVALID;  // Of the seek or segment that the next segment answers.
  bool has_caps_ = false;
  std::optional<GstSegment> segment_;
  bool open_ = false;
  std::atomic<bool> discont_ = true;
  std::atomic<bool> broken_ = false;
};

}  // namespace ldv::gst
