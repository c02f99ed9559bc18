// Takes the pictures out of a Motion JPEG stream.
#pragma once

#include <optional>
#include <string>

namespace ldv::camera {

// It goes by the pictures' own markers, so wrong boundaries, lengths and part headers do no harm.
class MjpegSplitter {
 public:
  // Removes the first whole picture from `buffer`, with whatever comes before it. Between calls,
  // the buffer may only be appended to. A picture that is cut short by the next one is dropped.
  std::optional<std::string> take(std::string& buffer);

 private:
  std::size_t scanned_ = 0;  // 0 until the buffer starts with a picture.
};

}  // namespace ldv::camera
