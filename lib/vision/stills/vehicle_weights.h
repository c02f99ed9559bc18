// The weights of the terms in vehicles.cpp. scripts/fit-stills writes this file.
#pragma once

#include <array>

namespace ldv::vision {

inline constexpr std::array kVehicleWeights = {
    -4.044F, 2.230F, 1.613F, -2.012F, 0.966F, 1.215F, 1.639F, -1.814F, -1.719F,
};

}  // namespace ldv::vision
