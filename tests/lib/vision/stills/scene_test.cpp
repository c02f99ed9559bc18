// The score of stills, on drawn roads.
#include "vision/stills/scene.h"

#include <string>
#include <utility>

#include "simulation/road_camera.h"
#include "tests/lib/vision/drawn_road.h"
#include "tests/support/test.h"

namespace ldv::vision {
namespace {

using test::DrawnRoad;
using test::kJam;
using test::WatchedScene;

constexpr DrawnRoad kJammed{.left = kJam, .right = kJam};
constexpr DrawnRoad kEmpty{.left = 0, .right = 0};

std::string level(const Observation& seen, std::size_t zone = 0) {
  if (seen.repeated) return "repeated";
  if (seen.status != Status::kOk) return std::string(status_name(seen.status));
  const double value = seen.zones.at(zone).value;
  test::set_context("value " + std::to_string(value));
  if (value < 0.35) return "low";
  return value < 0.65 ? "medium" : "high";
}

TEST(the_fifth_still_is_scored) {
  WatchedScene camera;
  for (int i = 0; i < 4; ++i) EXPECT_EQ(level(camera.watch({})), "learning");
  EXPECT_EQ(level(camera.watch({})), "low");
}

TEST(after_a_turn_the_third_still_is_scored) {
  for (const auto& [share, wanted] : {std::pair(kJam, "high"), std::pair(test::kLight, "low")}) {
    WatchedScene camera;
    camera.watch({}, 10);
    for (const std::string next : {"moved", "learning", wanted, wanted, wanted}) {
      EXPECT_EQ(level(camera.watch({.view = 2, .left = share, .right = share})), next);
    }
  }
}

TEST(without_a_model_a_turn_takes_as_long_as_a_start) {
  WatchedScene camera{Scene(nullptr)};
  camera.watch({}, 10);
  EXPECT_EQ(level(camera.watch({.view = 2}, 4)), "learning");
  EXPECT_EQ(level(camera.watch({.view = 2})), "low");
}

TEST(value_and_occupancy_rise_with_the_traffic) {
  WatchedScene camera;
  camera.watch({}, 20);
  Score before{-1, -1};
  for (const double share : {0.0, 0.3, 0.6, 1.0}) {
    const Score now = camera.watch({.left = share, .right = share}).zones.at(0);
    test::set_context(std::to_string(now.value) + " and " + std::to_string(now.occupancy));
    EXPECT(now.value > before.value && now.occupancy > before.occupancy);
    before = now;
  }
}

TEST(a_start_during_a_jam_is_high_and_so_are_two_hours_of_it) {
  WatchedScene camera;
  camera.watch(kJammed, 5);
  for (int i = 0; i < 240; ++i) EXPECT_EQ(level(camera.watch(kJammed)), "high");
  // The bare road has never been seen, so its first picture is all novel and lies at the boundary.
  EXPECT(camera.watch({}).zones.at(0).value < 0.37);
  EXPECT_EQ(level(camera.watch({})), "low");
}

TEST(a_standstill_of_two_hours_stays_high_and_is_not_frozen) {
  WatchedScene camera;
  camera.watch({}, 10);
  DrawnRoad standing = kJammed;
  for (standing.noise = 0; standing.noise < 240; ++standing.noise) {
    const Observation seen = camera.show(standing.draw());
    if (standing.noise > 12 || !seen.repeated) EXPECT_EQ(level(seen), "high");
  }
  EXPECT_EQ(level(camera.watch(kEmpty)), "low");
}

TEST(a_start_during_a_standstill_is_high_and_on_an_empty_road_low) {
  for (const auto& [density, wanted] : {std::pair(0.9, "high"), std::pair(0.0, "low")}) {
    simulation::RoadCamera road(1);
    road.set_traffic({density, 0}, {density, 0});
    LumaPlane luma(320, 240);
    LumaPlane chroma(160, 120);
    WatchedScene camera;
    Observation seen;
    for (int i = 0; i < 30; ++i) {
      road.advance(30);
      road.shoot({320, 240, {luma.row(0), chroma.row(0), chroma.row(0)}, {320, 160, 160}});
      seen = camera.show(luma);
    }
    EXPECT_EQ(level(seen), wanted);
  }
}

TEST(a_jam_that_comes_back_from_a_deep_cache_is_still_a_jam) {
  WatchedScene camera;
  DrawnRoad road = kJammed;
  for (unsigned i = 0; i < 100; ++i) {
    road.traffic = i % 14;
    const Observation seen = camera.show(road.draw());
    if (i >= 4) EXPECT(seen.zones.at(0).value > 0.55);
  }
}

TEST(a_standstill_stays_high_while_the_camera_sways) {
  WatchedScene camera;
  camera.watch({}, 10);
  for (unsigned i = 0; i < 60; ++i) {
    const LumaPlane picture =
        DrawnRoad{.left = kJam, .right = kJam, .noise = i, .pan = static_cast<int>(i % 3)}.draw();
    EXPECT_EQ(level(camera.scene.observe(picture.view(), camera.time += 30, InputKind::kVideo)),
              "high");
  }
}

TEST(a_road_that_is_empty_all_night_is_low_and_is_not_forgotten) {
  WatchedScene camera;
  camera.watch({}, 20);
  camera.watch(kEmpty, 12);
  for (int i = 0; i < 200; ++i) EXPECT_EQ(level(camera.watch(kEmpty)), "low");
  const LumaPlane road = camera.scene.road();
  EXPECT(road.row(road.height() / 2)[road.width() * 2 / 5] > 128);
  EXPECT_EQ(road.row(road.height() / 2)[road.width() / 10], 0);
  EXPECT_EQ(level(camera.watch(kJammed)), "high");
}

TEST(the_busier_carriageway_decides) {
  WatchedScene camera;
  camera.watch({}, 20);
  EXPECT_EQ(level(camera.watch({.left = kJam})), "high");
  camera.watch({.left = kJam}, 100);
  EXPECT_EQ(level(camera.watch({.right = kJam}, 6)), "high");
}

TEST(without_a_model_edges_alone_find_a_jam) {
  WatchedScene camera{Scene(nullptr)};
  EXPECT_EQ(level(camera.watch({}, 20)), "low");
  EXPECT_EQ(level(camera.watch({.left = kJam})), "high");
  EXPECT_EQ(level(camera.watch(kJammed, 100)), "high");
  EXPECT_EQ(level(camera.watch({})), "low");
}

TEST(each_zone_has_its_own_score) {
  WatchedScene camera{Scene(test::builtin_model(),
                            parse_zones("left:.25,0,.5,0,.5,1,.25,1;right:.5,0,.75,0,.75,1,.5,1"))};
  const Observation seen = camera.watch({.left = kJam}, 8);
  EXPECT_EQ(level(seen, 0), "high");
  EXPECT_EQ(level(seen, 1), "low");
}

TEST(a_loose_zone_is_scored_by_the_road_in_it) {
  WatchedScene camera{
      Scene(test::builtin_model(), parse_zones("wide:0,0,.5,0,.5,1,0,1;verge:.8,0,1,0,1,1,.8,1"))};
  const Observation seen = camera.watch(kJammed, 8);
  EXPECT_EQ(level(seen, 0), "high");
  EXPECT(seen.zones.at(1).value < 0.1);
}

TEST(traffic_outside_the_mask_does_not_count) {
  const LumaPlane mask =
      test::repaint(LumaPlane(64, 48), [](int x, int, int) { return x > 32 && x < 48 ? 1 : 0; });
  WatchedScene camera{Scene(test::builtin_model(), {}, mask.view())};
  EXPECT_EQ(level(camera.watch({.left = kJam}, 8)), "low");
  EXPECT_EQ(level(camera.watch({.right = kJam})), "high");
}

TEST(light_size_and_a_slip_leave_the_value_alone) {
  WatchedScene camera;
  camera.watch({}, 20);
  const auto saved = camera.scene.save();
  const auto value_of = [&](const LumaPlane& picture) {
    WatchedScene copy;
    copy.scene.load(saved);
    const Observation seen = copy.show(picture);
    EXPECT_EQ(seen.status, Status::kOk);
    return seen.zones.at(0).value;
  };
  const LumaPlane plain = DrawnRoad{.traffic = 99}.draw();
  const double usual = value_of(plain);
  const auto relit = [&](const std::function<int(int, int, int)>& shade) {
    return value_of(test::repaint(plain, shade));
  };
  EXPECT_NEAR(relit([](int, int, int pixel) { return pixel / 3; }), usual, 0.08);
  EXPECT_NEAR(relit([](int, int, int pixel) { return pixel * 3 / 2; }), usual, 0.08);
  EXPECT_NEAR(relit([](int, int, int pixel) { return pixel * pixel / 200; }), usual, 0.08);
  EXPECT_NEAR(relit([](int, int y, int pixel) { return pixel * (y + 160) / 400; }), usual, 0.08);
  EXPECT_NEAR(value_of(test::scaled(plain, 853, 481)), usual, 0.08);
  EXPECT_NEAR(value_of(DrawnRoad{.traffic = 99, .pan = 7}.draw()), usual, 0.08);
}

TEST(a_slight_zoom_is_no_jam) {
  WatchedScene camera;
  camera.watch({}, 20);
  const LumaPlane large = test::scaled(DrawnRoad{.traffic = 99}.draw(), 336, 252);
  const Observation seen =
      camera.scene.observe({large.row(6) + 8, 320, 240, 336}, camera.time + 30);
  EXPECT_EQ(level(seen), "low");
}

TEST(headlights_on_an_unlit_road_are_scored) {
  WatchedScene camera;
  camera.watch({}, 20);
  DrawnRoad road = kJammed;
  for (road.traffic = 100; road.traffic < 120; ++road.traffic) {
    const Observation seen = camera.show(
        test::repaint(road.draw(), [](int, int, int pixel) { return pixel < 30 ? 200 : 4; }));
    EXPECT_EQ(seen.status, Status::kOk);
    EXPECT(seen.zones.at(0).value > 0.35);
  }
  EXPECT_EQ(level(camera.watch({}, 2)), "low");
}

TEST(what_stands_on_a_flowing_road_fades) {
  WatchedScene camera;
  camera.watch({}, 20);
  DrawnRoad parked{.traffic = 99};
  const auto occupancy = [&] {
    ++parked.noise;
    return camera.scene.observe(parked.draw().view(), camera.time += 30, InputKind::kVideo)
        .zones.at(0)
        .occupancy;
  };
  const double arriving = occupancy();
  EXPECT(occupancy() > 0.6 * arriving);
  for (int i = 0; i < 20; ++i) occupancy();
  EXPECT(occupancy() < 0.1 * arriving);
}

TEST(a_faulty_picture_leaves_no_trace) {
  WatchedScene camera;
  camera.watch({}, 8);
  const auto before = camera.scene.save();
  EXPECT_EQ(level(camera.show(test::repaint(
                kJammed.draw(), [](int, int y, int pixel) { return y < 120 ? pixel : 128; }))),
            "corrupt");
  EXPECT_EQ(level(camera.show(LumaPlane())), "obscured");
  EXPECT(camera.scene.save() == before);
}

}  // namespace
}  // namespace ldv::vision
