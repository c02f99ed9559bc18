// The weights of the terms in vehicles.cpp. scripts/fit-stills writes this file.
#pragma once

#include <array>

namespace ldv::vision {

inline constexpr std::array kVehicleWeights = {
    -7.792F, 2.141F, 1.822F, -2.104F, 1.004F, 0.937F, 1.758F, -1.528F, -0.283F,
};

}  // namespace ldv::vision
