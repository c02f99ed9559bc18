// Takes the pictures out of a Motion JPEG stream.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ldv::camera {

// Follows a JPEG picture's markers as its bytes come.
class JpegScanner {
 public:
  enum class Stop { kOutOfBytes, kEnd, kNextPicture };

  // `bytes` starts with the picture, and may only have grown since the last call.
  Stop scan(std::string_view bytes);
  // Of the marker at which it stopped.
  std::size_t position() const { return position_; }

 private:
  std::size_t position_ = 2;
};

// It goes by the pictures' own markers, so wrong boundaries, lengths and part headers do no harm.
class MjpegSplitter {
 public:
  // Removes the first whole picture from `buffer`, with whatever comes before it. Between calls,
  // the buffer may only be appended to. A picture that is cut short by the next one is dropped.
  std::optional<std::string> take(std::string& buffer);

 private:
  std::optional<JpegScanner> scanner_;  // Once the buffer starts with a picture.
};

}  // namespace ldv::camera
