#include "camera/polling/mjpeg.h"

#include <utility>

namespace ldv::camera {
namespace {

constexpr unsigned char kStart = 0xd8;
constexpr unsigned char kEnd = 0xd9;

// Other markers stand alone: a stuffed 0xff, a restart, padding.
bool has_length(unsigned char marker) {
  return marker >= 0xc0 && marker != 0xff && (marker < 0xd0 || marker > kEnd);
}

}  // namespace

std::optional<std::string> MjpegSplitter::take(std::string& buffer) {
  if (scanned_ == 0) {
    const std::size_t start = buffer.find("\xff\xd8\xff");
    // The last two bytes may begin the next picture's marker.
    buffer.erase(0, std::min(start, buffer.size() - std::min<std::size_t>(buffer.size(), 2)));
    if (start == std::string::npos) return std::nullopt;
    scanned_ = 2;
  }
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(buffer[at]); };
  while (scanned_ < buffer.size()) {
    scanned_ = std::min(buffer.find('\xff', scanned_), buffer.size());
    if (scanned_ + 2 > buffer.size()) break;
    const unsigned char marker = byte(scanned_ + 1);
    if (marker == kEnd) {
      std::string picture = buffer.substr(0, std::exchange(scanned_, 0) + 2);
      buffer.erase(0, picture.size());
      return picture;
    }
    if (marker == kStart) {
      buffer.erase(0, std::exchange(scanned_, 2));
    } else if (!has_length(marker)) {
      ++scanned_;
    } else if (scanned_ + 4 <= buffer.size()) {
      // Skipping a segment whole also skips the thumbnail that it may hold.
      scanned_ += 2 + byte(scanned_ + 2) * 256 + byte(scanned_ + 3);
    } else {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace ldv::camera
