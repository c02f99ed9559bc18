// Simulated vehicles on the lanes of a motorway. Lengths are in metres.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ldv::simulation {

struct Traffic {
  double density = 0.15;  // From 0, empty, to 1, bumper to bumper.
  double speed = 100;     // In km/h.
};

inline constexpr int kLanes = 3;  // Each way.
inline constexpr double kLaneWidth = 3.6;
inline constexpr double kMedianWidth = 4;
inline constexpr double kPlaceLength = 7.5;  // Of a lane, for each vehicle at a density of 1.

// x runs to the right from the middle of the road, and z along it, away from the camera.
struct Vehicle {
  enum class Kind { kCar, kVan, kLorry };

  Kind kind = Kind::kCar;
  double x = 0;
  double z = 0;
  bool oncoming = false;
  std::uint64_t looks = 0;  // Random bits that are its own.
};

// Each lane is a row of places that moves at its speed, and the density says how many are taken.
// So both hold from the moment they are set, even at a standstill, where vehicles then appear.
class Motorway {
 public:
  explicit Motorway(std::uint64_t seed) : seed_(seed) {}

  // `outbound` is on the right.
  void set_traffic(Traffic outbound, Traffic oncoming) { traffic_ = {outbound, oncoming}; }
  void advance(double seconds);
  // Those whose middle lies in this stretch, the farthest first.
  std::vector<Vehicle> vehicles(double near, double far) const;

 private:
  std::uint64_t seed_;
  std::array<Traffic, 2> traffic_{};
  std::array<double, std::size_t{2} * kLanes> travelled_{};
};

}  // namespace ldv::simulation
