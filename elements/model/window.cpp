// ldvwindow keeps the readings of the last `ttl` seconds, and tells of those that arrive, stop
// being current, and expire.
//
//   gst-launch-1.0 -q ldvtestsrc is-live=true ! ldvwindow ttl=10 ! ldvf1 ! ldvnotifysink
//
// The streaming thread and the timer's both hold the sink pad's stream lock while they use the
// window.

#include "view/window/window.h"

#include <optional>

#include "elements/base/element_type.h"
#include "elements/base/filter.h"
#include "elements/base/key_requests.h"
#include "elements/base/live_clock.h"
#include "elements/base/mailbox.h"
#include "elements/base/timer.h"
#include "elements/model/elements.h"
#include "view/window/stamper.h"

namespace ldv::gst {
namespace {

enum class TimeMode { kAuto, kReceipt, kRecorded };

// An entry's link to the one before it has 31 bits.
constexpr double kMostBytes = 0x1p31 * sizeof(Entry);

struct WindowSettings {
  std::string topic;
  std::string where;
  double ttl = 600;
  double tau = 120;
  double step = 0;
  TimeMode time_mode = TimeMode::kAuto;
  unsigned max_reorder = 100;
  unsigned max_sources = WindowSpec().max_sources;
  std::uint64_t max_bytes = WindowSpec().max_bytes;
};

WindowSpec spec_of(const WindowSettings& settings) {
  return {.topic = settings.topic,
          .where = Selector(settings.where),
          .ttl = from_seconds(settings.ttl),
          .tau = from_seconds(settings.tau),
          .step = from_seconds(settings.step),
          .max_reorder = settings.max_reorder,
          .max_sources = settings.max_sources,
          .max_bytes = settings.max_bytes};
}

class WindowElement : public Configured<Filter, WindowSettings> {
 public:
  explicit WindowElement(GstElement* element)
      : Configured(element), timer_(*this, [this] { on_timer(); }) {}

  static void describe(ElementClass<WindowElement>& type) {
    constexpr Change kAnyTime = Change::kWhilePlaying;
    type.metadata("Time window", "Filter/Analyzer",
                  "Keeps the recent readings of many sources, and lets the old ones expire");
    type.sink_pad(kReadingsCaps);
    type.src_pad(kWindowCaps);
    type.property("topic", &Settings::topic, "Admit only readings of this topic", kAnyTime);
    type.property("where", &Settings::where,
                  "Admit only readings for which this condition holds, such as "
                  "city = 'Seattle' AND value > 0",
                  kAnyTime);
    type.property("ttl", &Settings::ttl, kPositiveDuration,
                  "Seconds for which a reading stays in the window", kAnyTime);
    type.property("tau", &Settings::tau, kDuration,
                  "Seconds for which a source's newest reading is current", kAnyTime);
    type.property("step", &Settings::step, kDuration,
                  "Bring the view up to date only at multiples of this many seconds "
                  "(0 = at every change)");
    type.choice("time-mode", &Settings::time_mode, "LdvTimeMode",
                {{TimeMode::kAuto, "auto", "As the caps say"},
                 {TimeMode::kReceipt, "receipt", "By the pipeline's clock, on arrival"},
                 {TimeMode::kRecorded, "recorded", "By each reading's time, as fast as they come"}},
                "How readings are stamped");
    type.property("max-reorder", &Settings::max_reorder, kNotNegative,
                  "With no time to go by, a seq that falls by more than this means that its "
                  "source has restarted",
                  kAnyTime);
    type.property("max-sources", &Settings::max_sources, {1, 1e9},
                  "The most sources that the window may hold", kAnyTime);
    type.property("max-bytes", &Settings::max_bytes, {1, kMostBytes},
                  "The most memory that the window may take, in bytes", kAnyTime);
    type.stats("Readings admitted, and dropped by cause",
               {"admitted", "unmatched", "null-value", "out-of-sequence", "too-late", "too-early",
                "over-max-sources", "over-max-bytes"});
  }

  void start() override {
    spec_ = spec_of(settings());
    changes_.take();
    key_requests_.clear();
    timer_.start();
  }

  void stop() override {
    timer_.stop();
    stream_.reset();
    Filter::stop();
  }

  void set_playing(bool /*playing*/) override { timer_.reschedule(); }

 private:
  struct Stream {
    explicit Stream(WindowElement& self)
        : window(self.spec_, self.tally(),
                 [&self](WindowBatch batch) {
                   // If downstream fails, the push that ends this call will hear of it.
                   self.outlet().push_batch(std::move(batch), GST_CLOCK_TIME_NONE);
                 }),
          stamper(window, self.tally()) {}

    Window window;
    Stamper stamper;
    bool caught_up = false;  // Whether the clock, and not only the data, moves time on.
    bool ended = false;
  };

  void reconfigure(const Settings& changed) override {
    changes_.post(spec_of(changed));
    timer_.set(Timer::kAtOnce);
  }

  void on_caps(GstCaps* caps) override {
    if (!stream_) {
      const TimeMode mode = settings().time_mode;
      timing_ = mode == TimeMode::kAuto      ? timing_of(caps)
                : mode == TimeMode::kReceipt ? Timing::kReceipt
                                             : Timing::kRecorded;
      spec_.drop_past_limits = timing_ != Timing::kRecorded;
      stream_.emplace(*this);
    }
    outlet().set_caps(make_caps(kWindowCaps, timing_));
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    if (!stream_) return GST_FLOW_NOT_NEGOTIATED;
    const auto batch = batch_of<ReadingBatch>(buffer.get());
    take_change();
    if (timing_ == Timing::kRecorded) {
      stream_->stamper.replay(batch);
    } else {
      const bool logged = timing_ == Timing::kLogged && batch->log_time != kNoTime;
      const Time stamp = logged ? batch->log_time : LiveClock(gst()).now();
      stamps_.assign(batch->size(), stamp);
      stream_->window.offer(*batch, 0, stamps_);
      stream_->caught_up = !logged || batch->caught_up;
      if (stream_->caught_up) stream_->window.advance(stamp);
    }
    return push(GST_BUFFER_PTS(buffer.get()));
  }

  void on_end() override {
    if (!stream_) return;
    take_change();
    stream_->ended = true;
    if (timing_ == Timing::kRecorded) stream_->stamper.finish();
    stream_->window.finish();
    push(GST_CLOCK_TIME_NONE);
    if (tally()["admitted"] == 0 && tally()["unmatched"] > 0) {
      warn(
          "no reading matched topic and where. Names and text are case-sensitive, and a number "
          "never equals text.");
    }
  }

  void on_flush() override {
    if (stream_) stream_.emplace(*this);
  }

  bool on_upstream_event(Handle<GstEvent> event) override {
    if (asks_for_key_frame(event.get())) {
      key_requests_.add();
      timer_.set(Timer::kAtOnce);
      if (GST_EVENT_TYPE(event.get()) != GST_EVENT_RECONFIGURE) return true;
    }
    return Filter::on_upstream_event(std::move(event));
  }

  void on_timer() {
    key_requests_.wait_until_allowed();
    const StreamLock lock(sink_pad());
    if (!stream_ || stream_->ended || failed() || !outlet().is_open()) return;
    take_change();
    if (stream_->caught_up) stream_->window.advance(LiveClock(gst()).now());
    push(outlet().pts_now());  // If downstream fails, the next buffer will hear of it.
  }

  void take_change() {
    auto changed = changes_.take();
    if (!changed) return;
    changed->step = spec_.step;
    changed->drop_past_limits = spec_.drop_past_limits;
    spec_ = std::move(*changed);
    if (stream_->caught_up) stream_->window.advance(LiveClock(gst()).now());
    stream_->window.change(spec_);
  }

  GstFlowReturn push(GstClockTime pts) {
    Window& window = stream_->window;
    if (stream_->caught_up) timer_.set(window.next_instant());
    const bool with_key = key_requests_.take();
    if (key_requests_.wanted()) timer_.set(Timer::kAtOnce);
    const GstFlowReturn flow = outlet().push_batch(window.take(), pts);
    return flow == GST_FLOW_OK && with_key ? outlet().push_batch(window.key(), pts) : flow;
  }

  WindowSpec spec_;
  Timing timing_ = Timing::kReceipt;
  std::optional<Stream> stream_;
  std::vector<Time> stamps_;
  Mailbox<WindowSpec> changes_;
  KeyRequests key_requests_;
  Timer timer_;
};

}  // namespace

bool register_window(GstPlugin* plugin) {
  return register_element<WindowElement>(plugin, "ldvwindow", "GstLdvWindow");
}

}  // namespace ldv::gst
