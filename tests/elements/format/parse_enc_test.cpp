#include <fstream>

#include "elements/base/streams.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"
#include "view/view_batch.h"

namespace ldv::gst {
namespace {

constexpr std::string_view kReading = "{\"source\":\"a\",\"value\":1}\n";
constexpr std::string_view kStep =
    "{\"time\":5,\"seq\":1,\"set\":[{\"source\":\"a\",\"value\":1}],\"removed\":[]}\n";

std::string file_of(std::string_view text) {
  const auto file = test::scratch_folder() / "input";
  std::ofstream(file) << text;
  return "filesrc location=" + file.string();
}

Handle<GstPad> pad_of(GstElement* element) {
  return own(gst_element_get_static_pad(element, "sink"));
}

Timing timing_at(GstElement* sink) {
  return timing_of(own(gst_pad_get_current_caps(pad_of(sink).get())).get());
}

std::string next_bytes(test::Pipeline& pipeline) {
  const auto buffer = pipeline.pull("out");
  return std::string(MappedBuffer(buffer.get()).bytes());
}

TEST(a_file_is_recorded_whether_it_is_pulled_or_pushed) {
  for (const char* between : {" ! ", " blocksize=3 ! queue ! "}) {
    test::Pipeline pipeline(file_of(kReading) + between + "ldvparse ! appsink name=out");
    pipeline.reach(GST_STATE_PLAYING);
    EXPECT_EQ(batch_of<ReadingBatch>(pipeline.pull("out").get())->size(), 1U);
    EXPECT_EQ(timing_at(pipeline["out"]), Timing::kRecorded);
  }
}

TEST(a_stream_is_live_and_each_line_comes_at_once) {
  test::Pipeline pipeline("appsrc name=in ! ldvparse name=parse ! appsink name=out sync=false");
  pipeline.request(GST_STATE_PLAYING);
  pipeline.push_bytes("in", std::string(kReading) + "oops\n" + std::string(kReading));
  EXPECT_EQ(batch_of<ReadingBatch>(pipeline.pull("out").get())->size(), 2U);
  EXPECT_EQ(timing_at(pipeline["out"]), Timing::kReceipt);
  EXPECT_EQ(pipeline.stat("parse", "bad-line"), 1U);
}

TEST(the_error_says_which_stream_was_found) {
  EXPECT_ERROR(
      test::Pipeline(file_of(kStep) + " ! ldvparse ! " + kReadingsCaps + " ! fakesink").run(),
      "holds a view");
  EXPECT_ERROR(
      test::Pipeline(file_of(kReading) + " ! ldvparse ! " + kViewCaps + " ! fakesink").run(),
      "holds readings");
}

TEST(a_bad_setting_stops_the_start) {
  EXPECT_ERROR(test::Pipeline("appsrc ! ldvparse timezone=Nowhere ! fakesink").run(), "Nowhere");
}

TEST(an_idle_parser_answers_a_request_for_a_key_frame) {
  test::Pipeline pipeline("appsrc name=in ! ldvparse ! appsink name=out sync=false");
  pipeline.request(GST_STATE_PLAYING);
  pipeline.push_bytes("in", kStep);
  EXPECT(!batch_of<ViewBatch>(pipeline.pull("out").get())->mark.key);
  request_key_frame(pad_of(pipeline["out"]).get());
  const auto key = batch_of<ViewBatch>(pipeline.pull("out").get());
  EXPECT(key->mark.key);
  EXPECT_EQ(key->changes.at(0).row.source.view(), "a");
}

TEST(a_live_view_that_does_not_change_is_repeated_by_the_clock) {
  test::Pipeline pipeline(
      "appsrc name=in is-live=true ! ldvparse ! ldvenc key-interval=10 ! appsink name=out "
      "sync=false");
  GstTestClock* clock = pipeline.use_test_clock();
  pipeline.request(GST_STATE_PLAYING);
  pipeline.push_bytes("in", kStep);
  EXPECT_EQ(next_bytes(pipeline), kStep);
  pipeline.reach(GST_STATE_PLAYING);
  for (const int seq : {2, 3}) {
    gst_test_clock_crank(clock);
    EXPECT_EQ(next_bytes(pipeline),
              "{\"time\":5,\"seq\":" + std::to_string(seq) +
                  R"(,"key":true,"set":[{"source":"a","value":1}],"removed":[]})"
                  "\n");
  }
  EXPECT_EQ(gst_clock_get_time(GST_CLOCK(clock)), GstClockTime{20 * GST_SECOND});
}

TEST(a_file_that_is_encoded_and_parsed_again_is_still_a_recording) {
  test::Pipeline pipeline(file_of(kStep) + " ! ldvparse ! ldvenc ! ldvparse name=p ! fakesink");
  pipeline.run();
  const auto pad = own(gst_element_get_static_pad(pipeline["p"], "src"));
  EXPECT(timing_of(own(gst_pad_get_current_caps(pad.get())).get()) == Timing::kRecorded);
}

TEST(every_run_starts_afresh) {
  test::Pipeline pipeline(file_of(kStep) +
                          " ! ldvparse ! ldvenc format=csv ! ldvparse ! ldvenc ! appsink name=out");
  for (int run = 0; run < 20; ++run) {
    pipeline.reach(GST_STATE_PLAYING);
    EXPECT_EQ(next_bytes(pipeline), kStep);
    pipeline.reach(GST_STATE_NULL);
  }
}

}  // namespace
}  // namespace ldv::gst
