// The weights of the terms in vehicles.cpp. scripts/fit-stills writes this file.
#pragma once

#include <array>

namespace ldv::vision {

inline constexpr std::array kVehicleWeights = {
    -7.998F, 2.208F, 1.890F, -2.172F, 0.987F, 0.934F, 1.830F, -1.546F, -0.259F,
};

}  // namespace ldv::vision
