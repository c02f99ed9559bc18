// Tells the vehicles of a map apart, and gives each a box.
#pragma once

#include <vector>

#include "vision/image/box.h"
#include "vision/image/vehicle_map.h"

namespace ldv::vision {

struct Detection {
  Box box;
  float chance = 0;  // That it is a vehicle.
};

// Below this chance, many detections are lights, windows or foliage.
inline constexpr float kSureVehicle = 0.92F;

std::vector<Detection> detect(const VehicleMap& map);

}  // namespace ldv::vision
