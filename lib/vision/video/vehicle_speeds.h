// How fast the vehicles in a frame move, in their own lengths a second.
//
// That holds through any lens: a long one or a low camera shrinks a vehicle's path in the picture
// and its length alike.
#pragma once

#include "vision/image/grid.h"
#include "vision/image/luma.h"
#include "vision/image/vehicle_map.h"

namespace ldv::vision {

// `vehicles` are those of `frame`, and `next` is `step` seconds later. Only the speeds of cells on
// a vehicle mean anything.
CellMap vehicle_speeds(const VehicleMap& vehicles, LumaView frame, LumaView next, double step);

}  // namespace ldv::vision
