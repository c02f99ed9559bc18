#include "elements/base/streams.h"
#include "tests/elements/model/client.h"
#include "tests/support/test.h"

namespace ldv::test {
namespace {

// A live pipeline on a test clock, playing, with a client at the sink "sink".
struct Live {
  explicit Live(const std::string& chain, const std::string& source = kLiveSource)
      : pipeline(source + chain), clock(pipeline.use_test_clock()), client(pipeline["sink"]) {
    pipeline.request(GST_STATE_PLAYING);
  }

  // Waits until the pipeline waits for the clock, and moves the clock to then.
  void crank() const { gst_test_clock_crank(clock); }

  Pipeline pipeline;
  GstTestClock* clock;
  Client client;
};

TEST(a_window_empties_with_no_new_input) {
  Live live("ldvwindow ttl=600 tau=600 ! ldvf1 ! ldvf2 op=top:1" + kSink);
  send(live.pipeline, {{"a", 1}, {"b", 2}}, 12345);
  EXPECT_EQ(live.client.next(), "b=2 ");
  const Time start = live.client.time();
  EXPECT_NEAR(to_seconds(start), to_seconds(g_get_real_time()), 3600);
  live.crank();
  EXPECT_EQ(live.client.next(), "");
  EXPECT_EQ(live.client.time(), start + 600 * kSecond);
}

TEST(a_where_that_has_matched_nothing_is_told_of_while_the_stream_runs) {
  Live live("ldvwindow where=value>5 ! ldvf1" + kSink);
  send(live.pipeline, {{"a", 1}});
  live.crank();
  const auto warning = own(gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(live.pipeline.gst()),
                                                      GST_CLOCK_TIME_NONE, GST_MESSAGE_WARNING));
  GError* error = nullptr;
  gchar* debug = nullptr;
  gst_message_parse_warning(warning.get(), &error, &debug);
  EXPECT(g_str_has_prefix(own(error)->message, "no reading matched topic and where so far"));
  EXPECT(g_pattern_match_simple("*window.cpp(*unmatched=1", own(debug).get()));
}

TEST(steps_fall_on_multiples_of_unix_time) {
  Live live("ldvwindow step=60 ! ldvf1" + kSink);
  send(live.pipeline, {{"a", 1}});
  live.crank();
  EXPECT_EQ(live.client.next(), "a=1 ");
  EXPECT_EQ(live.client.time() % (60 * kSecond), 0);
}

TEST(the_clock_sends_heartbeats) {
  Live live("ldvwindow ! ldvf1" + kSink + "heartbeat=30");
  send(live.pipeline, {{"a", kNullValue}});
  // Starting to play renews the sink's wait, and a test clock never ends one that begins too late.
  live.pipeline.reach(GST_STATE_PLAYING);
  live.crank();
  EXPECT_EQ(live.client.next(), "");
  const Time first = live.client.time();
  live.crank();
  live.client.next();
  EXPECT_EQ(live.client.time(), first + 30 * kSecond);
}

TEST(the_clock_sends_what_min_interval_held_back) {
  Live live("ldvwindow ! ldvf1 op=current" + kSink + "min-interval=5");
  send(live.pipeline, {{"a", 1}});
  EXPECT_EQ(live.client.next(), "a=1 ");
  const Time start = live.client.time();
  live.pipeline.reach(GST_STATE_PLAYING);
  send(live.pipeline, {{"a", 2}});
  gst_test_clock_wait_for_multiple_pending_ids(live.clock, 2,
                                               nullptr);  // The window's, and the sink's.
  EXPECT(live.client.state().ends_with(R"("rows":[{"source":"a","value":2}]})"));
  live.crank();
  EXPECT_EQ(live.client.next(), "a=2 ");
  EXPECT_EQ(live.client.time(), start + 5 * kSecond);
}

TEST(changes_take_effect_while_the_stream_is_idle) {
  Live live("ldvwindow name=w ! ldvf1 name=f1 op=sum ! ldvf2 name=f2 ! ldvdelta name=d" + kSink);
  const Pipeline& pipeline = live.pipeline;
  Client& client = live.client;
  send(pipeline, {{"a", 1}, {"b", 5}});
  EXPECT_EQ(client.next(), "a=1 b=5 ");
  send(pipeline, {{"a", 3}});
  EXPECT_EQ(client.next(), "a=4 b=5 ");

  pipeline.set("f1", "op", "current");
  EXPECT_EQ(client.next(), "a=3 b=5 ");
  pipeline.set("f2", "op", "min");
  EXPECT_EQ(client.next(), "a=3 ");
  pipeline.set("f2", "op", "nonsense");
  EXPECT(live.pipeline.warnings().at(0).starts_with("op keeps its old value: unknown operator"));
  pipeline.set("f2", "op", "all");
  EXPECT_EQ(client.next(), "a=3 b=5 ");
  pipeline.set("w", "tau", "0");
  EXPECT_EQ(client.next(), "");
  pipeline.set("w", "tau", "100");
  EXPECT_EQ(client.next(), "a=3 b=5 ");

  for (const char* element : {"d", "sink"}) {
    const double step = element[0] == 'd' ? 1 : 2;
    pipeline.set(element, "delta", "10");
    send(pipeline, {{"a", 3 + step}, {"b", 100 * step}});
    EXPECT_EQ(client.next(), "a=" + show(2 + step) + " b=" + show(100 * step) + " ");
    pipeline.set(element, "delta", "0");
    EXPECT_EQ(client.next(), "a=" + show(3 + step) + " b=" + show(100 * step) + " ");
  }

  pipeline.set("w", "where", "source <> 'a'");
  send(pipeline, {{"a", 9}, {"b", 9}});
  EXPECT_EQ(client.next(), "a=5 b=9 ");
  gst_test_clock_advance_time(live.clock, 50 * GST_SECOND);
  pipeline.set("w", "ttl", "20");
  EXPECT_EQ(client.next(), "");
}

// A branch on the tee "t", from when it is made until it is destroyed.
class Branch {
 public:
  Branch(const Pipeline& pipeline, const std::string& chain)
      : pipeline_(pipeline),
        bin_(gst_parse_bin_from_description(("queue" + chain + kSink).c_str(), TRUE, nullptr)),
        client(own(gst_bin_get_by_name(GST_BIN(bin_), "sink")).get()) {
    gst_bin_add(GST_BIN(pipeline.gst()), bin_);
    gst_element_sync_state_with_parent(bin_);
    gst_element_link(pipeline["t"], bin_);
  }
  ~Branch() {
    const auto pad = own(gst_element_get_static_pad(bin_, "sink"));
    gst_element_release_request_pad(pipeline_["t"], own(gst_pad_get_peer(pad.get())).get());
    gst_element_set_locked_state(bin_, TRUE);  // The pipeline may still be changing its own.
    gst_element_set_state(bin_, GST_STATE_NULL);
    gst_bin_remove(GST_BIN(pipeline_.gst()), bin_);
  }

 private:
  const Pipeline& pipeline_;
  GstElement* bin_;

 public:
  Client client;
};

TEST(branches_join_and_leave_an_idle_stream) {
  const std::pair<std::string, std::string> layouts[] = {
      {"ldvwindow ! tee name=t ! queue ! ldvf1", " ! ldvf1 ! ldvf2 op=max"},
      {"ldvwindow ! ldvf1 ! ldvf2 ! ldvdelta ! tee name=t ! queue", " ! ldvf2 op=max"},
      {"ldvwindow ! ldvf1 ! tee name=u ! j.left u. ! j.right ldvjoin name=j op=left ! tee name=t ! "
       "queue",
       " ! ldvf2 op=max"}};
  for (const auto& [trunk, chain] : layouts) {
    set_context(trunk);
    Live live(trunk + kSink);
    send(live.pipeline, {{"a", 1}, {"b", 2}});
    EXPECT_EQ(live.client.next(), "a=1 b=2 ");
    for (int i = 0; i < 3; ++i) EXPECT_EQ(Branch(live.pipeline, chain).client.next(), "b=2 ");

    Branch branch(live.pipeline, chain);
    EXPECT_EQ(branch.client.next(), "b=2 ");
    send(live.pipeline, {{"a", 9}});
    EXPECT_EQ(branch.client.next(), "a=5 ");
    EXPECT_EQ(live.client.next(), "a=5 b=2 ");
  }
}

TEST(a_branch_that_loses_a_buffer_catches_up) {
  Live live("ldvwindow name=w ! ldvf1 op=sum" + kSink);
  send(live.pipeline, {{"a", 1}});
  EXPECT_EQ(live.client.next(), "a=1 ");
  const auto pad = own(gst_element_get_static_pad(live.pipeline["w"], "src"));
  gst_pad_add_probe(
      pad.get(), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad* probed, GstPadProbeInfo* info, gpointer) {
        gst_pad_remove_probe(probed, info->id);
        return GST_PAD_PROBE_DROP;
      },
      nullptr, nullptr);
  send(live.pipeline, {{"a", 2}});
  send(live.pipeline, {{"a", 4}});
  EXPECT_EQ(live.client.next(), "a=7 ");
}

TEST(a_live_merge_does_not_wait_for_a_silent_input) {
  Live live(
      "m. appsrc caps=application/x-ldv-readings is-live=true ! m. ldvmerge name=m ! ldvwindow ! "
      "ldvf1" +
      kSink);
  send(live.pipeline, {{"a", 1}}, 99 * kSecond);
  EXPECT_EQ(live.client.next(), "a=1 ");
}

TEST(a_merge_goes_on_when_an_input_leaves_in_the_middle_of_a_flush) {
  Live live("ldvmerge name=m ! ldvwindow ! ldvf1" + kSink);
  send(live.pipeline, {{"a", 1}});
  EXPECT_EQ(live.client.next(), "a=1 ");
  const auto pad = own(gst_element_request_pad_simple(live.pipeline["m"], "sink_%u"));
  gst_pad_send_event(pad.get(), gst_event_new_flush_start());
  gst_element_release_request_pad(live.pipeline["m"], pad.get());
  send(live.pipeline, {{"b", 2}});
  while (live.client.next() != "b=2 ") continue;
}

TEST(a_log_gives_the_stamps_and_the_clock_takes_over_when_it_has_caught_up) {
  Live live(
      "ldvwindow ttl=100 tau=100 ! ldvf1 op=count" + kSink,
      "appsrc name=in caps=application/x-ldv-readings,timing=logged format=time is-live=true ! ");
  const Time start = (g_get_real_time() / kSecond - 120) * kSecond;
  for (const int second : {0, 110}) {
    ReadingsBuilder builder;
    builder.add({.source = "a", .time = 5});
    ReadingBatch batch = builder.take();
    batch.log_time = start + second * kSecond;
    batch.caught_up = second > 0;
    live.pipeline.push("in", gst::to_buffer(std::move(batch)));
  }
  for (const int second : {0, 100, 110, 210}) {
    if (second == 210) live.crank();
    live.client.next();
    EXPECT_EQ(live.client.time(), start + second * kSecond);
  }
}

TEST(a_live_test_source_keeps_to_the_clock) {
  Live live("ldvwindow ! ldvf1 op=count" + kSink, "ldvtestsrc is-live=true sources=1 rate=0.5 ! ");
  for (const GstClockTime count : {1, 2, 3}) {
    live.crank();
    EXPECT_EQ(live.client.next(), "sensor-0=" + show(count) + " ");
    EXPECT_EQ(gst_clock_get_time(GST_CLOCK(live.clock)), (count - 1) * 2 * GST_SECOND);
    gst_test_clock_wait_for_multiple_pending_ids(live.clock, 2, nullptr);
  }
}

}  // namespace
}  // namespace ldv::test
