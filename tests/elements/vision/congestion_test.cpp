#include <gst/video/video.h>

#include "camera/frame.h"
#include "elements/base/streams.h"
#include "tests/elements/vision/film.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

using test::film;
using test::kJam;
using test::kReadingsSink;
using test::Pipeline;
using test::readings_of;
using test::times_of;

Timing timing_at(const Pipeline& pipeline) {
  const auto pad = own(gst_element_get_static_pad(pipeline["out"], "sink"));
  return timing_of(own(gst_pad_get_current_caps(pad.get())).get());
}

std::vector<std::string> raw_formats() {
  const Pipeline pipeline("ldvcongestion name=c ! fakesink");
  GstPadTemplate* sink = gst_element_get_pad_template(pipeline["c"], "sink");
  const GValue* list = gst_structure_get_value(gst_caps_get_structure(sink->caps, 1), "format");
  std::vector<std::string> formats;
  formats.reserve(gst_value_list_get_size(list));
  for (guint i = 0; i < gst_value_list_get_size(list); ++i) {
    formats.emplace_back(g_value_get_string(gst_value_list_get_value(list, i)));
  }
  return formats;
}

// Writes stills as 0.jpg and so on, and gives a source that reads them back without timestamps.
std::string stills(int count, const std::string& caps = "") {
  const std::string files = " location=" + (test::scratch_folder() / "%d.jpg").string();
  Pipeline(film(count, "", "width=320,height=240,framerate=1/30") + "jpegenc ! multifilesink" +
           files)
      .run();
  return "multifilesrc caps=image/jpeg" + caps + files + " ! ";
}

TEST(a_recording_gives_readings_at_its_own_times) {
  Pipeline pipeline(film(61, kJam) + "ldvcongestion name=bridge" + kReadingsSink);
  const auto readings = readings_of(pipeline);
  EXPECT_EQ(times_of(readings), std::vector{5.0, 10.0, 12.0});
  EXPECT_EQ(readings[2].source, "bridge");
  EXPECT_EQ(readings[2].level, "high");
  EXPECT_EQ(timing_at(pipeline), Timing::kRecorded);
}

TEST(live_video_gives_readings_at_unix_times) {
  Pipeline pipeline(film(26, "is-live=true") + "ldvcongestion source=live" + kReadingsSink);
  GstTestClock* clock = pipeline.use_test_clock();
  const double before = to_seconds(g_get_real_time());
  pipeline.request(GST_STATE_PLAYING);
  for (int frame = 0; frame < 26; ++frame) gst_test_clock_crank(clock);
  const auto readings = readings_of(pipeline);
  EXPECT_EQ(readings.at(0).source, "live");
  EXPECT(readings[0].time >= before + 4 && readings[0].time <= to_seconds(g_get_real_time()) + 5);
  EXPECT_EQ(timing_at(pipeline), Timing::kReceipt);
}

TEST(every_format_gives_the_same_value_at_a_size_that_needs_padding) {
  const std::string source = film(12, "density=0.5 speed=30", "width=162,height=121,framerate=5/1");
  const double wanted = readings_of(source + "ldvcongestion" + kReadingsSink).at(0).value;
  const auto formats = raw_formats();
  EXPECT(formats.size() > 40);
  for (const std::string& format : formats) {
    test::set_context(format);
    std::string description = source;
    description.append("videoconvert ! video/x-raw,format=").append(format);
    const auto readings = readings_of(description.append(" ! ldvcongestion").append(kReadingsSink));
    EXPECT_NEAR(readings.at(0).value, wanted, 0.02);
  }
}

TEST(large_packed_frames_give_the_value_of_planar_ones) {
  const std::string source = film(12, kJam, "width=1280,height=720,framerate=5/1");
  const std::string packed = "videoconvert ! video/x-raw,format=YUY2 ! ldvcongestion";
  EXPECT_NEAR(readings_of(source + packed + kReadingsSink).at(0).value,
              readings_of(source + "ldvcongestion" + kReadingsSink).at(0).value, 0.02);
}

TEST(a_change_of_size_changes_nothing) {
  const auto readings = readings_of(
      "concat name=both ! ldvcongestion" + kReadingsSink + film(15, kJam) + "both. ldvroadsrc " +
      kJam + " num-buffers=40 ! video/x-raw,width=640,height=480,framerate=5/1 ! both.");
  EXPECT(readings.size() >= 2);
  for (const auto& reading : readings) EXPECT_EQ(reading.level, "high");
}

TEST(jpeg_at_a_video_rate_is_video) {
  const auto readings = readings_of(film(26, kJam) + "jpegenc ! ldvcongestion" + kReadingsSink);
  EXPECT_EQ(times_of(readings), std::vector{5.0});
  EXPECT_EQ(readings[0].level, "high");
}

TEST(pictures_without_timestamps_are_stills_an_interval_apart) {
  const auto readings = readings_of(stills(7) + "ldvcongestion interval=1" + kReadingsSink);
  EXPECT_EQ(times_of(readings), std::vector{0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0});
  EXPECT_EQ(readings[0].status, "learning");
  EXPECT_EQ(readings[6].level, "low");
}

TEST(stills_may_declare_their_rate_or_come_decoded) {
  EXPECT_EQ(times_of(readings_of(stills(3, ",framerate=1/60") + "ldvcongestion" + kReadingsSink)),
            std::vector{0.0, 60.0, 120.0});
  EXPECT_EQ(times_of(readings_of(stills(3) + "jpegdec ! ldvcongestion" + kReadingsSink)),
            std::vector{0.0, 5.0, 10.0});
}

TEST(state_is_saved_when_the_element_stops_before_the_end) {
  const std::string sensor =
      "ldvcongestion source=a state-dir=" + (test::scratch_folder() / "state").string();
  const std::string caps = "width=320,height=240,framerate=1/30";
  {
    Pipeline endless(film(-1, "", caps) + sensor + kReadingsSink + "max-buffers=1");
    endless.request(GST_STATE_PLAYING);
    for (int i = 0; i < 6; ++i) EXPECT(endless.pull("out"));
  }
  EXPECT_EQ(readings_of(film(1, "", caps) + sensor + kReadingsSink).at(0).status, "ok");
}

TEST(frames_of_cameras_keep_their_names_and_timing) {
  Pipeline pipeline("appsrc name=in caps=application/x-ldv-frames,timing=recorded ! ldvcongestion" +
                    kReadingsSink);
  const auto camera = std::make_shared<const camera::Camera>(camera::Camera{.id = "a"});
  pipeline.request(GST_STATE_PLAYING);
  pipeline.push("in", to_buffer(camera::FrameBatch{{{camera, 9 * kSecond, camera::Fault{}}}}));
  pipeline.end("in");
  const auto readings = readings_of(pipeline);
  EXPECT_EQ(times_of(readings), std::vector{9.0});
  EXPECT_EQ(readings[0].source, "a");
  EXPECT_EQ(readings[0].status, "unreachable");
  EXPECT_EQ(timing_at(pipeline), Timing::kRecorded);
}

TEST(bad_settings_and_bad_frames_are_errors) {
  EXPECT_ERROR(Pipeline(film(1) + "ldvcongestion zones=north:1 ! fakesink").run(), "north");
  Pipeline pipeline(
      "appsrc name=in caps=video/x-raw,format=I420,width=64,height=48,framerate=1/30 ! "
      "ldvcongestion ! fakesink");
  pipeline.request(GST_STATE_PLAYING);
  pipeline.push_bytes("in", "too short");
  EXPECT_ERROR(pipeline.run(), "does not hold the video frame");
}

TEST(bytes_without_caps_are_refused) {
  EXPECT_ERROR(Pipeline("fakesrc num-buffers=1 ! ldvcongestion ! fakesink").run(), "decodebin");
}

TEST(the_road_and_the_zones_may_change_while_playing) {
  Pipeline pipeline(film(-1, "name=road") + "ldvcongestion name=c" + kReadingsSink +
                    "max-buffers=1");
  pipeline.request(GST_STATE_PLAYING);
  const auto next = [&] { return batch_of<ReadingBatch>(pipeline.pull("out").get()); };
  EXPECT((*next())[0].value < 0.35);
  pipeline.set("road", "density", "0.9");
  pipeline.set("road", "speed", "6");
  pipeline.set("c", "zones", "all:0,0,1,0,1,1,0,1");
  pipeline.set("c", "zones", "bad:0");
  for (int i = 0; i < 4; ++i) next();
  const auto batch = next();
  EXPECT_EQ((*batch)[0].source, "c/all");
  EXPECT((*batch)[0].value >= 0.65);
  EXPECT_EQ(pipeline.warnings().size(), 1U);
}

}  // namespace
}  // namespace ldv::gst
