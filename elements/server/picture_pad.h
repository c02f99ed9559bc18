// What a pad `frames` of ldvserversink makes of its buffers: pictures and roads for the dashboard.
#pragma once

#include <gst/video/video.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "elements/base/element.h"
#include "server/cameras.h"

namespace ldv::gst {

// For the pad's streaming thread.
class PicturePad {
 public:
  struct Pictures {
    std::shared_ptr<const camera::FrameBatch> batch;
    std::vector<server::Road> roads;
  };

  // Throws if they describe no picture.
  void set_caps(const GstCaps* caps);
  // Of ordinary video it takes one frame for each reading, and gives nothing for the others.
  std::optional<Pictures> take(GstBuffer* buffer, const Element& element);
  // At a new segment.
  void restart() { shown_.clear(); }
  // As live cameras' frames have. Other pictures have the time of their reading.
  bool has_steady_times() const { return has_steady_times_; }

 private:
  camera::VideoFrame shrink(GstBuffer* buffer) const;

  bool takes_batches_ = true;
  bool has_steady_times_ = false;
  std::optional<GstVideoInfo> raw_;      // Unless it is JPEG.
  std::map<std::string, gint64> shown_;  // By camera, the seq of the reading.
  bool warned_ = false;
};

}  // namespace ldv::gst
