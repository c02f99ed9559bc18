// Where the vehicles are in one picture, by their looks alone.
#pragma once

#include "vision/image/grid.h"
#include "vision/image/luma.h"
#include "vision/image/network.h"

namespace ldv::vision {

// A cell is four pixels by four of the fine grid.
inline constexpr MapShape kVehicleInput = {kCellRows, kCellColumns, 16};
inline constexpr MapShape kVehicleOutput = {kCellRows / 2, kCellColumns / 2, 8};

// Parked vehicles are in it, and so is scenery that looks like one.
struct VehicleMap {
  CellMap chance;  // That the cell lies on a vehicle.
  CellMap count;   // The share of a vehicle that it holds, so that their sum is a number of them.
  // On a vehicle, the share that vehicles cover of the three widths by three heights round it. It
  // is about 0.1 for one that is alone, and over 0.5 in a queue, through any lens.
  CellMap crowding;
  // On a vehicle, the logarithms of its sides in pixels of the grid.
  CellMap log_width;
  CellMap log_height;
};

// From 0 to 1: the cells that are beyond doubt. Windows, fences and foliage seldom get there, which
// matters where there is no change to tell them from vehicles.
CellMap surely_vehicles(const VehicleMap& vehicles);

// A zone of under a third of the picture is scored as if the camera had zoomed in on it. This is
// the factor by which its vehicles then grow. `region` is 1 inside and 0 outside.
float enlargement_of(const CellMap& region);

// `picture` has any size.
VehicleMap map_vehicles(const Network& network, LumaView picture);

}  // namespace ldv::vision
