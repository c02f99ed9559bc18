// Uncompressed pictures in the layouts that video comes in, read as luma.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "vision/image/luma.h"

namespace ldv::vision {

struct RawPicture {
  // The first red, green and blue samples; for YUV and grey, the first luma sample three times.
  std::array<const std::uint8_t*, 3> channels{};
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  // Bytes from one row to the next.
  int step = 1;               // Bytes from one pixel to the next.
  int shift = 0;  // If not 0, samples are little-endian words whose top eight bits start here.
};

// Planar eight-bit luma is viewed where it lies, and any other layout is read into `scratch`. Of a
// large picture, only every second or third row is used.
LumaView luma_of(const RawPicture& picture, LumaPlane& scratch);

}  // namespace ldv::vision
