// Tells, from one picture alone, that it is not a usable picture of a road.
#pragma once

#include <optional>

#include "vision/image/grid.h"
#include "vision/image/status.h"

namespace ldv::vision {

// A card, a smeared or blank lower part, darkness, fog or blur.
// `width` and `height` are those of the picture that `pixels` were scaled from.
std::optional<Fault> find_fault(const Pixels& pixels, int width, int height);

}  // namespace ldv::vision
