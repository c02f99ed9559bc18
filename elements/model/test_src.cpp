// ldvtestsrc makes simulated readings, as videotestsrc makes pictures.
//
// Values lie between 0 and 1, and the sources take turns. The same `seed` gives the same readings.
// Unless `is-live` is set, they are a recording that starts at time 0 and comes as fast as it is
// taken.
//
//   gst-launch-1.0 -q ldvtestsrc sources=3 rate=2 duration=5 ! ldvenc ! fdsink

#include <optional>

#include "elements/base/element_type.h"
#include "elements/base/live_clock.h"
#include "elements/base/source.h"
#include "elements/base/streams.h"
#include "elements/model/elements.h"
#include "simulation/simulated_sensors.h"

namespace ldv::gst {
namespace {

// A live buffer holds the readings of this long.
constexpr Time kLiveBatch = 10'000;

struct TestSrcSettings : simulation::SimulatedSensors::Spec {
  double duration = 0;
  bool is_live = false;
};

class TestSrc : public Configured<Source, TestSrcSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<TestSrc>& type) {
    type.metadata("Simulated readings", "Source",
                  "Makes readings of simulated sensors, live or as fast as possible");
    type.src_pad(kReadingsCaps);
    type.property("sources", &Settings::sources, {1, 1e8}, "How many sources there are at a time");
    type.property("rate", &Settings::rate, {1e-6, 1e6}, "Readings a second from each source");
    type.property("duration", &Settings::duration, kDuration,
                  "Seconds of readings before the stream ends (0 = for ever)");
    type.property("lifetime", &Settings::lifetime, kDuration,
                  "Seconds after which a source is replaced by a new one (0 = never)");
    type.property("seed", &Settings::seed, kNotNegative, "The same seed gives the same readings");
    type.property("is-live", &Settings::is_live,
                  "Give readings in real time, and not as a recording that starts at time 0");
    // GstBaseSrc waits on the clock for the time that this gives.
    GST_BASE_SRC_CLASS(type.klass())->get_times = [](GstBaseSrc* src, GstBuffer* buffer,
                                                     GstClockTime* start, GstClockTime* end) {
      *start = gst_base_src_is_live(src) ? GST_BUFFER_PTS(buffer) : GST_CLOCK_TIME_NONE;
      *end = GST_CLOCK_TIME_NONE;
    };
  }

  void start() override {
    started_with_ = settings();
    gst_base_src_set_live(base_src(), started_with_.is_live);
  }
  void stop() override { sensors_.reset(); }

 private:
  Handle<GstCaps> choose_caps(Handle<GstCaps> /*allowed*/) override {
    return make_caps(kReadingsCaps, started_with_.is_live ? Timing::kReceipt : Timing::kRecorded);
  }

  GstFlowReturn create(Handle<GstBuffer>& buffer) override {
    const bool live = started_with_.is_live;
    if (!sensors_) {
      start_ = live ? LiveClock(gst()).now() : 0;
      first_pts_ = live && GST_CLOCK_TIME_IS_VALID(running_time()) ? running_time() : 0;
      sensors_.emplace(started_with_, start_);
    }
    const Time next = sensors_->next_time();
    const double duration = started_with_.duration;
    const Time end = duration > 0 ? start_ + from_seconds(duration) : kMaxTime;
    if (next >= end) return GST_FLOW_EOS;

    ReadingBatch batch = sensors_->take(live ? std::min(end, next + kLiveBatch) : end);
    const GstClockTime pts = first_pts_ + (batch.times.back() - start_) * GST_USECOND;
    if (const Time correction = live ? LiveClock(gst()).correction() : 0; correction != 0) {
      for (Time& time : batch.times) time += correction;
    }
    buffer = to_buffer(std::move(batch), pts);
    return GST_FLOW_OK;
  }

  Settings started_with_;
  std::optional<simulation::SimulatedSensors> sensors_;
  Time start_ = 0;
  GstClockTime first_pts_ = 0;
};

}  // namespace

bool register_test_src(GstPlugin* plugin) {
  return register_element<TestSrc>(plugin, "ldvtestsrc", "GstLdvTestSrc");
}

}  // namespace ldv::gst
