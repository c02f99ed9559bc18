#include "vision/sensor/sensor.h"

#include "tests/lib/vision/drawn_road.h"
#include "tests/lib/vision/filmed_road.h"
#include "tests/support/test.h"

namespace ldv::vision {
namespace {

using test::FilmedRoad;
using test::kCrawl;
using test::kFreeFlow;
using test::levels;
using test::measure_of;

std::vector<double> times(const Findings& found) {
  std::vector<double> seconds;
  for (const Finding& finding : found) seconds.push_back(to_seconds(finding.time));
  return seconds;
}

// The times of the findings for new pictures at these times.
std::vector<double> times_found(const std::vector<double>& picture_times) {
  FilmedRoad film;
  PictureStream stream;
  Findings found;
  for (const double time : picture_times) {
    const LumaPlane picture = film.shoot();
    const auto read = [&] { return picture.view(); };
    stream.add(film.sensor, from_seconds(time), read, found);
  }
  stream.finish(film.sensor, found);
  return times(found);
}

TEST(video_gives_a_finding_each_interval_and_one_for_the_rest) {
  FilmedRoad film;
  const Findings found = film.watch(12.1, kFreeFlow);
  EXPECT_EQ(times(found), std::vector{5.0, 10.0});
  EXPECT_EQ(found[1].seq, 2);
  EXPECT_EQ(times(film.finish()), std::vector{12.0});
  EXPECT(film.finish().empty());
}

TEST(there_is_no_rest_when_the_last_frame_gave_a_finding) {
  FilmedRoad film;
  EXPECT_EQ(film.watch(5.1, kFreeFlow).size(), 1U);
  EXPECT(film.finish().empty());
}

TEST(a_short_interval_is_learning_until_there_is_enough) {
  FilmedRoad film;
  film.sensor.set_rules({.interval = 1});
  const Findings found = film.watch(5.1, kFreeFlow);
  EXPECT_EQ(levels(found), "-llll");
  EXPECT_EQ(found[0].status, Status::kLearning);
}

TEST(a_long_interval_gives_the_mean) {
  FilmedRoad film;
  film.sensor.set_rules({.interval = 40});
  film.watch(20, kFreeFlow);
  const auto alone = [](simulation::Traffic traffic) {
    return measure_of(FilmedRoad().watch(11, traffic).at(1)).value;
  };
  EXPECT_NEAR(measure_of(film.watch(20.1, kCrawl).at(0)).value,
              (alone(kFreeFlow) + alone(kCrawl)) / 2, 0.08);
}

TEST(there_is_something_to_show_before_the_first_finding) {
  FilmedRoad film;
  EXPECT_EQ(film.sensor.latest().at(0).status, Status::kLearning);
  EXPECT(film.watch(3, kCrawl).empty());
  EXPECT_EQ(levels(film.sensor.latest()), "h");
}

TEST(stills_are_told_from_video_by_their_times) {
  EXPECT_EQ(times_found({7}), std::vector{7.0});
  EXPECT_EQ(times_found({0, 2.5, 5, 5.5, 30}), std::vector{0.0, 2.5, 5.0, 5.5, 30.0});
  EXPECT_EQ(times_found({0, 2, 4, 6, 8}), std::vector{6.0, 8.0});
  // A stall ends a clip, and a second one means stills.
  EXPECT_EQ(times_found({0, 1, 2, 60, 61, 62}), std::vector{2.0, 62.0});
  EXPECT_EQ(times_found({0, 1, 2, 60, 120, 180}), std::vector{2.0, 60.0, 120.0, 180.0});
}

TEST(a_repeated_still_gives_nothing_until_it_is_frozen) {
  Sensor sensor(test::camera_called("a"), nullptr);
  const LumaPlane picture = test::DrawnRoad().draw();
  Findings found;
  for (const int seconds : {0, 300, 599, 600}) {
    sensor.add_still(picture.view(), seconds * kSecond, found);
  }
  sensor.add_repeat(630 * kSecond, found);
  sensor.add_still(test::DrawnRoad{.traffic = 1}.draw().view(), 660 * kSecond, found);
  sensor.add_repeat(690 * kSecond, found);
  EXPECT_EQ(times(found), std::vector{0.0, 600.0, 630.0, 660.0});
  EXPECT_EQ(found[1].status, Status::kFrozen);
  EXPECT_EQ(found[2].detail, "no new picture for 630 s");
  EXPECT(found[3].status != Status::kFrozen);
}

TEST(video_is_frozen_only_when_even_its_noise_stops) {
  FilmedRoad film;
  film.sensor.set_rules({.frozen_after = 8});
  EXPECT_EQ(levels(film.watch(16, test::kEmptyRoad)), "lll");
  film.spoil = [still = film.shoot()](LumaPlane& frame) { frame = still; };
  EXPECT_EQ(film.watch(10, test::kEmptyRoad).back().status, Status::kFrozen);
}

TEST(a_video_that_goes_blank_has_no_value_and_recovers) {
  FilmedRoad film;
  film.watch(6, kFreeFlow);
  film.spoil = [](LumaPlane& frame) { frame = LumaPlane(320, 240, 16); };
  EXPECT_EQ(levels(film.watch(10, kFreeFlow)), "--");
  film.spoil = [](LumaPlane&) {};
  EXPECT_EQ(levels(film.watch(10, kFreeFlow)).back(), 'l');
}

TEST(a_video_of_frames_that_cannot_be_decoded_is_corrupt) {
  FilmedRoad film;
  Findings found;
  const auto read = [] { return decode("<html>"); };
  for (Time time = 0; time <= 5 * kSecond; time += film.step) {
    film.stream.add(film.sensor, time, read, found);
  }
  EXPECT_EQ(found.at(0).status, Status::kCorrupt);
}

TEST(clear_at_and_jam_at_rescale_and_thresholds_name_the_level) {
  const double plain = measure_of(FilmedRoad().watch(6, kFreeFlow).at(0)).value;
  FilmedRoad film;
  film.sensor.set_camera(std::make_shared<const camera::Camera>(
      camera::Camera{.id = "a", .clear_at = plain - 0.1, .jam_at = plain + 0.3}));
  film.sensor.set_rules({.medium_threshold = 0.2});
  const Findings found = film.watch(6, kFreeFlow);
  EXPECT_NEAR(measure_of(found.at(0)).value, 0.25, 1e-3);
  EXPECT_EQ(found[0].level, "medium");
  EXPECT_EQ(measure_of(film.watch(10, kCrawl).back()).value, 1.0);
}

TEST(a_reading_has_the_sensors_fields_before_the_cameras) {
  AttributesBuilder attributes;
  attributes.add("name", std::string_view("Bridge"))
      .add("status", true)
      .add("value", 7.0)
      .add("speed", 80.0);
  Finding finding{
      .camera = std::make_shared<const camera::Camera>(
          camera::Camera{.id = "007", .attributes = attributes.build()}),
      .zone = "north",
      .seq = 3,
      .time = kSecond,
      .measure = Measure{.value = 0.5, .occupancy = 0.25, .carriageway = "up", .speed = 12},
      .level = "medium"};
  ReadingsBuilder builder;
  add_reading(finding, builder);
  add_reading({.camera = finding.camera, .status = Status::kDenied, .detail = "401"}, builder);
  const ReadingBatch batch = builder.take();
  const auto fields = [&](std::size_t i) {
    std::string text;
    for (const auto& [name, value] : batch[i].attributes) {
      text += std::string(name) + "=" + to_text(value) + " ";
    }
    return text;
  };
  EXPECT_EQ(batch[0].source, "007/north");
  EXPECT_EQ(batch[0].value, 0.5);
  EXPECT_EQ(fields(0),
            "topic=traffic level=medium occupancy=0.25 motion= status=ok camera=007 zone=north "
            "name=Bridge speed=80 carriageway=up vehicles= flow= ldv.speed=12 stopped= ");
  EXPECT(is_null(batch[1].value));
  EXPECT_EQ(fields(1),
            "topic=traffic level= occupancy= motion= status=denied detail=401 name=Bridge speed=80 "
            "carriageway= vehicles= flow= ldv.speed= stopped= ");
}

}  // namespace
}  // namespace ldv::vision
