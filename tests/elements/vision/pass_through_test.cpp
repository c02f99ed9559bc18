#include <gst/video/video.h>

#include <algorithm>

#include "tests/elements/vision/film.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

using test::film;
using test::kJam;
using test::kReadingsSink;
using test::Pipeline;

const std::string kVideoSink = " ! appsink name=video sync=false ";

Handle<GstBuffer> last_frame(Pipeline& pipeline) {
  pipeline.request(GST_STATE_PLAYING);
  Handle<GstBuffer> last;
  while (auto buffer = pipeline.pull("video")) last = std::move(buffer);
  return last;
}

const GstStructure* meta_of(const Handle<GstBuffer>& buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer.get(), "LdvCongestionMeta");
  EXPECT(meta != nullptr);
  return gst_custom_meta_get_structure(meta);
}

std::string text_of(const GstStructure* fields, const char* name) {
  const char* text = gst_structure_get_string(fields, name);
  return text != nullptr ? text : "(none)";
}

// The last frame after `elements`, as RGB.
std::string picture_after(const std::string& traffic, const std::string& elements) {
  Pipeline pipeline(film(15, traffic) + elements + " ! videoconvert ! video/x-raw,format=RGB" +
                    kVideoSink);
  return std::string(MappedBuffer(last_frame(pipeline).get()).bytes());
}

int redness(const std::string& picture, std::size_t x, std::size_t y) {
  const std::size_t at = (y * 320 + x) * 3;
  return static_cast<unsigned char>(picture[at]) - static_cast<unsigned char>(picture[at + 1]);
}

TEST(frames_pass_with_a_meta_and_their_own_memory) {
  Pipeline pipeline(film(15, kJam) + "tee name=t ! queue ! ldvcongestion" + kVideoSink +
                    "t. ! queue ! appsink name=plain sync=false");
  pipeline.request(GST_STATE_PLAYING);
  for (int i = 0; i < 15; ++i) {
    const auto frame = pipeline.pull("video");
    const auto plain = pipeline.pull("plain");
    EXPECT(gst_buffer_peek_memory(frame.get(), 0) == gst_buffer_peek_memory(plain.get(), 0));
    EXPECT_EQ(GST_BUFFER_PTS(frame.get()), GST_BUFFER_PTS(plain.get()));
    EXPECT_EQ(text_of(meta_of(frame), "status"), i < 10 ? "learning" : "ok");
  }
}

TEST(the_meta_survives_conversion_and_holds_the_busiest_zone_first) {
  Pipeline pipeline(film(26, std::string(kJam) + " oncoming-density=0.1 oncoming-speed=100") +
                    "ldvcongestion source=a zones=left:0,1,.44,.2,.48,1;right:.56,1,.52,.2,1,1 ! "
                    "videoconvert ! videoscale ! video/x-raw,format=RGB,width=100" +
                    kVideoSink);
  const auto frame = last_frame(pipeline);
  const GstStructure* meta = meta_of(frame);
  EXPECT_EQ(text_of(meta, "source"), "a/right");
  EXPECT_EQ(text_of(meta, "level"), "high");
  guint64 running_time = 0;
  gst_structure_get_uint64(meta, "running-time", &running_time);
  EXPECT_EQ(running_time, guint64{5 * GST_SECOND});
  const GValue* left = gst_value_array_get_value(gst_structure_get_value(meta, "readings"), 0);
  EXPECT_EQ(text_of(gst_value_get_structure(left), "level"), "low");
}

TEST(each_reading_is_posted_unless_that_is_turned_off) {
  for (const bool post : {true, false}) {
    Pipeline pipeline(film(30) + "ldvcongestion name=c ! fakesink");
    pipeline.set("c", "post-messages", post ? "true" : "false");
    std::vector<std::string> levels;
    const auto listen = [](GstBus*, GstMessage* message, gpointer heard) {
      if (gst_message_has_name(message, "ldv-congestion")) {
        static_cast<std::vector<std::string>*>(heard)->push_back(
            text_of(gst_message_get_structure(message), "level"));
      }
      return GST_BUS_PASS;
    };
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline.gst()), listen, &levels, nullptr);
    pipeline.run();
    EXPECT_EQ(levels, std::vector<std::string>(post ? 2 : 0, "low"));
  }
}

TEST(the_readings_pad_needs_no_queue_and_no_other_branch) {
  for (const char* video : {" c.src ! fakesink ", " c.src ! queue ! fakesink ", " "}) {
    test::set_context(video);
    Pipeline pipeline(film(30) + "ldvcongestion name=c" + video + "c.readings" + kReadingsSink);
    for (int cycle = 0; cycle < 3; ++cycle) {
      pipeline.reach(GST_STATE_PAUSED);
      EXPECT_EQ(test::times_of(test::readings_of(pipeline)), std::vector{5.0, 5.8});
      pipeline.reach(GST_STATE_NULL);
    }
  }
}

TEST(the_readings_pad_may_come_and_go_while_playing) {
  Pipeline pipeline(film(-1) + "ldvcongestion name=c interval=1" + kVideoSink + "max-buffers=1");
  pipeline.reach(GST_STATE_PLAYING);
  for (int round = 0; round < 3; ++round) {
    const auto pad = own(gst_element_request_pad_simple(pipeline["c"], "readings"));
    EXPECT(pad);
    for (int i = 0; i < 12; ++i) EXPECT(pipeline.pull("video"));
    gst_element_release_request_pad(pipeline["c"], pad.get());
  }
  EXPECT(pipeline.pull("video"));
}

TEST(after_a_seek_readings_follow_the_new_position) {
  const std::string file = test::scratch_folder() / "road.avi";
  Pipeline(film(100, kJam) + "jpegenc ! avimux ! filesink location=" + file).run();
  const std::string source = "filesrc location=" + file + " ! decodebin ! ldvcongestion name=c ";
  for (const char* branch : {"", "c.src ! fakesink c.readings"}) {
    test::set_context(branch);
    Pipeline pipeline(std::string(source).append(branch).append(kReadingsSink));
    pipeline.reach(GST_STATE_PAUSED);
    EXPECT(gst_element_seek_simple(pipeline.gst(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                   12 * GST_SECOND));
    pipeline.reach(GST_STATE_PAUSED);
    const auto readings = test::readings_of(pipeline);
    EXPECT_EQ(test::times_of(readings), std::vector{17.0, 19.8});
    EXPECT_EQ(readings[0].level, "high");
  }
}

// Eight seconds.
std::string decoded_film() {
  const std::string file = test::scratch_folder() / "road.avi";
  Pipeline(film(40, kJam) + "jpegenc ! avimux ! filesink location=" + file).run();
  return "filesrc location=" + file +
         " ! avidemux ! jpegdec ! ldvcongestion interval=3 ! tee name=t"
         " t. ! queue ! ldvwindow name=w ttl=2 ! fakesink t. ! queue" +
         kReadingsSink;
}

void play_part(Pipeline& pipeline, double rate, int flags) {
  EXPECT(gst_element_seek(pipeline["out"], rate, GST_FORMAT_TIME, static_cast<GstSeekFlags>(flags),
                          GST_SEEK_TYPE_SET, GST_SECOND, GST_SEEK_TYPE_SET, 7 * GST_SECOND));
}

void expect_all_admitted(Pipeline& pipeline, std::size_t at_least) {
  const auto readings = test::readings_of(pipeline);
  pipeline.run();
  EXPECT(readings.size() >= at_least);
  EXPECT(std::ranges::is_sorted(test::times_of(readings)));
  EXPECT_EQ(readings.back().level, "high");
  EXPECT_EQ(pipeline.stat("w", "admitted") + pipeline.stat("w", "null-value"), readings.size());
  EXPECT_EQ(pipeline.warnings(), std::vector<std::string>());
}

TEST(time_goes_on_through_a_loop) {
  Pipeline pipeline(decoded_film());
  pipeline.reach(GST_STATE_PAUSED);
  play_part(pipeline, 1, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT);
  pipeline.request(GST_STATE_PLAYING);
  for (const int flags : {GST_SEEK_FLAG_SEGMENT, GST_SEEK_FLAG_NONE}) {
    own(gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.gst()), GST_CLOCK_TIME_NONE,
                                   GST_MESSAGE_SEGMENT_DONE));
    play_part(pipeline, 1, flags);
  }
  expect_all_admitted(pipeline, 6);
}

TEST(time_goes_on_in_reverse) {
  Pipeline pipeline(decoded_film());
  pipeline.reach(GST_STATE_PAUSED);
  play_part(pipeline, -1, GST_SEEK_FLAG_FLUSH);
  expect_all_admitted(pipeline, 2);
}

TEST(a_recording_that_ends_while_learning_says_so) {
  Pipeline few(film(3, "", "width=320,height=240,framerate=1/30") +
               "ldvcongestion source=a ! fakesink");
  few.run();
  EXPECT(few.warnings().at(0).starts_with(
      R"(the recording ended while camera "a" was still learning)"));
}

TEST(no_frame_carries_the_level_from_before_a_seek) {
  const std::string file = test::scratch_folder() / "road.avi";
  Pipeline(film(100, kJam) + "jpegenc ! avimux ! filesink location=" + file).run();
  Pipeline pipeline("filesrc location=" + file + " ! avidemux ! ldvcongestion" + kVideoSink);
  EXPECT_EQ(text_of(meta_of(last_frame(pipeline)), "level"), "high");
  EXPECT(gst_element_seek_simple(pipeline.gst(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND));
  EXPECT_EQ(text_of(meta_of(pipeline.pull("video")), "status"), "learning");
}

TEST(the_next_video_of_a_playlist_is_measured_as_if_alone) {
  const std::string free_flow = film(40, "seed=2");
  const auto alone = test::readings_of(free_flow + "ldvcongestion" + kReadingsSink);
  const auto second = test::readings_of(film(40, kJam) + "concat name=c ! ldvcongestion" +
                                        kReadingsSink + free_flow + "c.");
  EXPECT_EQ(second.size(), 2 * alone.size());
  for (std::size_t i = 0; i < alone.size(); ++i) {
    EXPECT_EQ(second[i].level, "high");
    EXPECT_EQ(second[alone.size() + i].value, alone[i].value);
  }
}

TEST(the_overlay_draws_the_level_and_the_road_in_its_colour) {
  const std::string plain = picture_after(kJam, "ldvcongestion");
  const std::string drawn = picture_after(kJam, "ldvcongestion ! ldvoverlay");
  const std::string bare = picture_after(kJam, "ldvcongestion ! ldvoverlay show-road=false");
  EXPECT(redness(drawn, 6, 222) > 100);
  EXPECT(redness(picture_after("", "ldvcongestion ! ldvoverlay"), 6, 222) < -100);
  int tint = 0;
  for (std::size_t x = 100; x < 220; ++x) {
    tint += redness(drawn, x, 120) - redness(plain, x, 120);
    EXPECT_EQ(redness(bare, x, 120), redness(plain, x, 120));
  }
  EXPECT(tint > 120 * 8);
  EXPECT_EQ(redness(drawn, 300, 10), redness(plain, 300, 10));
}

TEST(the_overlay_can_name_the_source) {
  const std::string sensor = "ldvcongestion source=Harbour-Bridge ! ldvoverlay show-road=false";
  EXPECT(redness(picture_after(kJam, sensor), 120, 220) < 60);
  EXPECT(redness(picture_after(kJam, sensor + " show-source=true"), 120, 220) > 100);
}

TEST(the_overlay_outlines_zones_and_leaves_frames_without_a_meta) {
  const std::string zoned =
      picture_after(kJam, "ldvcongestion zones=a:.5,0,1,0,1,1,.5,1 ! ldvoverlay");
  EXPECT(redness(zoned, 160, 10) > 60);
  EXPECT(picture_after(kJam, "ldvoverlay") == picture_after(kJam, "identity"));
}

}  // namespace
}  // namespace ldv::gst
