// What a scene remembers: pictures that it has seen, views, and all of it across a restart.
#include <malloc.h>

#include <random>
#include <set>

#include "tests/lib/vision/drawn_road.h"
#include "tests/support/test.h"
#include "vision/stills/scene.h"

namespace ldv::vision {
namespace {

using test::DrawnRoad;
using test::kJam;
using test::WatchedScene;

constexpr std::string_view kLeftZone = "left:.25,0,.5,0,.5,1,.25,1";

TEST(a_copy_is_a_repeat_however_it_was_encoded) {
  WatchedScene camera;
  const LumaPlane picture = DrawnRoad().draw();
  EXPECT(!camera.show(picture).repeated);
  for (int round = 0; round < 8; ++round) {
    for (const int quality : {95, 80, 60, 40}) {
      EXPECT(camera.show(test::decoded(test::to_jpeg(picture, {.quality = quality}))).repeated);
    }
  }
}

TEST(a_copy_with_a_ticking_clock_is_a_repeat) {
  WatchedScene camera;
  const LumaPlane picture = DrawnRoad().draw();
  for (int tick = 0; tick < 40; ++tick) {
    const LumaPlane stamped = test::repaint(picture, [&](int x, int y, int pixel) {
      return x < 150 && y > 220 && y < 236 ? 255 * ((tick >> (x / 25)) & 1) : pixel;
    });
    EXPECT_EQ(camera.show(test::decoded(test::to_jpeg(stamped))).repeated, tick > 0);
  }
}

TEST(a_still_scene_with_a_ticking_clock_and_new_noise_is_live) {
  WatchedScene camera;
  for (unsigned tick = 0; tick < 5; ++tick) {
    const LumaPlane empty = DrawnRoad{.left = 0, .right = 0, .noise = tick}.draw();
    EXPECT(!camera
                .show(test::repaint(empty,
                                    [&](int x, int y, int pixel) {
                                      return x < 20 && y < 16
                                                 ? 255 * static_cast<int>((x / 4 + tick) % 2)
                                                 : pixel;
                                    }))
                .repeated);
  }
}

DATA_TEST(a_bus_that_fills_the_picture_is_no_turn) {
  const auto folder = test::data_folder() / "city-stills/NYCcrop-QueensMidtownTunnel";
  WatchedScene camera;
  Observation seen;
  for (const auto& file : std::set<std::filesystem::directory_entry>(
           std::filesystem::directory_iterator(folder), {})) {
    if (file.path().filename() > "2025-12-08_13-36-35.jpg") break;
    seen = camera.show(test::read_picture(file));
  }
  EXPECT_EQ(seen.status, Status::kOk);
  EXPECT(seen.zones.at(0).value >= 0.65);
}

TEST(an_older_picture_from_a_cache_is_a_repeat) {
  WatchedScene camera;
  camera.watch({}, 10);
  EXPECT(camera.show(DrawnRoad{.traffic = 3, .noise = 3}.draw()).repeated);
}

TEST(one_small_vehicle_makes_a_new_picture) {
  WatchedScene camera;
  const LumaPlane picture = DrawnRoad{.left = 0, .right = 0}.draw();
  camera.show(picture);
  EXPECT(!camera
              .show(test::repaint(
                  picture,
                  [](int x, int y, int pixel) { return x / 6 == 21 && y / 6 == 11 ? 30 : pixel; }))
              .repeated);
}

TEST(frames_of_video_are_never_repeats) {
  Scene scene(nullptr);
  const LumaPlane picture = DrawnRoad().draw();
  for (int i = 0; i < 3; ++i) EXPECT(!scene.observe(picture.view(), i, InputKind::kVideo).repeated);
}

TEST(a_new_view_is_learned_and_the_old_one_is_picked_up_at_once) {
  WatchedScene camera;
  camera.watch({}, 10);
  EXPECT_EQ(camera.watch({.view = 2}).status, Status::kMoved);
  EXPECT_EQ(camera.watch({.view = 2}).status, Status::kLearning);
  EXPECT_EQ(camera.watch({.view = 2}, 100).status, Status::kOk);
  const Observation back = camera.watch({});
  EXPECT_EQ(back.status, Status::kOk);
  EXPECT(back.zones.at(0).value < 0.35);
}

TEST(a_pan_is_a_new_view) {
  WatchedScene camera;
  camera.watch({}, 10);
  EXPECT_EQ(camera.watch({.pan = 60}).status, Status::kMoved);
}

TEST(every_preset_of_a_tour_is_scored) {
  WatchedScene camera;
  for (int round = 0; round < 12; ++round) {
    for (unsigned view = 1; view <= 8; ++view) {
      const double share = view == 3 ? kJam : test::kLight;
      const Observation seen = camera.watch({.view = view, .left = share, .right = share});
      if (round < 5) continue;
      EXPECT_EQ(seen.status, Status::kOk);
      EXPECT_EQ(seen.zones.at(0).value >= 0.65, view == 3);
    }
  }
}

TEST(zones_hold_only_on_their_own_view_until_they_are_drawn_anew) {
  WatchedScene camera{Scene(test::builtin_model(), parse_zones(kLeftZone))};
  camera.watch({}, 10);
  EXPECT_EQ(camera.watch({.view = 2}, 10).status, Status::kMoved);
  const auto saved = camera.scene.save();
  EXPECT_EQ(camera.watch({}).status, Status::kOk);

  camera.scene.load(saved);
  EXPECT_EQ(camera.watch({.view = 2}).status, Status::kMoved);
  camera.scene = Scene(test::builtin_model(), parse_zones("right:.5,0,.75,0,.75,1,.5,1"));
  camera.scene.load(saved);
  EXPECT_EQ(camera.watch({.view = 2}).status, Status::kOk);
}

TEST(one_stray_first_picture_does_not_take_the_zones) {
  WatchedScene camera{Scene(test::builtin_model(), parse_zones(kLeftZone))};
  camera.watch({.view = 2});
  EXPECT_EQ(camera.watch({}, 6).status, Status::kOk);
}

TEST(a_loaded_scene_goes_on_exactly_as_the_saved_one) {
  WatchedScene first;
  first.watch({.view = 2}, 7);
  first.watch({}, 12);
  WatchedScene second{.time = first.time, .pictures = first.pictures};
  second.scene.load(first.scene.save());
  for (int i = 0; i < 10; ++i) {
    EXPECT_EQ(second.watch({}).zones.at(0).value, first.watch({}).zones.at(0).value);
  }
  EXPECT(second.scene.save() == first.scene.save());
}

TEST(damaged_state_is_refused_and_changes_nothing) {
  WatchedScene camera;
  camera.watch({}, 7);
  const auto saved = camera.scene.save();
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    auto flipped = saved;
    flipped[12 + random() % (saved.size() - 12)] ^= 1U << (random() % 8);
    EXPECT_ERROR(camera.scene.load(flipped), "damaged");
    const std::size_t size = round < 20 ? round : random() % saved.size();
    EXPECT_ERROR(camera.scene.load(saved.substr(0, size)), "cut short");
  }
  auto newer = saved;
  newer[8] = 99;
  EXPECT_ERROR(camera.scene.load(newer), "version");
  EXPECT_ERROR(camera.scene.load(std::string(100, 'x')), "not a camera's saved state");
  EXPECT(camera.scene.save() == saved);
}

std::size_t heap_in_use() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

TEST(state_stays_under_210_kb_however_the_camera_moves) {
  WatchedScene().watch({}, 2);  // The thread's scratch memory is not the camera's.
  const std::size_t before = heap_in_use();
  WatchedScene camera;
  for (unsigned view = 0; view < 30; ++view) {
    camera.watch({.view = view % 11}, view % 3 == 0 ? 10 : 1);
    EXPECT(heap_in_use() < before + 210'000);
    EXPECT(camera.scene.save().size() < 200'000);
  }
}

TEST(state_is_flat_over_ten_thousand_pictures) {
  std::vector<LumaPlane> pictures;
  pictures.reserve(50);
  for (unsigned i = 0; i < 50; ++i) {
    pictures.push_back(test::scaled(DrawnRoad{.traffic = i}.draw(), 160, 120));
  }
  WatchedScene camera{Scene(nullptr)};  // A model adds time, and nothing to the state.
  for (const LumaPlane& picture : pictures) camera.show(picture);
  const std::size_t saved = camera.scene.save().size();
  const std::size_t heap = heap_in_use();
  for (std::size_t i = 0; i < 10'000; ++i) camera.show(pictures[i % pictures.size()]);
  EXPECT(heap_in_use() < heap + 1000);
  EXPECT_EQ(camera.scene.save().size(), saved);
}

}  // namespace
}  // namespace ldv::vision
