// Turns a picture's cues into where its vehicles are.
#pragma once

#include "vision/image/grid.h"
#include "vision/image/vehicle_map.h"
#include "vision/stills/cues.h"

namespace ldv::vision {

// Both maps are from 0 to 1.
struct Vehicles {
  // The chance that a cell lies on a vehicle. It measures area, and gives the occupancy.
  CellMap bodies;
  // Whether a vehicle or its lights are in or next to the cell. It asks only whether there is a gap
  // in the traffic, which haze and darkness change far less, and gives the congestion.
  CellMap presence;
};

// By the cues alone.
Vehicles find_vehicles(const Cues& cues);
// Those of `found` that are novel, and so are neither parked nor scenery.
Vehicles find_vehicles(const Cues& cues, const VehicleMap& found);

}  // namespace ldv::vision
