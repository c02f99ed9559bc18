// One camera's stream of JPEG or raw pictures: when each was taken, and its pixels.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "elements/base/element.h"
#include "vision/sensor/sensor_input.h"

namespace ldv::gst {

class PictureInput {
 public:
  // Throws if they describe no picture.
  void set_caps(const GstCaps* caps, bool live);
  void set_segment(const GstSegment& segment) { segment_ = segment; }
  // After a flush.
  void restart();

  // `interval` is the time between pictures if nothing else tells it.
  void add(GstBuffer* buffer, const Element& element, Time interval, vision::Sensor& sensor,
           vision::Findings& found);
  void finish(vision::Sensor& sensor, vision::Findings& found) { stream_.finish(sensor, found); }
  // GST_CLOCK_TIME_NONE if the buffer has no timestamp.
  GstClockTime running_time(const GstBuffer* buffer) const;

 private:
  Time time_of(const GstBuffer* buffer, const Element& element, Time interval);
  std::optional<Time> timestamp_of(const GstBuffer* buffer, const Element& element) const;

  std::optional<GstVideoInfo> raw_;  // Unless it is JPEG.
  std::optional<Time> step_;         // From the frame rate.
  bool live_ = false;
  GstSegment segment_{};
  std::optional<Time> last_stamp_;
  std::optional<Time> last_time_;
  vision::PictureStream stream_;
  vision::LumaPlane scratch_;
};

}  // namespace ldv::gst
