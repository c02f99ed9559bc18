#include <fstream>

#include "elements/base/live_clock.h"
#include "elements/base/streams.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"
#include "view/view_writer.h"

namespace ldv::gst {
namespace {

// A live ldvalert on a test clock, which keeps its state in the test's folder.
class Alerting {
 public:
  Alerting() {
    pipeline.reach(GST_STATE_PLAYING);
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_send_event(pad_.get(), gst_event_new_stream_start("test"));
    gst_pad_send_event(pad_.get(),
                       gst_event_new_caps(make_caps(kViewCaps, Timing::kReceipt).get()));
    gst_pad_send_event(pad_.get(), gst_event_new_segment(&segment));
  }

  void set(double value) {
    const Time now = LiveClock(pipeline["alert"]).now();
    writer_.set({SharedText("a"), value, now});
    writer_.close_instant(now);
    EXPECT_EQ(gst_pad_chain(pad_.get(), to_buffer(writer_.take()).release()), GST_FLOW_OK);
  }

  // The value, and again half way through its hold.
  void hold(double value, GstClockTimeDiff seconds) {
    set(value);
    gst_test_clock_advance_time(clock_, seconds * GST_SECOND / 2);
    set(value);
  }

  // Moves the clock from timer to timer, up to one at `seconds`, and returns the alert of then.
  std::string alert_at(GstClockTime seconds) {
    while (gst_clock_get_time(GST_CLOCK(clock_)) < seconds * GST_SECOND) {
      gst_test_clock_crank(clock_);
    }
    EXPECT_EQ(gst_clock_get_time(GST_CLOCK(clock_)), seconds * GST_SECOND);
    const auto alerts = batch_of<ReadingBatch>(pipeline.pull("out").get());
    EXPECT_EQ(alerts->size(), 1U);
    EXPECT_EQ(alerts->times[0], LiveClock(pipeline["alert"]).now());
    return to_text((*alerts)[0].field("state"));
  }

  test::Pipeline pipeline{"ldvalert name=alert state-dir=" + test::scratch_folder().string() +
                          " ! appsink name=out sync=false async=false"};

 private:
  GstTestClock* clock_ = pipeline.use_test_clock();
  Handle<GstPad> pad_{gst_element_get_static_pad(pipeline["alert"], "sink")};
  ViewWriter writer_;
};

TEST(holds_run_out_by_the_clock_while_no_data_comes) {
  Alerting alerting;
  alerting.hold(0.9, 300);
  EXPECT_EQ(alerting.alert_at(300), "raised");
  alerting.hold(0.1, 120);
  EXPECT_EQ(alerting.alert_at(420), "cleared");
}

TEST(a_damaged_state_is_set_aside_with_a_warning) {
  const auto file = test::scratch_folder() / "ldvalert.alert.state";
  std::ofstream(file) << R"({"version":1,"alerts":[{"sou)";
  Alerting alerting;
  alerting.hold(0.9, 300);
  EXPECT_EQ(alerting.alert_at(300), "raised");
  EXPECT_EQ(alerting.pipeline.stat("alert", "state-not-read"), 1U);
  EXPECT(exists(test::scratch_folder() / "ldvalert.alert.bad"));
}

TEST(two_elements_cannot_share_one_state) {
  const Alerting first;
  EXPECT_ERROR(Alerting(), "Give each its own name, or its own state-dir");
}

}  // namespace
}  // namespace ldv::gst
