// Decoded video, made small before it is queued.
#pragma once

#include <cstddef>
#include <cstdint>

#include "camera/frame.h"

namespace ldv::camera {

// A copy of a luma plane, halved for as long as it is at least 640x480.
VideoFrame small_luma(const std::uint8_t* pixels, int width, int height, std::ptrdiff_t stride);

}  // namespace ldv::camera
