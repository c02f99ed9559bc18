// A video backend for tests in which no camera is a video.
#pragma once

#include "camera/video.h"

namespace ldv::camera {

class NoVideo : public VideoBackend {
  [[noreturn]] static void refuse() { throw CameraError(Fault::Status::kCorrupt, "no video"); }
  Reader read_file(const std::string& /*path*/, Pictures /*pictures*/) override { refuse(); }
  Reader read_clip(std::string /*bytes*/, Pictures /*pictures*/) override { refuse(); }
  Reader read_stream(const http::Url& /*url*/, Time /*timeout*/, Pictures /*pictures*/) override {
    refuse();
  }
  Reader read_feed(TakeBytes /*take*/, Time /*timeout*/, Pictures /*pictures*/) override {
    refuse();
  }
  std::optional<KeyFrame> key_frame(const ClipParts& /*clip*/) override { refuse(); }
};

}  // namespace ldv::camera
