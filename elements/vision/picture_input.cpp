#include "elements/vision/picture_input.h"

#include <algorithm>

#include "elements/base/live_clock.h"
#include "elements/base/streams.h"
#include "elements/vision/raw_video.h"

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

void PictureInput::set_caps(const GstCaps* caps, bool live) {
  live_ = live;
  step_ = declared_step(caps);
  if (!last_time_) stream_ = vision::PictureStream(step_);
  raw_.reset();
  if (has_type(caps, "video/x-raw") && !gst_video_info_from_caps(&raw_.emplace(), caps)) {
    throw Error(Error::Kind::kInput, "the caps of the video lack its format or its size");
  }
}

void PictureInput::restart() {
  last_stamp_.reset();
  last_time_.reset();
  stream_ = vision::PictureStream(step_);
}

void PictureInput::add(GstBuffer* buffer, const Element& element, Time interval,
                       vision::Sensor& sensor, vision::Findings& found) {
  // The buffer is mapped only if its picture is wanted.
  std::optional<MappedFrame> frame;
  const auto read = [&]() -> vision::Decoded {
    if (!raw_) return vision::decode(MappedBuffer(buffer).bytes());
    return vision::luma_of(frame.emplace(*raw_, buffer, GST_MAP_READ).picture(), scratch_);
  };
  const Time time = time_of(buffer, element, interval);
  stream_.add(sensor, time, std::ref(read), found);
}

GstClockTime PictureInput::running_time(const GstBuffer* buffer) const {
  if (segment_.format != GST_FORMAT_TIME) return GST_CLOCK_TIME_NONE;
  return gst_segment_to_running_time(&segment_, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
}

// A parser or decoder may give every picture of an untimed source the same timestamp.
Time PictureInput::time_of(const GstBuffer* buffer, const Element& element, Time interval) {
  const std::optional<Time> stamp = timestamp_of(buffer, element);
  Time time = 0;
  if (stamp && (stamp != last_stamp_ || step_)) {
    time = *stamp;
  } else if (live_) {
    time = LiveClock(element.gst()).now();
  } else if (last_time_) {
    time = *last_time_ + step_.value_or(interval);
  }
  if (!stamp && !live_ && !step_ && !last_time_) stream_ = vision::PictureStream::of_stills();
  last_stamp_ = stamp;
  last_time_ = time;
  return time;
}

std::optional<Time> PictureInput::timestamp_of(const GstBuffer* buffer,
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
