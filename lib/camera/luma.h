// Decoded video, made small before it is queued.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "camera/frame.h"

namespace ldv::camera {

// A copy of a luma plane, halved for as long as it is at least 640x480.
VideoFrame small_luma(const std::uint8_t* pixels, int width, int height, std::ptrdiff_t stride);

// The Cb and Cr samples of a decoded picture.
struct ChromaPlanes {
  std::array<const std::uint8_t*, 2> first{};
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  // Bytes from one row to the next.
  std::ptrdiff_t step = 1;    // Bytes from one sample to the next.
};

// Gives a frame the colour of the picture that it was made from.
void add_colour(VideoFrame& frame, const ChromaPlanes& planes);

}  // namespace ldv::camera
