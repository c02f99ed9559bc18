#include <algorithm>
#include <atomic>
#include <thread>

#include "tests/support/pipeline.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

using test::Pipeline;

const std::string kAsText = " ! ldvenc ! appsink name=out sync=false ";

Handle<GstStructure> parsed(const std::string& text) {
  return own(gst_structure_from_string(text.c_str(), nullptr));
}

GstFlowReturn push(const Pipeline& pipeline, const GstStructure* reading) {
  GstFlowReturn flow = GST_FLOW_CUSTOM_ERROR;
  g_signal_emit_by_name(pipeline["in"], "push-reading", reading, &flow);
  return flow;
}

GstFlowReturn push(const Pipeline& pipeline, const std::string& fields) {
  return push(pipeline, parsed("reading, " + fields).get());
}

void end(const Pipeline& pipeline) {
  GstFlowReturn flow = GST_FLOW_CUSTOM_ERROR;
  g_signal_emit_by_name(pipeline["in"], "end-of-stream", &flow);
  EXPECT_EQ(flow, GST_FLOW_OK);
}

void post(GstElement* element, const std::string& structure) {
  gst_element_post_message(
      element, gst_message_new_element(GST_OBJECT(element), parsed(structure).release()));
}

std::ptrdiff_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

TEST(a_structure_is_read_as_json_is) {
  Pipeline pipeline("ldvappsrc name=in" + kAsText);
  EXPECT_EQ(push(pipeline,
                 R"(source=(string)007, value=(float)0.5, time=12.5, seq=(guint64)3, open=true,)"
                 R"( rms=<1.5, 2.5>, rate=1/4, inner=[i, n=2], bytes=(buffer)00)"),
            GST_FLOW_OK);
  push(pipeline, "id=7, value=(double)nan");
  push(pipeline, "value=1");
  end(pipeline);
  EXPECT_EQ(push(pipeline, "source=late"), GST_FLOW_EOS);
  pipeline.request(GST_STATE_PLAYING);
  EXPECT_EQ(
      pipeline.pull_bytes("out"),
      R"({"source":"007","seq":3,"time":12.5,"value":0.5,"open":true,"rms.0":1.5,"rms.1":2.5,)"
      R"("rate":0.25,"inner.n":2})"
      "\n"
      R"({"source":"7","value":null,"id":7})"
      "\n");
  EXPECT_EQ(pipeline.stat("in", "no-source"), 1U);
  pipeline.reach(GST_STATE_NULL);
  EXPECT_EQ(push(pipeline, "source=stopped"), GST_FLOW_FLUSHING);
}

TEST(a_recording_waits_for_room_and_a_live_stream_loses_what_has_none) {
  const auto reading = parsed("r, source=a, time=1");
  Pipeline live("ldvappsrc name=in ! fakesink");
  for (int i = 0; i < 100'000; ++i) push(live, reading.get());
  EXPECT_EQ(push(live, reading.get()), GST_FLOW_ERROR);
  EXPECT_EQ(live.stat("in", "overflow"), 1U);

  Pipeline recorded("ldvappsrc name=in is-live=false ! fakesink");
  recorded.reach(GST_STATE_PAUSED);
  for (int i = 0; i < 100'000; ++i) push(recorded, reading.get());
  GstFlowReturn flow = GST_FLOW_ERROR;
  std::thread pusher([&] { flow = push(recorded, reading.get()); });
  recorded.reach(GST_STATE_PLAYING);
  pusher.join();
  EXPECT_EQ(flow, GST_FLOW_OK);
}

TEST(a_view_is_posted_only_if_that_is_asked_for) {
  for (const bool posts : {false, true}) {
    Pipeline pipeline(
        "ldvappsrc name=in is-live=false ! ldvwindow ttl=5 ! ldvf1"
        " ! ldvnotifysink name=out location=/dev/null attributes=name");
    if (posts) pipeline.set("out", "post-messages", "true");
    std::vector<Handle<GstStructure>> views;
    const auto listen = [](GstBus*, GstMessage* message, gpointer heard) {
      if (gst_message_has_name(message, "ldv-view")) {
        static_cast<decltype(views)*>(heard)->emplace_back(
            gst_structure_copy(gst_message_get_structure(message)));
      }
      return GST_BUS_PASS;
    };
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline.gst()), listen, &views, nullptr);
    push(pipeline, "source=a, time=0, value=1");
    push(pipeline, "source=b, time=5, value=2, name=Bridge");
    end(pipeline);
    pipeline.run();
    EXPECT_EQ(views.size(), posts ? 2U : 0U);
    const auto wanted = parsed(R"(ldv-view, time=5.0, seq=(gint64)2, removed=<a>,)"
                               R"( set=<[row, source=b, value=2.0, name=Bridge]>)");
    EXPECT(!posts || gst_structure_is_equal(views[1].get(), wanted.get()));
  }
}

TEST(a_message_s_source_is_its_poster_or_a_field) {
  for (const auto& [property, source] : {std::pair("", "door"), {" source-field=room", "hall"}}) {
    Pipeline pipeline("ldvbussrc message=count value-field=n.1" + (property + kAsText) +
                      "fakesrc name=door num-buffers=1 ! fakesink");
    pipeline.reach(GST_STATE_READY);
    post(pipeline["door"], "other, n=<0, 1>");
    post(pipeline["door"], "count, n=<1, 2>, room=hall, time=4");
    pipeline.request(GST_STATE_PLAYING);
    EXPECT_EQ(pipeline.pull_bytes("out"),
              R"({"source":")" + std::string(source) +
                  R"(","time":4,"value":2,"n.0":1,"n.1":2,"room":"hall"})"
                  "\n");
  }
}

const std::string kLevels =
    "audiotestsrc num-buffers=20 samplesperbuffer=441 ! audio/x-raw,rate=44100"
    " ! queue ! level interval=10000000 ! fakesink ";

TEST(the_bus_source_ends_after_the_last_message_even_in_a_bin_and_beside_another) {
  Pipeline pipeline("( " + kLevels +
                    ") ( ldvbussrc message=level ) ! m. ldvbussrc message=level ! m."
                    " ldvtestsrc sources=1 duration=1 ! m. ldvmerge name=m" +
                    kAsText);
  std::atomic<int> posted = 0;
  const auto count = [](GstBus*, GstMessage* message, gpointer sum) {
    if (gst_message_has_name(message, "level")) ++*static_cast<std::atomic<int>*>(sum);
    return GST_BUS_PASS;
  };
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(pipeline.gst()), count, &posted, nullptr);
  for (int run = 0; run < 2; ++run) {
    pipeline.reach(GST_STATE_PLAYING);
    const std::ptrdiff_t lines = lines_in(pipeline.pull_bytes("out"));
    EXPECT(posted >= 20);
    EXPECT_EQ(lines, 2 * posted.exchange(0) + 1);
    pipeline.reach(GST_STATE_NULL);
  }
}

TEST(the_bus_source_lets_its_pipeline_seek_and_goes_on_after_the_end) {
  Pipeline pipeline(
      "audiotestsrc samplesperbuffer=441 ! audio/x-raw,rate=44100 ! level interval=10000000"
      " ! fakesink ldvbussrc name=in message=level ! ldvwindow ! fakesink");
  pipeline.reach(GST_STATE_PAUSED);
  for (int run = 0; run < 2; ++run) {
    const std::uint64_t before = pipeline.stat("in", "readings");
    EXPECT(gst_element_seek(pipeline.gst(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                            GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, GST_SECOND / 5));
    pipeline.run();
    EXPECT(pipeline.stat("in", "readings") >= before + 20);
  }
}

TEST(a_name_that_nobody_posts_is_explained) {
  Pipeline pipeline(kLevels + "ldvbussrc message=levels ! fakesink");
  pipeline.run();
  EXPECT(pipeline.warnings().at(0).ends_with("that were posted: level."));
  EXPECT_ERROR(Pipeline("ldvbussrc ! fakesink").run(), "no message is set");
}

}  // namespace
}  // namespace ldv::gst
