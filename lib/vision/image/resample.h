// Scales a grey picture to any size.
#pragma once

#include <cstdint>
#include <span>

#include "vision/image/luma.h"

namespace ldv::vision {

// Each new pixel is the mean of the area that it covers. `source` must not be empty, and `target`
// has whole packed rows of `width` pixels.
void resample(LumaView source, int width, std::span<std::uint8_t> target);

// `source` must not be a view of `target`.
void resample(LumaView source, int width, int height, LumaPlane& target);

}  // namespace ldv::vision
