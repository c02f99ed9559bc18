// The weights of the terms in vehicles.cpp. scripts/fit-stills writes this file.
#pragma once

#include <array>

namespace ldv::vision {

inline constexpr std::array kVehicleWeights = {
    -3.327F, 2.101F, 2.010F, -1.951F, 0.914F, 1.221F, 1.653F, -0.983F, -1.433F, -1.153F,
};

}  // namespace ldv::vision
