#include "elements/vision/frame_times.h"

#include "elements/base/live_clock.h"

namespace ldv::gst {
namespace {

Time to_time(GstClockTime time) { return static_cast<Time>(time / GST_USECOND); }

std::optional<Time> declared_step(const GstCaps* caps) {
  int frames = 0;
  int seconds = 0;
  gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
  if (frames <= 0) return std::nullopt;
  return kSecond * seconds / frames;
}

}  // namespace

void FrameTimes::set_caps(const GstCaps* caps, bool live) {
  live_ = live;
  step_ = declared_step(caps);
}

void FrameTimes::set_segment(const GstSegment& segment) {
  segment_ = segment;
  timeline_.begin_stretch(segment.rate * segment.applied_rate < 0);
}

void FrameTimes::restart() {
  timeline_ = {};
  last_stamp_.reset();
  last_time_.reset();
  last_step_ = 0;
}

// A parser or decoder may give every picture of an untimed source the same timestamp.
Timeline::Moment FrameTimes::next(const GstBuffer* buffer, const Element& element, Time interval) {
  const std::optional<Time> stamp = timestamp_of(buffer, element);
  Timeline::Moment moment;
  if (stamp && (stamp != last_stamp_ || step_)) {
    const Time step = step_.value_or(last_step_ > 0 ? last_step_ : interval);
    moment = live_ ? Timeline::Moment{*stamp} : timeline_.at(*stamp, step);
  } else if (live_) {
    moment.time = LiveClock(element.gst()).now();
  } else if (last_time_) {
    moment.time = *last_time_ + step_.value_or(interval);
  }
  last_step_ = moment.time - last_time_.value_or(moment.time);
  last_stamp_ = stamp;
  last_time_ = moment.time;
  return moment;
}

GstClockTime FrameTimes::running_time(const GstBuffer* buffer) const {
  if (segment_.format != GST_FORMAT_TIME) return GST_CLOCK_TIME_NONE;
  return gst_segment_to_running_time(&segment_, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
}

std::optional<Time> FrameTimes::timestamp_of(const GstBuffer* buffer,
                                             const Element& element) const {
  if (segment_.format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID(buffer)) return std::nullopt;
  if (!live_) {
    guint64 position = 0;
    const int sign = gst_segment_to_stream_time_full(&segment_, GST_FORMAT_TIME,
                                                     GST_BUFFER_PTS(buffer), &position);
    return sign * to_time(position);
  }
  const GstClockTime running = running_time(buffer);
  if (!GST_CLOCK_TIME_IS_VALID(running) || !own(gst_element_get_clock(element.gst()))) {
    return std::nullopt;
  }
  return LiveClock(element.gst()).unix_time(gst_element_get_base_time(element.gst()) + running);
}

}  // namespace ldv::gst
