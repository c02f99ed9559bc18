#include "elements/base/streams.h"
#include "tests/elements/model/client.h"
#include "tests/support/test.h"

namespace ldv::test {
namespace {

// The client's copy at each of its notifications.
std::map<Time, PlainView> copies(const std::string& chain, std::vector<ReadingBatch> batches) {
  Pipeline pipeline(kRecordedSource + chain);
  Client client(pipeline["sink"]);
  pipeline.request(GST_STATE_PLAYING);
  for (ReadingBatch& batch : batches) pipeline.push("in", gst::to_buffer(std::move(batch)));
  pipeline.end("in");
  pipeline.run();
  std::map<Time, PlainView> history = {{kNoTime, {}}};
  while (client.unread() > 0) {
    client.next();
    EXPECT(client.time() > history.rbegin()->first);
    history[client.time()] = client.copy();
  }
  return history;
}

TEST(the_clients_copy_is_within_delta_at_every_instant) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const Rules rules = dice.rules();
    const Recording recording = dice.recording(120);
    const std::string f1 = dice.pick({"average", "current", "trend:2", "max", "count", "median"});
    const std::string f2 = dice.pick({"all", "top:2", "top:20%", "above:0.25", "bottom:1", "sum"});
    const double delta = dice.pick({0.0, 0.05, 0.3});
    std::ostringstream description;
    description << "ldvwindow max-reorder=3 ttl=" << to_seconds(rules.ttl)
                << " tau=" << to_seconds(rules.tau) << " step=" << to_seconds(rules.step)
                << (rules.only_city.empty() ? "" : " where=\"city = 'Oslo'\"")
                << dice.pick({"", " ! queue"}) << " ! ldvf1 op=" << f1 << " ! ldvf2 op=" << f2
                << kSink << "delta=" << delta;
    const std::string chain = description.str();
    const auto history = copies(chain, dice.cut(recording));

    const PlainWindow plain(recording, rules);
    const std::set<Time> instants = plain.instants();
    for (const Time time : instants) {
      expect_same(std::prev(history.upper_bound(time))->second, plain_f2(f2, plain.f1(f1, time)),
                  time, delta);
    }
    // Cut differently, it says just the same.
    const auto again = copies(chain, dice.cut(recording));
    EXPECT_EQ(again.size(), history.size());
    for (const auto& [time, copy] : history) {
      EXPECT(time == kNoTime || instants.contains(time));
      expect_same(again.at(time), copy, time);
    }
  }
}

TEST(lines_have_their_documented_shape) {
  Pipeline pipeline(kRecordedSource + "ldvwindow ttl=10 ! ldvf1" + kSink +
                    "full=true attributes=city");
  Client client(pipeline["sink"]);
  EXPECT_EQ(client.state(), R"({"time":null,"rows":[]})");
  pipeline.request(GST_STATE_PLAYING);
  ReadingsBuilder builder;
  AttributesBuilder attributes;
  attributes.add("city", "\"Oslo\"").add("lanes", 2.0);
  builder.add({"007", kNoSeq, 1'500'000, 0.25, attributes.view()});
  builder.add({"b", kNoSeq, 1'500'000, 100000});
  builder.add({"c", kNoSeq, 11'500'000, 1});
  pipeline.push("in", gst::to_buffer(builder.take()));
  pipeline.end("in");
  pipeline.run();

  const std::string rows =
      R"([{"source":"b","value":100000},{"source":"007","value":0.25,"city":"\"Oslo\""}])";
  EXPECT_EQ(client.next_line(),
            R"({"time":1.5,"seq":1,"set":)" + rows + R"(,"removed":[],"rows":)" + rows + "}");
  EXPECT_EQ(client.next_line(), R"({"time":11.5,"seq":2,"set":[{"source":"c","value":1}],)"
                                R"("removed":["007","b"],"rows":[{"source":"c","value":1}]})");
  EXPECT_EQ(client.state(), R"({"time":11.5,"rows":[{"source":"c","value":1}]})");
}

TEST(linked_to_a_window_the_sink_reports_events) {
  Pipeline pipeline(kRecordedSource + "ldvwindow ttl=10 tau=2" + kSink);
  Client client(pipeline["sink"]);
  pipeline.request(GST_STATE_PLAYING);
  send(pipeline, {{"a", 1}}, 0);
  send(pipeline, {{"b", 1}}, 3 * kSecond);
  EXPECT_EQ(client.next_line(), R"({"time":0,"event":"current","source":"a"})");
  EXPECT_EQ(client.next_line(), R"({"time":2,"event":"lapsed","source":"a"})");
}

TEST(stopping_sends_what_min_interval_held_back) {
  Pipeline pipeline(
      kRecordedSource + "ldvwindow ! ldvf1 op=current ! tee name=t" + kSink +
      "min-interval=100 async=false t. ! ldvnotifysink name=eager location=/dev/null async=false");
  Client client(pipeline["sink"]);
  Client eager(pipeline["eager"]);
  pipeline.request(GST_STATE_PLAYING);
  for (const int second : {1, 2, 3}) send(pipeline, {{"a", second}}, second * kSecond);
  EXPECT_EQ(eager.next(), "a=1 ");
  EXPECT_EQ(eager.next(), "a=2 ");
  EXPECT_EQ(client.next(), "a=1 ");
  EXPECT_EQ(client.unread(), 0U);
  pipeline.reach(GST_STATE_NULL);
  EXPECT_EQ(client.next(), "a=2 ");
}

TEST(two_branches_of_one_window_are_joined_in_step) {
  for (const char* branches :
       {"t. ! ldvf1 op=count ! j.left t. ! ldvf1 op=count ! j.right",
        "t. ! queue ! ldvf1 op=count ! j.left t. ! queue ! ldvf1 op=count ! j.right"}) {
    Pipeline pipeline(
        "ldvtestsrc sources=50 rate=100 duration=100 ! ldvwindow ttl=3 step=1"
        " ! tee name=t ldvjoin name=j mode=outer ! ldvf2 op=sum" +
        kSink + branches);
    Client client(pipeline["sink"]);
    pipeline.run();
    EXPECT_EQ(client.next(), "*=0 ");
    EXPECT_EQ(client.unread(), 0U);
  }
}

TEST(recordings_are_merged_in_time_order) {
  Pipeline pipeline(
      "ldvtestsrc sources=9 rate=1000 duration=50 ! m. ldvtestsrc sources=1 duration=90 ! m."
      " ldvmerge name=m ! ldvwindow name=w ttl=1 step=10 ! fakesink");
  pipeline.run();
  EXPECT_EQ(pipeline.stat("w", "too-late") + pipeline.stat("w", "too-early"), 0U);
  EXPECT_EQ(pipeline.stat("w", "admitted") + pipeline.stat("w", "out-of-sequence"), 450'090U);
}

TEST(a_flushing_seek_starts_the_view_again) {
  Pipeline pipeline(kRecordedSource + "ldvwindow name=w ! ldvf1 op=sum" + kSink);
  Client client(pipeline["sink"]);
  pipeline.request(GST_STATE_PLAYING);
  for (const int second : {50, 51}) send(pipeline, {{"a", 1}}, second * kSecond);
  EXPECT_EQ(client.next(), "a=1 ");

  const auto pad = own(gst_element_get_static_pad(pipeline["w"], "sink"));
  { const gst::StreamLock idle(pad.get()); }
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_pad_send_event(pad.get(), gst_event_new_flush_start());
  gst_pad_send_event(pad.get(), gst_event_new_flush_stop(TRUE));
  gst_pad_send_event(pad.get(), gst_event_new_segment(&segment));
  for (const int second : {5, 6}) send(pipeline, {{"b", 2}}, second * kSecond);
  EXPECT_EQ(client.next(), "b=2 ");
  EXPECT_EQ(client.time(), 5 * kSecond);
}

TEST(bad_settings_are_errors_that_name_the_cause) {
  const auto run = [](const std::string& chain) {
    Pipeline("ldvtestsrc duration=2 ! " + chain).run();
  };
  EXPECT_ERROR(run("ldvwindow where=\"a >\" ! fakesink"), "column 4");
  EXPECT_ERROR(run("ldvwindow ! ldvf1 op=mean ! fakesink"), "unknown operator \"mean\"");
  EXPECT_ERROR(run("ldvwindow ! ldvf1 field=speed ! fakesink"), "they have value");
  EXPECT_ERROR(run("ldvwindow ! ldvf1 op=signal ! fakesink"), "needs a handler");
  EXPECT_ERROR(run("ldvwindow ! ldvf1 ! ldvf2 op-module=none.so ! fakesink"), "none.so");
  EXPECT_ERROR(run("ldvwindow max-sources=5 ! fakesink"), "max-sources");
  EXPECT_ERROR(run("ldvwindow ! ldvnotifysink location=/no/such/folder"),
               "cannot open /no/such/folder");
  EXPECT_ERROR(run("ldvwindow ! ldvnotifysink location=/dev/full"), "No space left");
  EXPECT_ERROR(run("ldvf1 ! fakesink"), "could not link");
}

}  // namespace
}  // namespace ldv::test
