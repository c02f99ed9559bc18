#include <filesystem>

#include "tests/elements/model/client.h"
#include "tests/support/test.h"

// Leaked memory fails these tests in the build with sanitizers.
namespace ldv::test {
namespace {

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

std::string every_element(const std::string& source) {
  return source +
         " ! ldvmerge ! ldvwindow ttl=1 step=0.01 ! tee name=t"
         " t. ! queue ! ldvf1 ! ldvf2 op=top:2 ! ldvdelta ! j.left t. ! queue ! ldvf1 op=max ! "
         "j.right"
         " t. ! queue ! ldvnotifysink location=/dev/null ldvjoin name=j" +
         kSink + "heartbeat=1";
}

TEST(a_hundred_cycles_leave_nothing_behind) {
  for (const char* source :
       {"ldvtestsrc is-live=true rate=100", "ldvtestsrc sources=5 rate=20000"}) {
    GstElement* sink = nullptr;
    {
      Pipeline pipeline(every_element(source));
      sink = pipeline["sink"];
      g_object_add_weak_pointer(G_OBJECT(sink), reinterpret_cast<gpointer*>(&sink));
      std::ptrdiff_t descriptors = 0;
      for (int cycle = 0; cycle < 100; ++cycle) {
        Client client(sink);
        pipeline.reach(GST_STATE_PLAYING);
        if (cycle % 2 == 0) EXPECT(client.next_line().find("\"seq\":1,") != std::string::npos);
        if (cycle % 3 == 0) pipeline.reach(GST_STATE_PAUSED);
        pipeline.reach(GST_STATE_NULL);
        if (cycle == 0) descriptors = open_descriptors();
      }
      EXPECT_EQ(open_descriptors(), descriptors);
    }
    EXPECT(sink == nullptr);
  }
}

TEST(the_end_of_a_live_stream_reaches_every_sink) {
  Pipeline pipeline(every_element("ldvtestsrc is-live=true rate=100"));
  Client client(pipeline["sink"]);
  pipeline.request(GST_STATE_PLAYING);
  EXPECT(!client.next().empty());
  gst_element_send_event(pipeline.gst(), gst_event_new_eos());
  pipeline.run();
  EXPECT(pipeline.warnings().empty());
}

TEST(a_tee_prerolls_every_time_though_its_views_are_empty) {
  for (int run = 0; run < 100; ++run) {
    Pipeline pipeline("ldvtestsrc ! ldvwindow where=FALSE ! tee name=t t. ! queue ! ldvf1" + kSink +
                      "t. ! queue ! ldvf1 ! ldvf2 ! ldvnotifysink location=/dev/null");
    pipeline.reach(GST_STATE_PAUSED);
    EXPECT_EQ(GST_STATE(pipeline["sink"]), GST_STATE_PAUSED);
  }
}

}  // namespace
}  // namespace ldv::test
