// Reads cameras' video with GStreamer's own demuxers and decoders, in pipelines of their own.
#pragma once

#include <atomic>

#include "camera/video.h"
#include "http/http_client.h"

namespace ldv::gst {

class VideoBackend : public camera::VideoBackend {
 public:
  explicit VideoBackend(http::TlsOptions tls) : tls_(std::move(tls)) {}

  // Readers made from now on give whole JPEG pictures instead of small luma.
  void give_jpeg(bool jpeg) { jpeg_ = jpeg; }

  std::unique_ptr<camera::VideoReader> read_file(const std::string& path) override;
  std::unique_ptr<camera::VideoReader> read_clip(std::string bytes) override;
  std::unique_ptr<camera::VideoReader> read_stream(const http::Url& url, Time timeout) override;
  std::unique_ptr<camera::VideoReader> read_feed(camera::TakeBytes take, Time timeout) override;

 private:
  const http::TlsOptions tls_;
  std::atomic<bool> jpeg_ = false;
};

}  // namespace ldv::gst
