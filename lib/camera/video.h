// What cameras need from a media framework: the frames of files, clips and streams.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "camera/frame.h"
#include "http/url.h"

namespace ldv::camera {

// One camera's trouble, on its way to becoming a notice.
class CameraError : public std::runtime_error {
 public:
  CameraError(Fault::Status status, const std::string& detail)
      : std::runtime_error(detail), status_(status) {}

  Fault fault() const { return {status_, what()}; }

 private:
  Fault::Status status_;
};

// What a video's container says of it.
struct VideoFacts {
  std::optional<Time> recorded_at;
  Time duration = 0;  // 0 if it is not known.
};

class VideoReader {
 public:
  virtual ~VideoReader() = default;

  // Waits for the next frame, which has no camera, and a time that counts from the first frame's.
  // Nothing at the end, or once cancelled. Throws CameraError, also for an end with no frame.
  virtual std::optional<Frame> next() = 0;
  // Once it has given a frame.
  virtual VideoFacts facts() const { return {}; }
  // From any thread.
  virtual void cancel() = 0;
};

// The bytes that have come since the last call, without waiting. Nothing at their end.
using TakeBytes = std::function<std::optional<std::string>()>;

// Safe to use from any thread. Opening does not wait, and may throw CameraError.
class VideoBackend {
 public:
  virtual ~VideoBackend() = default;

  virtual std::unique_ptr<VideoReader> read_file(const std::string& path) = 0;
  virtual std::unique_ptr<VideoReader> read_clip(std::string bytes) = 0;
  // In these two, `timeout` is the longest wait for a frame. The URL is for RTSP or RTMP.
  virtual std::unique_ptr<VideoReader> read_stream(const http::Url& url, Time timeout) = 0;
  virtual std::unique_ptr<VideoReader> read_feed(TakeBytes take, Time timeout) = 0;
};

}  // namespace ldv::camera
