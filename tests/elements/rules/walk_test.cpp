// A seeded random walk of stops, pauses, seeks and pad requests. After each, frames and readings
// must flow again; a pipeline that freezes fails by the test's timeout.
#include <condition_variable>
#include <mutex>
#include <random>
#include <utility>

#include "tests/support/http_server.h"
#include "tests/support/pipeline.h"
#include "tests/support/test.h"

namespace ldv::test {
namespace {

// For each of the five walks, so 200 of each in all.
constexpr int kStartsAndPauses = 40;
// So that a sink that goes by the clock holds the video up, but only for a moment.
const std::string kQuickVideo = " ! video/x-raw,width=64,height=48,framerate=500/1";
const std::string kSensor = " ldvcongestion name=c interval=0.002 post-messages=false";
const std::string kScreen = " ! fakesink name=screen sync=true";

// Sinks to which nothing ever comes: each of ours that is built, and stock ones.
std::string silent_sinks(const HttpServer& receiver) {
  std::string line =
      " c.readings ! ldvwindow name=w ! ldvf1 ! ldvf2 op=above:9 ! tee name=v"
      " v. ! queue ! ldvnotifysink location=/dev/null"
      " v. ! queue ! ldvenc ! fakesink sync=true"
      " v. ! queue ! ldvalert ! tee name=a"
      " a. ! queue ! ldvenc ! queue ! filesink location=/dev/null"
      " a. ! queue ! ldvwebhooksink uri=" +
      receiver.url("/");
  if (own(gst_element_factory_find("ldvserversink"))) line += " a. ! queue ! ldvserversink port=0";
  if (own(gst_element_factory_find("ldvstoresink"))) {
    line += " a. ! queue ! ldvstoresink database=" + (scratch_folder() / "walk.db").string();
  }
  return line;
}

std::string quick_film() {
  const std::string file = scratch_folder() / "quick.avi";
  Pipeline("videotestsrc pattern=ball num-buffers=500" + kQuickVideo +
           " ! jpegenc ! avimux ! filesink location=" + file)
      .run();
  return file;
}

class Walk {
 public:
  enum class Seeks { kNo, kYes };

  // `bin` holds the elements c, screen and w.
  Walk(Pipeline& pipeline, GstElement* bin, Seeks seeks, unsigned seed)
      : pipeline_(pipeline),
        sensor_(own(gst_bin_get_by_name(GST_BIN(bin), "c"))),
        screen_(sink_pad_of(bin, "screen")),
        window_(sink_pad_of(bin, "w")),
        seeks_(seeks),
        random_(seed) {
    for (GstPad* pad : {screen_.get(), window_.get()}) {
      gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, on_data, this, nullptr);
    }
  }
  Walk(const Walk&) = delete;
  Walk& operator=(const Walk&) = delete;
  ~Walk() { gst_element_set_state(pipeline_.gst(), GST_STATE_NULL); }

  void run() {
    while (starts_ < kStartsAndPauses || pauses_ < kStartsAndPauses) {
      set_context("after " + std::to_string(starts_) + " starts and " + std::to_string(pauses_) +
                  " pauses");
      if (starts_ == 0 || (starts_ < kStartsAndPauses && chance(2))) {
        restart();
      } else {
        pause_or_not();
      }
      pipeline_.reach(GST_STATE_PLAYING);
      await_flow();
      EXPECT_EQ(GST_STATE(sensor_.get()), GST_STATE_PLAYING);
    }
  }

 private:
  static Handle<GstPad> sink_pad_of(GstElement* bin, const char* name) {
    return own(
        gst_element_get_static_pad(own(gst_bin_get_by_name(GST_BIN(bin), name)).get(), "sink"));
  }

  static GstPadProbeReturn on_data(GstPad* pad, GstPadProbeInfo* info, gpointer data) {
    auto& self = *static_cast<Walk*>(data);
    const std::scoped_lock lock(self.mutex_);
    if (GST_IS_BUFFER(info->data)) {
      (pad == self.screen_.get() ? self.has_frame_ : self.has_reading_) = true;
    } else if (pad == self.screen_.get()) {
      self.ended_ = GST_EVENT_TYPE(info->data) == GST_EVENT_EOS;
    }
    self.changed_.notify_all();
    return GST_PAD_PROBE_OK;
  }

  bool chance(unsigned one_in) { return random_() % one_in == 0; }

  void restart() {
    ++starts_;
    pipeline_.reach(chance(2) ? GST_STATE_NULL : GST_STATE_READY);
    if (chance(3)) pipeline_.reach(GST_STATE_PAUSED);
  }

  void pause_or_not() {
    if (!chance(4)) {
      ++pauses_;
      if (chance(4)) return pipeline_.request(GST_STATE_PAUSED);  // And at once play again.
      pipeline_.reach(GST_STATE_PAUSED);
    }
    if (chance(3)) replace_readings_pad();
    if (seeks_ == Seeks::kNo || chance(2)) return;
    const GstClockTime position = random_() % 500 * GST_MSECOND;
    seek(position, chance(4) ? -1 : 1);
  }

  void replace_readings_pad() {
    gst_element_release_request_pad(sensor_.get(), own(gst_pad_get_peer(window_.get())).get());
    const auto pad = own(gst_element_request_pad_simple(sensor_.get(), "readings"));
    EXPECT(gst_pad_link(pad.get(), window_.get()) == GST_PAD_LINK_OK);
  }

  // The film lasts a second.
  void seek(GstClockTime from, double rate = 1) {
    EXPECT(gst_element_seek(pipeline_.gst(), rate, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                            GST_SEEK_TYPE_SET, from, GST_SEEK_TYPE_SET, GST_SECOND));
  }

  void await_flow() {
    std::unique_lock lock(mutex_);
    has_frame_ = has_reading_ = false;
    while (true) {
      changed_.wait(lock, [&] { return (has_frame_ && has_reading_) || ended_; });
      if (!std::exchange(ended_, false)) return;
      lock.unlock();
      seek(0);
      pipeline_.reach(GST_STATE_PLAYING);
      lock.lock();
    }
  }

  Pipeline& pipeline_;
  Handle<GstElement> sensor_;
  Handle<GstPad> screen_;
  Handle<GstPad> window_;
  Seeks seeks_;
  std::mt19937 random_;
  int starts_ = 0;
  int pauses_ = 0;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  bool has_frame_ = false;
  bool has_reading_ = false;
  bool ended_ = false;
};

HttpAnswer no_content(const HttpRequest& /*request*/) { return {.status = 204}; }

void walk_from(const std::string& source, Walk::Seeks seeks, unsigned seed) {
  const HttpServer receiver(no_content);
  Pipeline pipeline(source + " !" + kSensor + kScreen + silent_sinks(receiver));
  Walk(pipeline, pipeline.gst(), seeks, seed).run();
}

TEST(a_walk_over_recorded_video) { walk_from("videotestsrc" + kQuickVideo, Walk::Seeks::kYes, 1); }

TEST(a_walk_over_live_video) {
  walk_from("videotestsrc is-live=true" + kQuickVideo, Walk::Seeks::kNo, 2);
}

TEST(a_walk_behind_decodebin) {
  const HttpServer receiver(no_content);
  Pipeline pipeline("filesrc location=" + quick_film() + " ! decodebin name=d" + kSensor + kScreen +
                    silent_sinks(receiver));
  // A launch line would link its pad only the first time.
  void (*link)(GstElement*, GstPad*, GstElement*) =
      [](GstElement* decoder, GstPad*, GstElement* sensor) { gst_element_link(decoder, sensor); };
  g_signal_connect(pipeline["d"], "pad-added", G_CALLBACK(link), pipeline["c"]);
  Walk(pipeline, pipeline.gst(), Walk::Seeks::kYes, 3).run();
}

TEST(a_walk_inside_playbin) {
  const HttpServer receiver(no_content);
  Pipeline pipeline("playbin flags=video uri=file://" + quick_film());
  GstElement* sink = gst_parse_bin_from_description(
      (kSensor + kScreen + silent_sinks(receiver)).c_str(), TRUE, nullptr);
  g_object_set(pipeline.gst(), "video-sink", sink, nullptr);
  Walk(pipeline, sink, Walk::Seeks::kYes, 4).run();
}

// Each picture is damaged, which is quick to find out and gives a reading.
TEST(a_walk_over_live_cameras) {
  const HttpServer camera([](const HttpRequest&) { return HttpAnswer{.body = "\xFF\xD8\xFF"}; });
  walk_from(
      "ldvcamsrc interval=0.01 uri=" + camera.url("/road.jpg") + " ! application/x-ldv-frames",
      Walk::Seeks::kNo, 5);
}

TEST(live_sources_that_have_nothing_to_say_pause_and_play) {
  for (const char* line : {"ldvappsrc ! fakesink", "ldvbussrc message=m ! fakesink",
                           "ldvappsrc ! ldvmerge ! ldvenc ! fakesink",
                           "ldvappsrc ! queue ! ldvwindow ! ldvf1 ! ldvnotifysink"}) {
    set_context(line);
    Pipeline pipeline(line);
    for (int round = 0; round < 10; ++round) {
      pipeline.reach(GST_STATE_PLAYING);
      pipeline.reach(GST_STATE_PAUSED);
    }
    EXPECT_EQ(GST_STATE(pipeline.gst()), GST_STATE_PAUSED);
  }
}

TEST(a_branch_that_is_linked_and_then_started_while_paused_prerolls) {
  Pipeline pipeline("videotestsrc" + kQuickVideo + " !" + kSensor + kScreen);
  pipeline.reach(GST_STATE_PAUSED);
  GstElement* branch =
      gst_parse_bin_from_description("ldvwindow ! ldvf1 ! ldvenc ! fakesink", TRUE, nullptr);
  gst_bin_add(GST_BIN(pipeline.gst()), branch);
  EXPECT(gst_element_link_pads(pipeline["c"], "readings", branch, "sink"));
  gst_element_sync_state_with_parent(branch);
  pipeline.reach(GST_STATE_PLAYING);
  EXPECT_EQ(GST_STATE(branch), GST_STATE_PLAYING);
}

}  // namespace
}  // namespace ldv::test
