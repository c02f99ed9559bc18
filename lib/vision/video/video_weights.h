// The weights of the video score. scripts/fit-video writes this file.
#pragma once

namespace ldv::vision {

inline constexpr double kVideoBias = -2.175;
inline constexpr double kVideoOccupancyWeight = 8.740;
inline constexpr double kVideoMotionWeight = -0.654;

}  // namespace ldv::vision
