// What cameras hand to the sensor: the content of application/x-ldv-frames.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/time.h"
#include "view/attributes.h"

namespace ldv::camera {

// What the sensor needs to know of a camera. It holds no address, and so no password. A change to a
// camera makes a new object with the same id.
struct Camera {
  std::string id;
  Attributes attributes;  // name, lat, lon, and whatever else its catalogue says.
  std::string zones;      // Empty if unset, as is `mask`.
  std::string mask;       // The path of a picture file.
  std::optional<double> clear_at;
  std::optional<double> jam_at;
  std::string distances;  // Of its zones' sides. Empty if unset.

  bool operator==(const Camera&) const = default;
};

// A still as it came, compressed and unchecked.
struct Picture {
  std::string bytes;
  bool streamed = false;  // It is a frame of an MJPEG stream, and so video.
};

// A decoded frame of a video. The sensor needs only its luma, in rows of `width` bytes.
struct VideoFrame {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> luma;
  // For showing it: Cb and Cr in turn for each 2x2 pixels, as in NV12. Most frames have none.
  std::vector<std::uint8_t> chroma;

  int chroma_width() const { return (width + 1) / 2; }
  int chroma_height() const { return (height + 1) / 2; }
};

// The end of a video file or of a sample of a stream: the frames since the last reading make one.
struct ClipEnd {};

// The camera answered that it has no newer picture.
struct Unchanged {};

// A notice in place of a picture.
struct Fault {
  enum class Status { kUnreachable, kDenied, kCorrupt };

  Status status = Status::kUnreachable;
  std::string detail;
};

// The camera has left the catalogue.
struct Removed {};

// How often a frame of a video comes with its colour.
inline constexpr Time kColourEvery = kSecond;

struct Frame {
  using Content = std::variant<Picture, VideoFrame, ClipEnd, Unchanged, Fault, Removed>;

  std::shared_ptr<const Camera> camera;
  Time time = 0;  // Unix time when live, else the position in the recording.
  Content content;
};

// The memory that a frame holds, roughly.
inline std::size_t size_of(const Frame& frame) {
  const auto* picture = std::get_if<Picture>(&frame.content);
  const auto* video = std::get_if<VideoFrame>(&frame.content);
  return sizeof(Frame) + (picture != nullptr ? picture->bytes.size() : 0) +
         (video != nullptr ? video->luma.size() + video->chroma.size() : 0);
}

// A batch ends at either: enough to keep every core busy, and little to hold in a queue.
inline constexpr std::size_t kBatchFrames = 64;
inline constexpr std::size_t kBatchBytes = 16U << 20;

// Frames of any cameras. Each camera's are in time order; in a recording, all are.
struct FrameBatch {
  std::vector<Frame> frames;
};

inline std::size_t size_of(const FrameBatch& batch) {
  std::size_t bytes = 0;
  for (const Frame& frame : batch.frames) bytes += size_of(frame);
  return bytes;
}

}  // namespace ldv::camera
