// One camera's stream of JPEG or raw pictures: when each was taken, and its pixels.
#pragma once

#include <gst/video/video.h>

#include <optional>
#include <span>

#include "elements/base/handles.h"
#include "elements/vision/frame_times.h"
#include "vision/sensor/sensor_input.h"

namespace ldv::gst {

class PictureInput {
 public:
  // Throws if they describe no picture.
  void set_caps(const GstCaps* caps, bool live);
  void set_segment(const GstSegment& segment) { times_.set_segment(segment); }
  // After a flush.
  void restart();

  // `interval` is the time between pictures if nothing else tells it.
  void add(GstBuffer* buffer, const Element& element, Time interval, vision::Sensor& sensor,
           vision::Findings& found);
  // Gives the buffer a GstVideoRegionOfInterestMeta for each vehicle. Its memory is not copied.
  Handle<GstBuffer> with_regions(Handle<GstBuffer> buffer,
                                 std::span<const vision::SeenVehicle> vehicles) const;
  void finish(vision::Sensor& sensor, vision::Findings& found) { stream_.finish(sensor, found); }
  // GST_CLOCK_TIME_NONE if the buffer has no timestamp.
  GstClockTime running_time(const GstBuffer* buffer) const { return times_.running_time(buffer); }

 private:
  std::optional<GstVideoInfo> raw_;  // Unless it is JPEG.
  FrameTimes times_;
  vision::PictureStream stream_;
  vision::LumaPlane scratch_;
};

}  // namespace ldv::gst
