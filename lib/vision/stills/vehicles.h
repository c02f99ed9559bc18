// Turns a picture's cues into where its vehicles are.
#pragma once

#include <functional>

#include "vision/image/grid.h"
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

Vehicles find_vehicles(const Cues& cues);

// Calls `use` with each term of the logistic model behind `bodies`, in the order of its weights.
void for_each_term(const Cues& cues, const std::function<void(const CellMap&)>& use);

}  // namespace ldv::vision
