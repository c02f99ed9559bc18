// Reads cameras' video with GStreamer's own demuxers and decoders, in pipelines of their own.
#pragma once

#include <atomic>

#include "camera/video.h"
#include "elements/camera/key_frames.h"
#include "http/http_client.h"

namespace ldv::gst {

class VideoBackend : public camera::VideoBackend {
 public:
  explicit VideoBackend(http::TlsOptions tls);

  // Readers made from now on give JPEG pictures, whatever they are asked for.
  void give_jpeg(bool jpeg) { jpeg_ = jpeg; }

  Reader read_file(const std::string& path, camera::Pictures pictures) override;
  Reader read_clip(std::string bytes, camera::Pictures pictures) override;
  Reader read_stream(const http::Url& url, Time timeout, camera::Pictures pictures) override;
  Reader read_feed(camera::TakeBytes take, Time timeout, camera::Pictures pictures) override;
  std::optional<camera::KeyFrame> key_frame(const camera::ClipParts& clip) override {
    return key_frames_.decode(clip);
  }

 private:
  camera::Pictures given(camera::Pictures asked) const {
    return jpeg_ ? camera::Pictures::kJpeg : asked;
  }

  const http::TlsOptions tls_;
  std::atomic<bool> jpeg_ = false;
  KeyFrames key_frames_;
};

}  // namespace ldv::gst
