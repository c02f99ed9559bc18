// When each picture of a stream was taken: Unix time if it is live, else the time in the recording.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "elements/base/element.h"
#include "view/timeline.h"

namespace ldv::gst {

class FrameTimes {
 public:
  void set_caps(const GstCaps* caps, bool live);
  void set_segment(const GstSegment& segment);
  // After a flush.
  void restart();

  // Call once for each buffer. `interval` is the time between pictures if nothing else tells it.
  Timeline::Moment next(const GstBuffer* buffer, const Element& element, Time interval);
  // GST_CLOCK_TIME_NONE if the buffer has no timestamp.
  GstClockTime running_time(const GstBuffer* buffer) const;
  // From the frame rate.
  std::optional<Time> step() const { return step_; }
  bool has_begun() const { return last_time_.has_value(); }
  // Whether nothing but `interval` told the last picture's time.
  bool is_made_up() const { return !last_stamp_ && !live_ && !step_; }

 private:
  std::optional<Time> timestamp_of(const GstBuffer* buffer, const Element& element) const;

  std::optional<Time> step_;
  bool live_ = false;
  GstSegment segment_{};
  Timeline timeline_;
  std::optional<Time> last_stamp_;
  std::optional<Time> last_time_;
  Time last_step_ = 0;  // Between the last two pictures.
};

}  // namespace ldv::gst
