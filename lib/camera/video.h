// What cameras need from a media framework: the frames of files, clips and streams.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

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

// What a reader gives. With kSomeSmallLuma it may leave out frames that are close to others.
enum class Pictures { kSmallLuma, kSomeSmallLuma, kJpeg };

// As much of a clip as has been fetched: its beginning, and perhaps the end that holds its index.
struct ClipParts {
  std::string_view head;
  std::string_view tail;
  std::size_t tail_at = 0;
};

struct KeyFrame {
  std::string jpeg;
  std::size_t bytes_used = 0;  // Of the head.
};

// Safe to use from any thread. Opening does not wait, and may throw CameraError.
class VideoBackend {
 public:
  using Reader = std::unique_ptr<VideoReader>;

  virtual ~VideoBackend() = default;

  virtual Reader read_file(const std::string& path, Pictures pictures) = 0;
  virtual Reader read_clip(std::string bytes, Pictures pictures) = 0;
  // In these two, `timeout` is the longest wait for a frame. The URL is for RTSP or RTMP.
  virtual Reader read_stream(const http::Url& url, Time timeout, Pictures pictures) = 0;
  virtual Reader read_feed(TakeBytes take, Time timeout, Pictures pictures) = 0;
  // The first one. Nothing if the parts do not hold all of it, or if only a reader can read them.
  virtual std::optional<KeyFrame> key_frame(const ClipParts& clip) = 0;
};

}  // namespace ldv::camera
