// The main pipelines, under the monitor.
#include <fstream>

#include "tests/elements/rules/monitor.h"
#include "tests/support/test.h"

namespace ldv::test {
namespace {

const std::string kNotify = " ! ldvnotifysink location=/dev/null ";
const std::string kRoad = " density=0.8 speed=10 ! video/x-raw,width=160,height=120,framerate=";
const std::string kJoined =
    " ! ldvwindow ! tee name=t t. ! queue ! ldvf1 op=current ! j.left"
    " t. ! queue ! ldvf1 ! ldvdelta ! j.right ldvjoin name=j";

std::string stills() {
  const std::string folder = scratch_folder();
  Pipeline("ldvroadsrc num-buffers=12" + kRoad +
           "1/30 ! jpegenc ! multifilesink location=" + folder + "/%d.jpg")
      .run();
  return "ldvcamsrc uri=" + folder;
}

// Twenty seconds.
std::string video() {
  const std::string file = scratch_folder() / "road.avi";
  Pipeline("ldvroadsrc num-buffers=100" + kRoad +
           "5/1 ! jpegenc ! avimux ! filesink location=" + file)
      .run();
  return "filesrc location=" + file + " ! avidemux ! jpegdec";
}

std::string recording() {
  const std::string file = scratch_folder() / "speeds.csv";
  std::ofstream csv(file);
  csv << "source,time,value\n";
  for (int row = 0; row < 30'000; ++row) csv << row % 7 << ',' << row << ",0." << row % 9 << '\n';
  return "filesrc name=file location=" + file;
}

void seek(Pipeline& pipeline, const char* sink, GstClockTime from, GstClockTime to,
          GstSeekFlags flags = GST_SEEK_FLAG_FLUSH) {
  EXPECT(gst_element_seek(pipeline[sink], 1, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET, from,
                          GST_SEEK_TYPE_SET, to));
}

void play_twice(Pipeline& pipeline) {
  for (const GstState rest : {GST_STATE_READY, GST_STATE_NULL}) {
    pipeline.run();
    pipeline.reach(rest);
  }
}

// Before it has played, and again after its end.
void seek_twice(Pipeline& pipeline) {
  pipeline.reach(GST_STATE_PAUSED);
  seek(pipeline, "screen", 8 * GST_SECOND, 19 * GST_SECOND);
  pipeline.run();
  seek(pipeline, "screen", 2 * GST_SECOND, 9 * GST_SECOND);
  pipeline.run();
}

// It needs an appsink called out.
void interrupt(Pipeline& pipeline) {
  pipeline.request(GST_STATE_PLAYING);
  for (int i = 0; i < 5; ++i) EXPECT(pipeline.pull("out"));
  pipeline.request(GST_STATE_PAUSED);
  pipeline.request(GST_STATE_PLAYING);
  EXPECT(pipeline.pull("out"));
  gst_element_send_event(pipeline.gst(), gst_event_new_eos());
  pipeline.pull_bytes("out");
  pipeline.run();
}

TEST(the_main_job_on_stills) {
  EXPECT_EQ(monitor(stills() + " ! ldvcongestion ! ldvwindow ! ldvf1 ! ldvf2 op=top:20%" + kNotify,
                    play_twice),
            Breaches());
}

TEST(a_recording_that_is_pulled_or_pushed) {
  for (const char* way : {"", " ! queue"}) {
    EXPECT_EQ(monitor(recording() + way +
                          " ! ldvparse ! ldvwindow ! ldvf1 ! ldvf2 op=max ! ldvenc ! fakesink",
                      play_twice),
              Breaches());
  }
}

TEST(video_with_an_overlay_and_seeks) {
  EXPECT_EQ(
      monitor(video() + " ! ldvcongestion name=c interval=1 ! ldvoverlay ! fakesink name=screen"
                        " c.readings ! ldvwindow ! ldvf1 ! ldvenc ! fakesink",
              seek_twice),
      Breaches());
}

TEST(video_that_gives_alerts_and_seeks) {
  EXPECT_EQ(monitor(video() + " ! ldvcongestion interval=1 ! ldvbaseline ! ldvwindow ! ldvf1"
                              " ! ldvalert above=0 for=1 ! ldvenc ! fakesink name=screen",
                    seek_twice),
            Breaches());
}

TEST(video_whose_frames_go_nowhere) {
  EXPECT_EQ(monitor(video() + " ! ldvcongestion name=c c.readings ! fakesink", &Pipeline::run),
            Breaches());
}

// A sink drops what is outside its segment, and the clock knows nothing of segments.
TEST(a_timer_s_output_is_inside_the_segment) {
  const auto scenario = [](Pipeline& pipeline) {
    pipeline.reach(GST_STATE_PAUSED);
    seek(pipeline, "screen", 8 * GST_SECOND, 19 * GST_SECOND,
         static_cast<GstSeekFlags>(GST_SEEK_FLAG_SEGMENT | GST_SEEK_FLAG_FLUSH));
    pipeline.request(GST_STATE_PLAYING);
    for (std::string line; line.find(R"("set":[])") == std::string::npos;) {
      line = gst::MappedBuffer(pipeline.pull("out").get()).bytes();
    }
  };
  EXPECT_EQ(monitor(video() + " ! ldvcongestion name=c ! fakesink name=screen c.readings"
                              " ! ldvwindow time-mode=receipt ttl=0.05 ! ldvf1 op=count ! ldvenc"
                              " ! appsink name=out sync=false",
                    scenario),
            Breaches());
}

TEST(a_tee_and_a_join) {
  EXPECT_EQ(monitor(recording() + " ! ldvparse" + kJoined + kNotify, play_twice), Breaches());
}

TEST(a_merge_and_a_join_start_again_when_their_inputs_seek) {
  const std::string line = video() +
                           " ! ldvcongestion name=c interval=1 ! fakesink name=screen"
                           " c.readings ! ldvmerge" +
                           kJoined + " op=left ! ldvenc ! appsink name=out sync=false";
  std::vector<std::string> outputs;
  const auto scenario = [&](Pipeline& pipeline) {
    pipeline.reach(GST_STATE_PAUSED);
    for (const GstClockTime from : {12 * GST_SECOND, 2 * GST_SECOND}) {
      seek(pipeline, "screen", from, from + 6 * GST_SECOND);
      pipeline.request(GST_STATE_PLAYING);
      outputs.push_back(pipeline.pull_bytes("out"));
      pipeline.run();
    }
  };
  EXPECT_EQ(monitor(line, scenario), Breaches());
  EXPECT(outputs.at(0).find(R"("time":16,)") != std::string::npos);
  EXPECT(outputs.at(1).find(R"("time":6,)") != std::string::npos);
}

TEST(a_seek_of_one_input_loses_nothing_of_another) {
  const std::string file = scratch_folder() / "late.csv";
  std::ofstream(file) << "source,time,value\nlate,100,1\n";
  Pipeline pipeline(video() + " ! ldvcongestion name=c interval=1 ! fakesink name=screen" +
                    " c.readings ! ldvmerge name=m ! ldvenc ! appsink name=out sync=false" +
                    " filesrc location=" + file + " ! ldvparse ! m.");
  pipeline.reach(GST_STATE_PAUSED);
  seek(pipeline, "screen", 8 * GST_SECOND, 19 * GST_SECOND);
  pipeline.request(GST_STATE_PLAYING);
  EXPECT(pipeline.pull_bytes("out").find("late") != std::string::npos);
}

TEST(live_readings_that_are_paused_and_told_to_end) {
  EXPECT_EQ(monitor("ldvtestsrc is-live=true rate=20 ! m. ldvtestsrc is-live=true ! m."
                    " ldvmerge name=m" +
                        kJoined + " ! ldvenc key-interval=0.01 ! appsink name=out sync=false",
                    interrupt),
            Breaches());
}

TEST(live_video) {
  EXPECT_EQ(monitor("ldvroadsrc is-live=true" + kRoad +
                        "50/1 ! ldvcongestion ! ldvoverlay ! appsink name=out sync=false",
                    interrupt),
            Breaches());
}

TEST(replicas) {
  if (!own(gst_element_factory_find("ldvautoscale"))) return;
  EXPECT_EQ(
      monitor("ldvtestsrc duration=60 ! ldvautoscale pipeline=ldvbaseline ! fakesink", play_twice),
      Breaches());
}

TEST(a_failure_downstream_stops_the_source) {
  const std::string chain = "ldvtestsrc ! ldvmerge" + kJoined + " ! ldvf2 ! ldvenc";
  for (const char* end : {"", " ! identity error-after=2 ! fakesink"}) {
    EXPECT_EQ(monitor(chain + end, [](Pipeline& pipeline) { EXPECT_ERROR(pipeline.run(), ""); }),
              Breaches());
  }
}

// The file's source is being pulled from, and would start to push as well.
TEST(a_recording_that_is_pulled_refuses_to_seek) {
  const auto scenario = [](Pipeline& pipeline) {
    pipeline.reach(GST_STATE_PAUSED);
    EXPECT(!gst_element_seek_simple(pipeline.gst(), GST_FORMAT_BYTES, GST_SEEK_FLAG_FLUSH, 0));
    pipeline.run();
    EXPECT_EQ(pipeline.stat("w", "admitted"), 30'000U);
  };
  EXPECT_EQ(monitor(recording() + " ! ldvparse ! ldvwindow name=w ! fakesink", scenario),
            Breaches());
}

TEST(a_merge_says_that_it_does_not_seek) {
  Pipeline pipeline(video() + " ! ldvcongestion ! ldvmerge ! fakesink");
  pipeline.reach(GST_STATE_PAUSED);
  const auto query = own(gst_query_new_seeking(GST_FORMAT_TIME));
  gboolean seekable = TRUE;
  EXPECT(gst_element_query(pipeline.gst(), query.get()));
  gst_query_parse_seeking(query.get(), nullptr, &seekable, nullptr, nullptr);
  EXPECT(!seekable);
}

}  // namespace
}  // namespace ldv::test
