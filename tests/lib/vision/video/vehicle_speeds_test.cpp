#include "vision/video/vehicle_speeds.h"

#include "tests/lib/vision/drawn_road.h"
#include "tests/support/test.h"
#include "vision/image/kernels.h"

namespace ldv::vision {
namespace {

// The mean speed of drawn vehicles that move down by `moved` pixels in 0.2 s, seen at a `zoom`
// by a camera that sways by `sway` pixels.
double speed_of(int moved, int zoom = 1, int sway = 0) {
  const LumaPlane road = test::DrawnRoad{.left = 0.6, .right = 0.6}.draw();
  const auto shoot = [&](int down, int aside) {
    return test::repaint(road, [&](int x, int y, int) {
      const int column = std::clamp(80 + (x - 80) / zoom + aside, 0, 319);
      return road.row((y / zoom + 240 - (column >= 80 && column < 240 ? down : 0)) % 240)[column];
    });
  };
  const LumaPlane frame = shoot(0, 0);
  const VehicleMap found = test::builtin_model()->find_vehicles(frame.view());
  CellMap weights{};
  for (int y = 0; y < kCellRows; ++y) std::fill_n(&weights[cell_at(24, y)], 32, 1.0F);
  weights = multiply(weights, surely_vehicles(found));
  return dot(vehicle_speeds(found, frame.view(), shoot(moved, sway).view(), 0.2), weights) /
         sum(weights);
}

TEST(speed_is_in_vehicle_lengths_a_second_through_any_lens) {
  constexpr double kLength = 19;
  for (const int zoom : {1, 2}) {
    for (const int moved : {0, 2, 4}) {
      test::set_context("zoom " + std::to_string(zoom) + ", " + std::to_string(moved) + " pixels");
      const double wanted = moved / kLength / 0.2;
      EXPECT_NEAR(speed_of(moved, zoom), wanted, 0.05 + 0.3 * wanted);
    }
  }
}

TEST(a_camera_that_sways_gives_no_speed) { EXPECT(speed_of(0, 1, 4) < 0.1); }

TEST(vehicles_too_fast_to_follow_are_fast) { EXPECT(speed_of(60) > 1.2); }

}  // namespace
}  // namespace ldv::vision
