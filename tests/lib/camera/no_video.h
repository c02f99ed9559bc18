// A video backend for tests in which no camera is a video.
#pragma once

#include "camera/video.h"

namespace ldv::camera {

class NoVideo : public VideoBackend {
  using Reader = std::unique_ptr<VideoReader>;

  [[noreturn]] static void refuse() { throw CameraError(Fault::Status::kCorrupt, "no video"); }
  Reader read_file(const std::string& /*path*/) override { refuse(); }
  Reader read_clip(std::string /*bytes*/) override { refuse(); }
  Reader read_stream(const http::Url& /*url*/, Time /*timeout*/) override { refuse(); }
  Reader read_feed(TakeBytes /*take*/, Time /*timeout*/) override { refuse(); }
};

}  // namespace ldv::camera
