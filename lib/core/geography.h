// Distances on the Earth.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ldv {

inline constexpr double kEarthRadiusKm = 6371.0088;

// Along the great circle, on a sphere of the Earth's mean radius. Positions are in degrees.
inline double distance_km(double lat1, double lon1, double lat2, double lon2) {
  constexpr double kRadians = std::numbers::pi / 180;
  const double north = std::sin((lat2 - lat1) * kRadians / 2);
  const double east = std::sin((lon2 - lon1) * kRadians / 2);
  const double haversine =
      north * north + std::cos(lat1 * kRadians) * std::cos(lat2 * kRadians) * east * east;
  return 2 * kEarthRadiusKm * std::asin(std::sqrt(std::clamp(haversine, 0.0, 1.0)));
}

}  // namespace ldv
