#include "simulation/traffic.h"

#include <algorithm>

#include "simulation/road_camera.h"
#include "tests/support/test.h"

namespace ldv::simulation {
namespace {

std::vector<std::uint8_t> first_picture(std::uint64_t seed, int width, int height) {
  const int stride = width + 3;
  std::vector<std::uint8_t> bytes(std::size_t{3} * stride * height, 7);
  std::uint8_t* luma = bytes.data();
  RoadCamera(seed).shoot({width,
                          height,
                          {luma, luma + stride * height, luma + 2 * stride * height},
                          {stride, stride, stride}});
  return bytes;
}

TEST(each_carriageway_has_the_density_that_was_set) {
  for (const double density : {0.0, 0.1, 0.55, 1.0}) {
    Motorway road(1);
    road.set_traffic({density, 50}, {1 - density, 0});
    road.advance(86400);
    const auto vehicles = road.vehicles(0, 400 * kPlaceLength);
    const auto oncoming = std::ranges::count(vehicles, true, &Vehicle::oncoming);
    EXPECT_NEAR(oncoming / (400.0 * kLanes), 1 - density, 0.02);
    EXPECT_NEAR((std::ssize(vehicles) - oncoming) / (400.0 * kLanes), density, 0.02);
  }
}

TEST(vehicles_move_at_the_speed_that_was_set) {
  Motorway road(2);
  road.set_traffic({0.5, 72}, {0.5, 36});
  const auto before = road.vehicles(100, 200);
  road.advance(1);
  const auto after = road.vehicles(0, 300);
  EXPECT(before.size() > 30);
  for (const Vehicle& vehicle : before) {
    const auto same = std::ranges::find(after, vehicle.looks, &Vehicle::looks);
    EXPECT(same != after.end());
    EXPECT_NEAR((same->z - vehicle.z) / (vehicle.oncoming ? -10 : 20), 1, 0.081);
  }
}

TEST(the_seed_decides_the_picture) {
  EXPECT(first_picture(1, 160, 120) == first_picture(1, 160, 120));
  EXPECT(first_picture(1, 160, 120) != first_picture(2, 160, 120));
}

TEST(an_odd_size_leaves_the_padding_alone) {
  const auto bytes = first_picture(0, 33, 35);
  for (int y = 0; y < 35; ++y) EXPECT(bytes[y * 36 + 32] != 7 && bytes[y * 36 + 33] == 7);
}

}  // namespace
}  // namespace ldv::simulation
