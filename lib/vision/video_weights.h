// The weights of the video score. scripts/fit-video writes this file.
#pragma once

namespace ldv::vision {

inline constexpr double kVideoBias = -2.16;
inline constexpr double kVideoOccupancyWeight = 8.73;
inline constexpr double kVideoMotionWeight = -0.69;

}  // namespace ldv::vision
