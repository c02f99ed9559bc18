#include <gst/video/video.h>

#include "tests/elements/vision/film.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

// Twelve frames at five a second. Frame n has n cars and one bus.
std::vector<test::Heard> counts_of(test::Pipeline& pipeline) {
  const auto detect = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    GstBuffer* frame = gst_buffer_make_writable(GST_BUFFER(info->data));
    for (guint64 car = 0; car < GST_BUFFER_OFFSET(frame); ++car) {
      gst_buffer_add_video_region_of_interest_meta(frame, "car", 0, 0, 4, 4);
    }
    gst_buffer_add_video_region_of_interest_meta(frame, "bus", 0, 0, 8, 8);
    info->data = frame;
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(own(gst_element_get_static_pad(pipeline["r"], "sink")).get(),
                    GST_PAD_PROBE_TYPE_BUFFER, detect, nullptr, nullptr);
  return test::readings_of(pipeline);
}

const std::string kRegions =
    "videotestsrc num-buffers=12 ! video/x-raw,width=32,height=32,framerate=5/1"
    " ! ldvregions name=r interval=1 ";

TEST(regions_are_averaged_over_each_interval_at_either_pad) {
  for (const auto& [rest, more] : {std::pair("type=car", 0), {"! fakesink r.readings", 1}}) {
    test::Pipeline pipeline(std::string(kRegions).append(rest).append(test::kReadingsSink));
    const auto counts = counts_of(pipeline);
    EXPECT_EQ(test::times_of(counts), std::vector{1.0, 2.0, 2.4});
    EXPECT_EQ(counts[0].source, "r");
    EXPECT_EQ(counts[0].value, 2.0 + more);
    EXPECT_EQ(counts[1].value, 7.0 + more);
    EXPECT_EQ(counts[2].value, 10.5 + more);
  }
}

TEST(a_type_that_no_region_has_is_explained) {
  test::Pipeline pipeline(kRegions + "type=lorry" + test::kReadingsSink);
  EXPECT_EQ(counts_of(pipeline).at(0).value, 0.0);
  EXPECT(
      pipeline.warnings().at(0).starts_with(R"(no region was of type "lorry", though some were)"));
}

}  // namespace
}  // namespace ldv::gst
