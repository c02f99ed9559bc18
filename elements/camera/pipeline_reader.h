// Pulls decoded frames from any source element.
#pragma once

#include "camera/video.h"
#include "elements/base/handles.h"

namespace ldv::gst {

struct Decoding {
  Time timeout = 0;  // For each frame.
  camera::Pictures pictures = camera::Pictures::kSmallLuma;
  bool live = false;
  int threads = 1;         // Of the decoder.
  camera::TakeBytes take;  // What the source is fed with, if it is an appsrc.
};

// An RTSP server has answered, but has not agreed to send the video in the way that was asked.
class TransportRefused : public camera::CameraError {
 public:
  using CameraError::CameraError;
};

// Throws CameraError if it is not installed.
Handle<GstElement> make_element(const char* factory);
// Whether its elements would open whatever addresses and files a camera's bytes name.
bool opens_addresses(GstElementFactory* factory);
void set_if_present(GstElement* element, const char* property, int value);

std::unique_ptr<camera::VideoReader> read_pipeline(Handle<GstElement> source,
                                                   const Decoding& decoding);

}  // namespace ldv::gst
