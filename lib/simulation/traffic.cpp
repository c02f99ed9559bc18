#include "simulation/traffic.h"

#include <algorithm>
#include <cmath>

namespace ldv::simulation {
namespace {

constexpr std::array<double, kLanes> kLaneSpeeds = {1.08, 1, 0.92};  // From the median outwards.
constexpr int kGroup = 8;  // Places in a row, among which the density is met as nearly as can be.

// The finaliser of SplitMix64.
std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t bits = (a ^ (b * 0xD1342543DE82EF95)) + 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

double unit(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

// The density above which a place is taken: within its group, places fill in a random order.
double rank_of(std::uint64_t lane_seed, std::uint64_t place) {
  const std::uint64_t first = place - place % kGroup;
  int earlier = 0;
  for (std::uint64_t i = 0; i < kGroup; ++i) {
    earlier += mix(lane_seed, first + i) < mix(lane_seed, place) ? 1 : 0;
  }
  return (earlier + unit(mix(lane_seed + 1, first))) / kGroup;
}

Vehicle::Kind kind_of(double chance, std::size_t lane) {
  if (chance < 0.07 * static_cast<double>(lane)) return Vehicle::Kind::kLorry;
  return chance > 0.85 ? Vehicle::Kind::kVan : Vehicle::Kind::kCar;
}

}  // namespace

void Motorway::advance(double seconds) {
  for (std::size_t i = 0; i < travelled_.size(); ++i) {
    const double metres =
        traffic_.at(i / kLanes).speed / 3.6 * kLaneSpeeds.at(i % kLanes) * seconds;
    travelled_.at(i) += i < kLanes ? metres : -metres;
  }
}

std::vector<Vehicle> Motorway::vehicles(double near, double far) const {
  std::vector<Vehicle> found;
  for (std::size_t i = 0; i < travelled_.size(); ++i) {
    const bool oncoming = i >= kLanes;
    const std::uint64_t lane_seed = mix(seed_, i);
    const double origin = travelled_.at(i) + unit(lane_seed) * kPlaceLength;
    const double middle = kMedianWidth / 2 + (static_cast<double>(i % kLanes) + 0.5) * kLaneWidth;
    const std::int64_t last = std::llround((far - origin) / kPlaceLength);
    for (std::int64_t place = std::llround((near - origin) / kPlaceLength); place <= last;
         ++place) {
      if (rank_of(lane_seed, place) >= traffic_.at(i / kLanes).density) continue;
      const std::uint64_t own = mix(lane_seed + 2, place);
      const Vehicle vehicle{
          .kind = kind_of(unit(own), i % kLanes),
          .x = (oncoming ? -middle : middle) + unit(mix(own, 1)) * 0.8 - 0.4,
          .z = origin + static_cast<double>(place) * kPlaceLength + unit(mix(own, 2)) * 1.4 - 0.7,
          .oncoming = oncoming,
          .looks = mix(own, 3)};
      if (vehicle.z >= near && vehicle.z < far) found.push_back(vehicle);
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Vehicle::z);
  return found;
}

}  // namespace ldv::simulation
