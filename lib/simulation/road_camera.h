// A simulated camera above a motorway. The same seed and calls give the same pictures.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "simulation/traffic.h"

namespace ldv::simulation {

// Someone else's memory. The second and third planes are half the size, rounded up.
struct I420Picture {
  int width = 0;
  int height = 0;
  std::array<std::uint8_t*, 3> planes{};
  std::array<int, 3> strides{};
};

class RoadCamera {
 public:
  explicit RoadCamera(std::uint64_t seed);
  RoadCamera(const RoadCamera&) = delete;
  RoadCamera& operator=(const RoadCamera&) = delete;
  ~RoadCamera();

  void set_traffic(Traffic outbound, Traffic oncoming) { road_.set_traffic(outbound, oncoming); }
  void advance(double seconds) { road_.advance(seconds); }
  // Each picture has noise of its own, as a real sensor's does.
  void shoot(const I420Picture& picture);

 private:
  struct Film;

  Motorway road_;
  std::unique_ptr<Film> film_;
};

}  // namespace ldv::simulation
