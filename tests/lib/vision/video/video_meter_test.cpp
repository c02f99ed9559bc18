#include <random>

#include "tests/lib/vision/drawn_road.h"
#include "tests/lib/vision/filmed_road.h"
#include "tests/support/test.h"

namespace ldv::vision {
namespace {

using test::FilmedRoad;
using test::kCrawl;
using test::kEmptyRoad;
using test::kFreeFlow;
using test::kStandstill;
using test::levels;
using test::measure_of;

Measure clip_of(FilmedRoad& film, simulation::Traffic traffic) {
  film.watch(4, traffic);
  return measure_of(film.finish().at(0));
}

Measure clip_of(simulation::Traffic traffic, std::uint64_t seed = 0, double rate = 5) {
  FilmedRoad film(seed, rate);
  return clip_of(film, traffic);
}

TEST(the_value_rises_as_traffic_thickens_and_slows) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    test::set_context("seed " + std::to_string(seed));
    const Measure free = clip_of(kFreeFlow, seed);
    const Measure slow = clip_of({0.55, 25}, seed);
    const Measure crawl = clip_of(kCrawl, seed);
    EXPECT(clip_of(kEmptyRoad, seed).value < free.value);
    EXPECT(free.value < 0.35 && free.value < slow.value);
    EXPECT(crawl.value >= 0.65 && crawl.value > slow.value);
    EXPECT(free.occupancy < slow.occupancy && slow.occupancy < crawl.occupancy);
    EXPECT(free.motion > slow.motion && slow.motion > crawl.motion);
  }
}

TEST(dense_traffic_that_is_fast_is_no_jam) { EXPECT(clip_of({0.9, 110}).value < 0.35); }

TEST(without_a_model_differences_alone_find_a_crawl_and_keep_a_standstill) {
  FilmedRoad film;
  film.sensor = Sensor(test::camera_called("road"), nullptr);
  EXPECT_EQ(levels(film.watch(21, kFreeFlow)), "llll");
  EXPECT_EQ(levels(film.watch(10, kCrawl)).back(), 'h');
  EXPECT_EQ(levels(film.watch(20, kStandstill)), "hhhh");
}

TEST(the_frame_rate_makes_little_difference) {
  for (const double rate : {2.0, 12.5, 24.0, 29.97}) {
    test::set_context(std::to_string(rate) + " frames/s");
    EXPECT_NEAR(clip_of(kCrawl, 0, rate).value, clip_of(kCrawl).value, 0.08);
    EXPECT_NEAR(clip_of(kFreeFlow, 0, rate).value, clip_of(kFreeFlow).value, 0.08);
  }
}

TEST(a_frame_a_second_is_enough) {
  FilmedRoad film(0, 1);
  EXPECT_EQ(levels(film.watch(16, kFreeFlow)), "lll");
  EXPECT_EQ(levels(film.watch(20, kCrawl)).back(), 'h');
}

TEST(repeated_frames_do_not_make_traffic_slow) {
  FilmedRoad film;
  LumaPlane held;
  int count = 0;
  film.spoil = [&](LumaPlane& frame) {
    if (count++ % 3 == 0) held = frame;
    frame = held;
  };
  EXPECT(clip_of(film, {0.3, 90}).motion > 0.55);
}

TEST(in_video_the_busier_carriageway_decides) {
  EXPECT_EQ(levels(FilmedRoad().watch(11, kCrawl, kFreeFlow)), "hh");
  EXPECT_EQ(levels(FilmedRoad().watch(11, kEmptyRoad, kCrawl)), "hh");
}

TEST(zones_measure_each_carriageway_and_a_mask_one) {
  FilmedRoad zoned;
  zoned.sensor.set_marking(std::make_shared<const Marking>(
      Marking::read("left:0,.95,.44,.2,.46,.2,.48,.95;right:.56,.95,.5,.3,.56,.3,1,.95", "")));
  const Findings found = zoned.watch(6, kCrawl, kFreeFlow);
  EXPECT_EQ(levels(found), "lh");
  EXPECT_EQ(found[1].source(), "road/right");

  FilmedRoad masked;
  masked.sensor.set_marking(std::make_shared<const Marking>(Marking{
      .mask = test::repaint(LumaPlane(64, 48), [](int x, int, int) { return x < 28 ? 1 : 0; })}));
  EXPECT_EQ(levels(masked.watch(6, kCrawl, kFreeFlow)), "l");
}

TEST(a_standstill_stays_high_until_it_clears) {
  FilmedRoad film;
  film.watch(21, kFreeFlow);
  film.watch(10, kCrawl);
  EXPECT_EQ(levels(film.watch(120, kStandstill)), std::string(24, 'h'));
  film.watch(10, kFreeFlow);
  EXPECT_EQ(levels(film.watch(10, kFreeFlow)), "ll");
  EXPECT_EQ(levels(film.watch(20, kEmptyRoad)), "llll");
}

TEST(watching_may_begin_during_a_standstill) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    test::set_context("seed " + std::to_string(seed));
    FilmedRoad film(seed);
    EXPECT_EQ(levels(film.watch(16, kStandstill)), "hhh");
    film.watch(10, kFreeFlow);
    EXPECT_EQ(levels(film.watch(15, kEmptyRoad)), "lll");
    EXPECT_EQ(levels(FilmedRoad(seed).watch(6, kEmptyRoad)), "l");
  }
}

TEST(noise_never_adds_up_to_a_road) {
  FilmedRoad film(0, 1);
  EXPECT_EQ(levels(film.watch(301, kStandstill)), std::string(60, 'h'));
}

TEST(one_carriageway_stands_while_the_other_flows) {
  FilmedRoad film;
  film.watch(21, kFreeFlow);
  film.watch(10, kCrawl, kFreeFlow);
  EXPECT_EQ(levels(film.watch(40, kStandstill, kFreeFlow)), std::string(8, 'h'));
}

TEST(a_standstill_survives_a_restart) {
  FilmedRoad film;
  film.watch(11, kCrawl);
  film.watch(10, kStandstill);
  const std::string state = film.sensor.save();
  film.sensor.forget();
  film.sensor.load(state);
  EXPECT_EQ(levels(film.watch(16, kStandstill)), "hhh");
}

TEST(rubbish_frames_do_not_count) {
  for (const int spoiled : {0, 1, 18}) {
    test::set_context("frame " + std::to_string(spoiled));
    FilmedRoad film;
    int count = 0;
    film.spoil = [&](LumaPlane& frame) {
      if (count++ == spoiled) frame = test::DrawnRoad().draw();
    };
    EXPECT_NEAR(clip_of(film, kCrawl).value, clip_of(kCrawl).value, 0.06);
  }
}

TEST(light_noise_shake_and_a_clock_are_not_traffic) {
  std::mt19937 random(1);
  int count = 0;
  const std::vector<std::function<int(const LumaPlane&, int, int)>> nuisances = {
      [&](auto& frame, int x, int y) { return frame.row(y)[x] * (60 + count % 40) / 80; },
      [&](auto& frame, int x, int y) { return frame.row(y)[x] + int(random() % 41) - 20; },
      [&](auto& frame, int x, int y) { return frame.row(y)[std::min(x + count / 2 % 2, 319)]; },
      [&](auto& frame, int x, int y) {
        return x > 270 && y < 14 ? (x / 3 + y / 4 + count / 5) % 2 * 255 : frame.row(y)[x];
      }};
  for (std::size_t i = 0; i < nuisances.size(); ++i) {
    test::set_context("nuisance " + std::to_string(i));
    FilmedRoad film;
    film.spoil = [&](LumaPlane& frame) {
      ++count;
      frame = test::repaint(frame, [&](int x, int y, int) { return nuisances[i](frame, x, y); });
    };
    EXPECT_EQ(levels(film.watch(11, kEmptyRoad)), "ll");
    EXPECT_EQ(levels(film.watch(10, kFreeFlow)), "ll");
    EXPECT_EQ(levels(film.watch(10, kEmptyRoad)), "ll");
  }
}

TEST(another_view_is_not_taken_for_standing_traffic) {
  FilmedRoad film;
  FilmedRoad elsewhere(1);
  elsewhere.road.set_traffic(kEmptyRoad, kEmptyRoad);
  const LumaPlane road = elsewhere.shoot();
  const LumaPlane other =
      test::repaint(road, [&](int x, int y, int) { return road.row(239 - y)[x]; });
  const auto show_other = [&](LumaPlane& frame) { frame = other; };
  for (int tour = 0; tour < 2; ++tour) {
    film.spoil = [](LumaPlane&) {};
    film.watch(21, {0.3, 80});
    film.spoil = show_other;
    EXPECT_EQ(levels(film.watch(20, kEmptyRoad)).substr(1), "lll");
  }
}

}  // namespace
}  // namespace ldv::vision
