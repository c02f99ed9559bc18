#include <future>

#include "elements/base/element_type.h"
#include "elements/base/filter.h"
#include "elements/base/live_clock.h"
#include "elements/base/timer.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"

namespace ldv::gst {
namespace {

enum class Mood { kCalm, kThrowing };

struct ProbeSettings {
  std::string word = "good";
  double period = 2.5;
  Mood mood = Mood::kCalm;
};

// Swallows its input, and refuses the word "bad".
class Probe : public Configured<Filter, ProbeSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<Probe>& type) {
    type.metadata("Probe", "Filter", "Tests the plumbing");
    type.sink_pad(kReadingsCaps);
    type.src_pad(kViewCaps);
    type.property("word", &Settings::word, "A word", Change::kWhilePlaying);
    type.property("period", &Settings::period, kDuration, "Seconds");
    type.choice("mood", &Settings::mood, "LdvProbeMood",
                {{Mood::kCalm, "calm", "Calm"}, {Mood::kThrowing, "throwing", "Throws"}}, "Mood");
    type.stats("Counts");
  }

  void start() override {
    reconfigure(settings());
    if (while_starting) while_starting();
  }

  std::function<void()> while_starting;
  std::string word_in_force;

 private:
  void reconfigure(const Settings& changed) override {
    if (changed.word == "bad") throw Error(Error::Kind::kSetting, "that word is bad");
    word_in_force = changed.word;
  }
  void on_caps(GstCaps* caps) override { outlet().set_caps(make_caps(kViewCaps, timing_of(caps))); }
  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    if (settings().mood == Mood::kThrowing) throw std::logic_error("thrown while streaming");
    batch_of<ReadingBatch>(buffer.get());
    tally().drop("skipped", [] { return "swallowed one"; });
    return GST_FLOW_OK;
  }
};

std::string with_probe(const std::string& properties) {
  register_element<Probe>(nullptr, "probe", "LdvProbe");
  return "appsrc name=in caps=application/x-ldv-readings ! probe name=p " + properties +
         " ! fakesink";
}

TEST(properties_have_the_defaults_of_the_settings) {
  const test::Pipeline pipeline(with_probe("mood=throwing"));
  gchar* word = nullptr;
  double period = 0;
  gint mood = 0;
  g_object_get(pipeline["p"], "word", &word, "period", &period, "mood", &mood, nullptr);
  EXPECT_EQ(std::string(own(word).get()), "good");
  EXPECT_EQ(period, 2.5);
  EXPECT_EQ(mood, 1);
}

TEST(a_bad_setting_fails_the_start) {
  test::Pipeline pipeline(with_probe("word=bad"));
  EXPECT_ERROR(pipeline.run(), "that word is bad");
}

TEST(a_bad_setting_while_playing_leaves_the_old_one) {
  test::Pipeline pipeline(with_probe(""));
  pipeline.request(GST_STATE_PLAYING);
  pipeline.set("p", "word", "bad");
  EXPECT_EQ(Element::of<Probe>(pipeline["p"]).settings().word, "good");
  EXPECT_EQ(pipeline.warnings().at(0), "word keeps its old value: that word is bad");
}

TEST(a_change_that_comes_after_start_has_read_the_settings_is_applied_or_refused) {
  for (const auto& [word, wanted] : {std::pair{"late", "late"}, {"bad", "good"}}) {
    test::Pipeline pipeline(with_probe(""));
    auto& probe = Element::of<Probe>(pipeline["p"]);
    probe.while_starting = [&, text = word] { pipeline.set("p", "word", text); };
    pipeline.request(GST_STATE_PAUSED);
    EXPECT_EQ(probe.word_in_force, wanted);
    EXPECT_EQ(probe.settings().word, wanted);
  }
}

TEST(an_exception_becomes_an_error_message) {
  test::Pipeline pipeline(with_probe("mood=throwing"));
  pipeline.request(GST_STATE_PLAYING);
  pipeline.push("in", to_buffer(ReadingBatch()));
  EXPECT_ERROR(pipeline.run(), "thrown while streaming");

  // Whatever state that left it in, it is not used again.
  pipeline.set("p", "mood", "calm");
  const auto pad = own(gst_element_get_static_pad(pipeline["p"], "sink"));
  EXPECT(gst_pad_chain(pad.get(), to_buffer(ReadingBatch()).release()) != GST_FLOW_OK);
  EXPECT_EQ(pipeline.stat("p", "skipped"), 0U);
}

TEST(bytes_are_never_taken_for_a_batch) {
  test::Pipeline pipeline(with_probe(""));
  pipeline.request(GST_STATE_PLAYING);
  pipeline.push_bytes("in", "0123456789abcdef");
  EXPECT_ERROR(pipeline.run(), "ldvparse");
}

TEST(a_sink_prerolls_with_no_output_and_drops_warn_once) {
  test::Pipeline pipeline(with_probe(""));
  pipeline.request(GST_STATE_PAUSED);
  pipeline.push("in", to_buffer(ReadingBatch()));
  pipeline.reach(GST_STATE_PAUSED);
  pipeline.push("in", own(gst_buffer_copy_deep(to_buffer(ReadingBatch()).get())));
  pipeline.end("in");
  pipeline.run();
  EXPECT_EQ(pipeline.stat("p", "skipped"), 2U);
  EXPECT_EQ(pipeline.warnings().size(), 1U);
}

TEST(a_timer_fires_at_the_earliest_time_that_it_was_set_for) {
  const test::Pipeline pipeline(with_probe(""));
  const auto clock = own(gst_test_clock_new());
  gst_element_set_clock(pipeline["p"], clock.get());
  const Time start = LiveClock(pipeline["p"]).now();
  std::promise<Time> fired;
  Timer timer(Element::of(pipeline["p"]), [&] { fired.set_value(LiveClock(pipeline["p"]).now()); });
  timer.start();
  timer.set(start + 5 * kSecond);
  timer.set(start + 9 * kSecond);
  gst_test_clock_crank(GST_TEST_CLOCK(clock.get()));
  EXPECT_EQ(fired.get_future().get(), start + 5 * kSecond);
}

}  // namespace
}  // namespace ldv::gst
