#include <fstream>

#include "camera/frame.h"
#include "core/files.h"
#include "elements/base/streams.h"
#include "tests/support/http_server.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

using camera::Frame;
using camera::FrameBatch;
using test::Pipeline;

test::HttpAnswer answer(const test::HttpRequest& request) {
  if (request.path == "/hang") return {.status = test::HttpAnswer::kNever};
  if (request.path == "/missing") return {.status = 404};
  return {.body = "\xff\xd8" + request.path};
}

std::string source(const std::string& properties) {
  return "ldvcamsrc name=src timeout=999 " + properties +
         " ! appsink name=out sync=false caps=" + kFramesCaps;
}

std::vector<Frame> pull(Pipeline& pipeline) {
  const auto buffer = pipeline.pull("out");
  return buffer ? batch_of<FrameBatch>(buffer.get())->frames : std::vector<Frame>();
}

Timing timing(const Pipeline& pipeline) {
  const auto pad = own(gst_element_get_static_pad(pipeline["src"], "src"));
  return timing_of(own(gst_pad_get_current_caps(pad.get())).get());
}

TEST(a_buffer_has_the_size_of_its_pictures_so_that_a_queue_can_limit_them) {
  const auto folder = test::scratch_folder();
  for (const char* name : {"1.jpg", "2.jpg"})
    std::ofstream(folder / name) << std::string(50'000, 'x');
  Pipeline pipeline(source("uri=" + folder.string()));
  pipeline.request(GST_STATE_PLAYING);
  EXPECT_NEAR(gst_buffer_get_size(pipeline.pull("out").get()), 100'000, 1000);
}

TEST(a_folder_is_a_recording_that_comes_in_batches) {
  const auto folder = test::scratch_folder();
  for (int i = 0; i < 70; ++i) std::ofstream(folder / (std::to_string(i) + ".jpg")) << i;
  Pipeline pipeline(source("interval=2 uri=" + folder.string()));
  pipeline.reach(GST_STATE_PLAYING);
  EXPECT_EQ(pull(pipeline).size(), camera::kBatchFrames);
  EXPECT_EQ(timing(pipeline), Timing::kRecorded);
  const Frame last = pull(pipeline).back();
  EXPECT_EQ(last.time, 138 * kSecond);
  EXPECT_EQ(std::get<camera::Picture>(last.content).bytes, "69");
  EXPECT(pull(pipeline).empty());
}

TEST(one_camera_gives_jpeg_to_what_takes_anything) {
  const auto folder = test::scratch_folder();
  for (const char* name : {"1", "2"})
    std::ofstream(folder / (name + std::string(".jpg"))) << "\xff\xd8" << name;
  Pipeline pipeline("ldvcamsrc uri=" + folder.string() + " ! appsink name=out sync=false");
  pipeline.reach(GST_STATE_PLAYING);
  EXPECT(MappedBuffer(pipeline.pull("out").get()).bytes().ends_with('1'));
  EXPECT_EQ(GST_BUFFER_PTS(pipeline.pull("out").get()), GstClockTime{30 * GST_SECOND});
}

TEST(a_video_file_gives_small_frames_and_then_its_end) {
  const std::string path = test::scratch_folder() / "road.avi";
  Pipeline(
      "videotestsrc num-buffers=3 ! video/x-raw,width=642,height=482,framerate=5/1 ! jpegenc "
      "! avimux ! filesink location=" +
      path)
      .run();
  Pipeline pipeline(source("uri=" + path));
  pipeline.reach(GST_STATE_PLAYING);
  const auto frames = pull(pipeline);
  EXPECT_EQ(frames.size(), 4U);
  EXPECT_EQ(frames[2].camera->id, "road");
  EXPECT_EQ(frames[2].time, 400'000);
  EXPECT_EQ(std::get<camera::VideoFrame>(frames[2].content).width, 321);
  EXPECT(std::holds_alternative<camera::ClipEnd>(frames[3].content));
}

// Of two seconds in which nothing refers to two frames of three.
std::size_t frames_given(int rate, const std::string& properties) {
  const auto folder = test::scratch_folder();
  const std::string path = folder / "road.mkv";
  Pipeline("videotestsrc num-buffers=" + std::to_string(2 * rate + 1) +
           " ! video/x-raw,framerate=" + std::to_string(rate) +
           "/1 ! avenc_mpeg4 max-bframes=2 gop-size=99 ! matroskamux ! filesink location=" + path)
      .run();
  const test::HttpServer server(
      [clip = read_file(path, 1U << 24).value_or("")](const test::HttpRequest&) {
        return test::HttpAnswer{.body = clip};
      });
  Pipeline pipeline(
      source("uri=" + (properties.empty() ? path : server.url("/road.mkv ") + properties)));
  pipeline.reach(GST_STATE_PLAYING);
  for (std::size_t count = 0;;) {
    for (const Frame& frame : pull(pipeline)) {
      if (!std::holds_alternative<camera::VideoFrame>(frame.content)) return count;
      ++count;
    }
  }
}

TEST(only_a_sample_of_fast_video_skips_the_frames_that_nothing_refers_to) {
  EXPECT_EQ(frames_given(30, "sample=5"), 21U);
  EXPECT_EQ(frames_given(12, "sample=5"), 25U);
  EXPECT_EQ(frames_given(30, "continuous=true"), 61U);
  EXPECT_EQ(frames_given(30, ""), 61U);  // An archive.
}

TEST(a_file_that_is_no_video_is_a_notice_and_a_playlist_in_one_is_not_followed) {
  const test::HttpServer server(answer);
  const std::string path = test::scratch_folder() / "road.mp4";
  std::ofstream(path) << "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" << server.url("/a.ts\n");
  Pipeline pipeline(source("uri=" + path));
  pipeline.reach(GST_STATE_PLAYING);
  EXPECT(std::holds_alternative<camera::Fault>(pull(pipeline).at(0).content));
  EXPECT_EQ(pipeline.warnings().size(), 1U);
  EXPECT(server.requests().empty());
}

TEST(polls_follow_the_pipelines_clock) {
  const test::HttpServer server(answer);
  Pipeline pipeline(source("uri=" + server.url("/a.jpg")));
  GstTestClock* clock = pipeline.use_test_clock();
  pipeline.request(GST_STATE_PLAYING);
  const Time first = pull(pipeline).at(0).time;
  EXPECT_EQ(timing(pipeline), Timing::kReceipt);
  // One timer waits to poll, and one to reload.
  gst_test_clock_wait_for_multiple_pending_ids(clock, 2, nullptr);
  gst_test_clock_set_time(clock, GstClockTime{30 * GST_SECOND});
  for (int timer = 0; timer < 2; ++timer)
    gst_clock_id_unref(gst_test_clock_process_next_clock_id(clock));
  EXPECT_EQ(pull(pipeline).at(0).time, first + 30 * kSecond);
  EXPECT_EQ(pipeline.stat("src", "polls"), 2U);
}

TEST(the_application_adds_and_removes_cameras) {
  const test::HttpServer server(answer);
  Pipeline pipeline(source("interval=999 uri=" + server.url("/hang")));
  gboolean done = TRUE;
  g_signal_emit_by_name(pipeline["src"], "remove-camera", "new", &done);
  EXPECT(!done);
  pipeline.request(GST_STATE_PLAYING);
  g_signal_emit_by_name(pipeline["src"], "add-camera", "new", server.url("/missing").c_str(),
                        &done);
  EXPECT(done);
  EXPECT_EQ(std::get<camera::Fault>(pull(pipeline).at(0).content).detail, "HTTP 404 (not found)");
  EXPECT_EQ(pipeline.stat("src", "unreachable"), 1U);
  g_signal_emit_by_name(pipeline["src"], "remove-camera", "new", &done);
  const Frame last = pull(pipeline).at(0);
  EXPECT(last.camera->id == "new" && std::holds_alternative<camera::Removed>(last.content));
}

TEST(it_starts_and_stops_a_hundred_times_while_a_camera_hangs) {
  const test::HttpServer server(answer);
  const std::string path = test::scratch_folder() / "cameras.csv";
  std::ofstream(path) << "id,url\nhang," << server.url("/hang\ngood,") << server.url("/a\n");
  Pipeline pipeline(source("interval=0.01 catalog=" + path));
  for (int cycle = 0; cycle < 100; ++cycle) {
    pipeline.request(GST_STATE_PLAYING);
    EXPECT_EQ(pull(pipeline).at(0).camera->id, "good");
    pipeline.request(GST_STATE_PAUSED);
    pipeline.request(GST_STATE_PLAYING);
    EXPECT_EQ(pull(pipeline).at(0).camera->id, "good");
    pipeline.request(GST_STATE_NULL);
  }
}

TEST(bad_settings_are_errors) {
  const test::HttpServer server(answer);
  const auto run = [](const std::string& properties) { Pipeline(source(properties)).run(); };
  EXPECT_ERROR(run(""), "set either catalog");
  EXPECT_ERROR(run("catalog=absent.csv"), "cannot read the catalogue \"absent.csv\"");
  EXPECT_ERROR(run("catalog=" + server.url("/missing")), "HTTP 404");
  EXPECT_ERROR(run("uri=a headers=b"), "header 1 has no name");
  EXPECT_ERROR(Pipeline("ldvcamsrc catalog=" + server.url("/hang ! image/jpeg ! fakesink")).run(),
               "cannot be sent as image/jpeg");
}

}  // namespace
}  // namespace ldv::gst
