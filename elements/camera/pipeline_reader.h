// Pulls decoded frames from any source element.
#pragma once

#include "camera/video.h"
#include "elements/base/handles.h"

namespace ldv::gst {

struct Decoding {
  Time timeout = 0;  // For each frame.
  bool jpeg = false;
  bool live = false;
  int threads = 1;  // Of the decoder.
};

// Throws CameraError if it is not installed.
Handle<GstElement> make_element(const char* factory);

std::unique_ptr<camera::VideoReader> read_pipeline(Handle<GstElement> source,
                                                   const Decoding& decoding);

}  // namespace ldv::gst
