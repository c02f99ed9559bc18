// The raw video formats that the sensor takes, and their frames mapped in place.
#pragma once

#include <gst/video/video.h>

#include "vision/image/raw_picture.h"

namespace ldv::gst {

inline constexpr const char* kRawVideoCaps = GST_VIDEO_CAPS_MAKE(
    "{ I420, YV12, NV12, NV21, NV16, NV61, NV24, Y41B, Y42B, Y444, YUV9, YVU9, A420, GRAY8, "
    "YUY2, UYVY, YVYU, VYUY, AYUV, VUYA, v308, IYU2, "
    "RGB, BGR, RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, GBR, GBRA, RGBP, BGRP, "
    "I420_10LE, I420_12LE, I422_10LE, I422_12LE, Y444_10LE, Y444_12LE, Y444_16LE, "
    "P010_10LE, P012_LE, P016_LE, GRAY16_LE, GRAY16_BE }");

class MappedFrame {
 public:
  // Throws if the buffer is not such a frame.
  MappedFrame(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags flags);
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame() { gst_video_frame_unmap(&frame_); }

  GstVideoFrame* gst() { return &frame_; }
  vision::RawPicture picture() const;

 private:
  GstVideoFrame frame_{};
};

}  // namespace ldv::gst
