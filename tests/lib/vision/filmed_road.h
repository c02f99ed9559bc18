// Video of the simulated motorway, and a sensor that watches it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "simulation/road_camera.h"
#include "tests/lib/vision/drawn_road.h"
#include "vision/sensor/sensor_input.h"

namespace ldv::test {

inline constexpr simulation::Traffic kEmptyRoad = {0, 100};
inline constexpr simulation::Traffic kFreeFlow = {0.15, 100};
inline constexpr simulation::Traffic kCrawl = {0.9, 6};
inline constexpr simulation::Traffic kStandstill = {0.9, 0};

std::shared_ptr<const camera::Camera> camera_called(const std::string& id);

struct FilmedRoad {
  explicit FilmedRoad(std::uint64_t seed = 0, double frames_per_second = 5);

  vision::LumaPlane shoot();
  // Films for that long, and gives the findings that fell due.
  vision::Findings watch(double seconds, simulation::Traffic right, simulation::Traffic left);
  vision::Findings watch(double seconds, simulation::Traffic both) {
    return watch(seconds, both, both);
  }
  vision::Findings finish();

  simulation::RoadCamera road;
  vision::Sensor sensor{camera_called("road"), builtin_model()};
  Time step;
  Time time = 0;
  vision::PictureStream stream{step};
  // Changes each frame before the sensor sees it.
  std::function<void(vision::LumaPlane&)> spoil = [](vision::LumaPlane&) {};
};

// The first letter of each level, or "-" for a finding that has none: "llmh".
std::string levels(const vision::Findings& found);
// Throws if it has none.
vision::Measure measure_of(const vision::Finding& finding);

}  // namespace ldv::test
