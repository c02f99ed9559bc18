#include "camera/polling/mjpeg.h"

#include <algorithm>

namespace ldv::camera {
namespace {

constexpr unsigned char kStart = 0xd8;
constexpr unsigned char kEnd = 0xd9;

// Other markers stand alone: a stuffed 0xff, a restart, padding.
bool has_length(unsigned char marker) {
  return marker >= 0xc0 && marker != 0xff && (marker < 0xd0 || marker > kEnd);
}

}  // namespace

JpegScanner::Stop JpegScanner::scan(std::string_view bytes) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  while (position_ < bytes.size()) {
    position_ = std::min(bytes.find('\xff', position_), bytes.size());
    if (position_ + 2 > bytes.size()) break;
    const unsigned char marker = byte(position_ + 1);
    if (marker == kEnd) return Stop::kEnd;
    if (marker == kStart) return Stop::kNextPicture;
    if (!has_length(marker)) {
      ++position_;
    } else if (position_ + 4 <= bytes.size()) {
      // Skipping a segment whole also skips the thumbnail that it may hold.
      position_ += 2 + byte(position_ + 2) * 256 + byte(position_ + 3);
    } else {
      break;
    }
  }
  return Stop::kOutOfBytes;
}

std::optional<std::string> MjpegSplitter::take(std::string& buffer) {
  if (!scanner_) {
    const std::size_t start = buffer.find("\xff\xd8\xff");
    // The last two bytes may begin the next picture's marker.
    buffer.erase(0, std::min(start, buffer.size() - std::min<std::size_t>(buffer.size(), 2)));
    if (start == std::string::npos) return std::nullopt;
    scanner_.emplace();
  }
  JpegScanner::Stop stop = scanner_->scan(buffer);
  while (stop == JpegScanner::Stop::kNextPicture) {
    buffer.erase(0, scanner_->position());
    stop = scanner_.emplace().scan(buffer);
  }
  if (stop == JpegScanner::Stop::kOutOfBytes) return std::nullopt;
  std::string picture = buffer.substr(0, scanner_->position() + 2);
  buffer.erase(0, picture.size());
  scanner_.reset();
  return picture;
}

}  // namespace ldv::camera
