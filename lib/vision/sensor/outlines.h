// Turns the cells of a carriageway into a polygon that a user can take as a zone.
#pragma once

#include <vector>

#include "vision/image/zones.h"

namespace ldv::vision {

// Round the largest patch of cells that are non-zero, in a few corners. Empty if there is none.
std::vector<Point> outline_round(LumaView cells);

}  // namespace ldv::vision
