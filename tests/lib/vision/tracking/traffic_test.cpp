#include <algorithm>
#include <map>

#include "tests/lib/vision/filmed_road.h"
#include "tests/support/test.h"
#include "vision/tracking/ground.h"

namespace ldv::vision {
namespace {

using test::FilmedRoad;
using test::kCrawl;
using test::kEmptyRoad;
using test::kFreeFlow;
using test::kStandstill;
using test::measure_of;

// 50 m of the outbound carriageway.
constexpr const char* kOutbound = "out:0.479,0.656,0.746,0.666,0.639,0.400,0.515,0.398";

void mark(FilmedRoad& film, const std::string& zones, const std::string& distances = {}) {
  film.sensor.set_marking(std::make_shared<const Marking>(Marking::read(zones, "", distances)));
}

// The newest level of each source.
std::map<std::string, std::string> levels_by_source(const Findings& found) {
  std::map<std::string, std::string> newest;
  for (const Finding& finding : found) newest[finding.source()] = finding.level;
  return newest;
}

TEST(the_carriageway_that_is_jammed_is_named_by_its_direction) {
  EXPECT_EQ(measure_of(FilmedRoad().watch(6, kCrawl, kFreeFlow).back()).carriageway, "up");
  EXPECT_EQ(measure_of(FilmedRoad().watch(6, kFreeFlow, kCrawl).back()).carriageway, "down");
}

TEST(a_queue_that_has_never_moved_is_the_other_way_of_the_road) {
  const Findings found = FilmedRoad().watch(16, kStandstill, kFreeFlow);
  EXPECT_EQ(test::levels(found), "hhh");
  EXPECT_EQ(measure_of(found.back()).carriageway, "up");
}

TEST(a_camera_on_its_side_gives_the_turned_names) {
  FilmedRoad film;
  film.spoil = [](LumaPlane& frame) {
    LumaPlane turned(frame.height(), frame.width());
    for (int y = 0; y < turned.height(); ++y) {
      for (int x = 0; x < turned.width(); ++x) turned.row(y)[x] = frame.row(x)[y];
    }
    frame = turned;
  };
  EXPECT_EQ(measure_of(film.watch(6, kCrawl, kFreeFlow).back()).carriageway, "left");
}

TEST(a_carriageway_keeps_its_name_through_a_standstill_a_fault_and_a_restart) {
  const std::map<std::string, std::string> jammed = {{"road/down", "low"}, {"road/up", "high"}};
  FilmedRoad film;
  mark(film, "auto");
  film.watch(6, kFreeFlow);
  film.watch(5, kStandstill, kFreeFlow);
  EXPECT(levels_by_source(film.watch(10, kStandstill, kFreeFlow)) == jammed);

  Findings faults;
  film.sensor.add_fault({Status::kUnreachable, "gone"}, film.time, faults);
  EXPECT(levels_by_source(faults).contains("road/up") &&
         !levels_by_source(faults).contains("road"));

  FilmedRoad restarted;
  mark(restarted, "auto");
  restarted.sensor.load(film.sensor.save());
  EXPECT(levels_by_source(restarted.watch(6, kStandstill, kFreeFlow)) == jammed);
}

TEST(in_stills_the_carriageways_are_named_by_their_places) {
  FilmedRoad film(0, 1.0 / 30);
  mark(film, "auto");
  EXPECT_EQ(film.watch(30, kFreeFlow).at(0).source(), "road");
  film.watch(450, {0.2, 90});
  const Findings found = film.watch(30, kCrawl, kFreeFlow);
  EXPECT(levels_by_source(found) == (std::map<std::string, std::string>{
                                        {"road/left-side", "low"}, {"road/right-side", "high"}}));
  EXPECT(measure_of(found.at(1)).vehicles > measure_of(found.at(0)).vehicles);
  EXPECT(!measure_of(found.at(1)).flow && !measure_of(found.at(1)).stopped);
}

TEST(key_frames_keep_the_names_that_video_has_found) {
  FilmedRoad video;
  video.watch(6, kFreeFlow);
  FilmedRoad stills(0, 1.0 / 30);
  mark(stills, "auto");
  stills.sensor.load(video.sensor.save());
  stills.watch(150, kFreeFlow);
  EXPECT(levels_by_source(stills.watch(30, kFreeFlow)) ==
         (std::map<std::string, std::string>{{"road/down", "low"}, {"road/up", "low"}}));
}

TEST(one_carriageway_has_no_sides) {
  FilmedRoad film(0, 1.0 / 30);
  EXPECT_EQ(measure_of(film.watch(480, {0.3, 90}, kEmptyRoad).back()).carriageway, "");
}

TEST(flow_and_speed_are_those_of_the_simulator) {
  for (const simulation::Traffic traffic : {simulation::Traffic{0.6, 20}, {0.2, 120}}) {
    test::set_context(std::to_string(traffic.speed) + " km/h");
    FilmedRoad film(0, 10);
    film.sensor.set_rules({.interval = 20});
    mark(film, kOutbound, "out:10.8,50,10.8,50");
    const Measure found = measure_of(film.watch(21, traffic, kEmptyRoad).at(0));
    const double density = simulation::kLanes * traffic.density / simulation::kPlaceLength;
    EXPECT_NEAR(found.speed.value_or(0) / traffic.speed, 1, 0.1);
    EXPECT_NEAR(found.flow.value_or(0) / (density * traffic.speed * 1000), 1, 0.25);
    EXPECT_NEAR(found.vehicles.value_or(0) / (density * 50), 1, 0.35);
    EXPECT(found.carriageway == "up" && found.stopped == 0);
  }
}

TEST(an_empty_road_has_no_flow_and_no_speed) {
  FilmedRoad film;
  mark(film, kOutbound, "out:10.8,50,10.8,50");
  const Measure found = measure_of(film.watch(6, kEmptyRoad).at(0));
  EXPECT(found.vehicles == 0 && found.flow == 0 && !found.speed && found.carriageway.empty());
}

TEST(what_cannot_be_followed_is_null) {
  const Measure slow = measure_of(FilmedRoad(0, 1).watch(7, kFreeFlow).at(0));
  EXPECT(slow.vehicles > 0 && !slow.flow && !slow.stopped && slow.carriageway.empty());
  FilmedRoad plain;
  plain.sensor = Sensor(test::camera_called("road"), nullptr);
  EXPECT(!measure_of(plain.watch(6, kFreeFlow).at(0)).vehicles);
}

TEST(four_lengths_give_the_ground_of_a_zone) {
  const Ground ground(parse_zones("a:0.25,1,0.75,1,0.6,0.5,0.4,0.5", "a:16,5,10,5").at(0));
  // A trapezoid whose ends are 4 m apart.
  EXPECT_NEAR(std::abs(ground.locate({160, 240}) - ground.locate({160, 120})), 4, 1e-3);
  EXPECT_NEAR(std::abs(ground.locate({80, 240}) - ground.locate({240, 240})), 16, 1e-3);
}

// Pastes copies of a car that the simulator draws at a known place.
struct Parking {
  static constexpr int kSide = 22;

  Parking() {
    FilmedRoad film(0, 10);
    film.spoil = [&](LumaPlane& frame) { source = frame; };
    film.watch(0.1, {0.15, 0}, kEmptyRoad);
  }

  // On the hard shoulder, each behind the last.
  void paste(LumaPlane& frame, int count) const {
    for (int i = 0; i < count; ++i) {
      for (int y = 103; y < 103 + kSide; ++y) {
        std::copy_n(source.row(y) + 197, kSide, frame.row(y + i * kSide) + 214 + i * 16);
      }
    }
  }

  LumaPlane source;
};

double longest_stop(const Findings& found) {
  double seconds = 0;
  for (const Finding& finding : found)
    seconds = std::max(seconds, measure_of(finding).stopped.value_or(-1));
  return seconds;
}

TEST(a_vehicle_beside_flowing_traffic_is_stopped_until_it_leaves) {
  const Parking parking;
  int count = 1;
  FilmedRoad film(0, 10);
  film.spoil = [&](LumaPlane& frame) { parking.paste(frame, count); };
  EXPECT_NEAR(longest_stop(film.watch(10.5, kFreeFlow)), 10, 2);
  EXPECT_EQ(film.sensor.stopped().size(), 1U);

  // A stream that is sampled has a pause after each clip.
  film.finish();
  film.time += 90 * kSecond;
  EXPECT_NEAR(longest_stop(film.watch(5.5, kFreeFlow)), 105, 3);
  count = 0;
  EXPECT_EQ(longest_stop(film.watch(5, kFreeFlow)), 0.0);
}

TEST(a_row_of_vehicles_is_not_stopped_nor_is_one_on_an_empty_road_nor_a_jam) {
  const Parking parking;
  for (const auto& [count, traffic] :
       {std::pair{3, kFreeFlow}, {1, kEmptyRoad}, {0, kStandstill}}) {
    test::set_context(std::to_string(count) + " pasted");
    FilmedRoad film(0, 10);
    film.spoil = [&parking, count = count](LumaPlane& frame) { parking.paste(frame, count); };
    EXPECT_EQ(longest_stop(film.watch(10.5, traffic, count == 1 ? kEmptyRoad : kFreeFlow)), 0.0);
  }
}

}  // namespace
}  // namespace ldv::vision
