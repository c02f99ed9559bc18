// ldvwindow keeps the readings of the last `ttl` seconds, and tells of those that arrive, stop
// being current, and expire.
//
// It admits readings by `topic` and `where`, and drops one whose value is null or whose `seq` is
// repeated. Live readings are stamped by the pipeline's clock, which also expires them; those of a
// recording go by their own `time`. A source's newest reading is current for `tau`. Past
// `max-sources` or `max-bytes`, a live window drops readings and a recording fails.
//
// A flushing seek empties it. `stats` counts what was admitted and dropped, and there is a warning
// if nothing has matched.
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
#include "elements/base/questions.h"
#include "elements/base/timer.h"
#include "elements/model/elements.h"
#include "view/window/stamper.h"

namespace ldv::gst {
namespace {

enum class TimeMode { kAuto, kReceipt, kRecorded };

// An entry's link to the one before it has 31 bits.
constexpr double kMostBytes = 0x1p31 * sizeof(Entry);

// A live stream has no end at which to find that `where` matches nothing.
constexpr Time kUnmatchedFor = 3 * kSecond;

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
    warn_at_ = kNoTime;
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
    Time log_lead = 0;       // How far a log's stamps have shown this machine's clock to be slow.
    bool ended = false;
    Position expired = 0;  // As last logged.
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
      if (logged) stream_->log_lead += std::max<Time>(stamp - clock_now(), 0);
      stamps_.assign(batch->size(), stamp);
      stream_->window.offer(*batch, 0, stamps_);
      stream_->caught_up = !logged || batch->caught_up;
      if (stream_->caught_up) stream_->window.advance(stamp);
      if (warn_at_ == kNoTime && batch->size() > 0) {
        warn_at_ = none_matched() ? LiveClock(gst()).now() + kUnmatchedFor : kNever;
      }
    }
    if (log().is_on()) log_unmatched(*batch);
    return push(GST_BUFFER_PTS(buffer.get()));
  }

  void on_end() override {
    if (!stream_) return;
    take_change();
    stream_->ended = true;
    if (timing_ == Timing::kRecorded) stream_->stamper.finish();
    stream_->window.finish();
    push(GST_CLOCK_TIME_NONE);
    warn_if_none_matched();
  }

  bool none_matched() {
    return tally()["unmatched"] > 0 && tally()["admitted"] + tally()["null-value"] == 0;
  }

  void warn_if_none_matched() {
    if (std::exchange(warn_at_, kNever) == kNever || !none_matched()) return;
    warn(std::string("no reading matched topic and where") + (stream_->ended ? "" : " so far") +
         ". Names and text are case-sensitive, and a number never equals text.");
  }

  void log_unmatched(const ReadingBatch& batch) const {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (stream_->window.is_member(batch[i])) continue;
      return log().debug([&] {
        std::string fields;
        for (const Attribute& attribute : batch[i].attributes)
          fields.append(", ").append(attribute.name);
        return "a reading of \"" + std::string(batch[i].source) + "\" does not match topic=\"" +
               spec_.topic + "\" where=\"" + settings().where + "\". Its fields are source, value" +
               fields;
      });
    }
  }

  void log_expiry(const WindowBatch& batch) {
    if (batch.instants.empty()) return;
    const Cursors& now = batch.instants.back().cursors;
    const Position expired = now.expired - std::exchange(stream_->expired, now.expired);
    if (expired == 0) return;
    log().debug([&] {
      const Position held = now.arrived - now.expired;
      return std::to_string(expired) +
             " expired, being older than ttl=" + to_text(to_seconds(spec_.ttl)) +
             (held > 0
                  ? "; the window holds " + std::to_string(held)
                  : "; the window is empty. If its sources report less often than that, raise ttl");
    });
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

  bool on_src_query(GstQuery* query) override {
    if (!asks(query, kIsStampedHere)) return Filter::on_src_query(query);
    const auto caps = own(gst_pad_get_current_caps(outlet().pad()));
    return caps && timing_of(caps.get()) == Timing::kReceipt && say_yes(query);
  }

  Time clock_now() const { return LiveClock(gst()).now() + stream_->log_lead; }

  void on_timer() {
    key_requests_.wait_until_allowed();
    const StreamLock lock(sink_pad());
    if (!stream_ || stream_->ended || failed() || !outlet().is_open()) return;
    take_change();
    if (stream_->caught_up) stream_->window.advance(clock_now());
    if (warn_at_ != kNoTime && LiveClock(gst()).now() >= warn_at_) warn_if_none_matched();
    push(outlet().pts_now());  // If downstream fails, the next buffer will hear of it.
  }

  void take_change() {
    auto changed = changes_.take();
    if (!changed) return;
    changed->step = spec_.step;
    changed->drop_past_limits = spec_.drop_past_limits;
    spec_ = std::move(*changed);
    if (stream_->caught_up) stream_->window.advance(clock_now());
    stream_->window.change(spec_);
  }

  GstFlowReturn push(GstClockTime pts) {
    Window& window = stream_->window;
    if (const Time next = window.next_instant(); stream_->caught_up && next != kNever) {
      timer_.set(next - stream_->log_lead);
    }
    if (warn_at_ != kNoTime) timer_.set(warn_at_);
    const bool with_key = key_requests_.take();
    if (key_requests_.wanted()) timer_.set(Timer::kAtOnce);
    WindowBatch batch = window.take();
    if (log().is_on()) log_expiry(batch);
    const GstFlowReturn flow = outlet().push_batch(std::move(batch), pts);
    return flow == GST_FLOW_OK && with_key ? outlet().push_batch(window.key(), pts) : flow;
  }

  WindowSpec spec_;
  Timing timing_ = Timing::kReceipt;
  std::optional<Stream> stream_;
  std::vector<Time> stamps_;
  Time warn_at_ = kNoTime;  // If nothing has matched by then. kNever once that is settled.
  Mailbox<WindowSpec> changes_;
  KeyRequests key_requests_;
  Timer timer_;
};

}  // namespace

bool register_window(GstPlugin* plugin) {
  return register_element<WindowElement>(plugin, "ldvwindow", "GstLdvWindow");
}

}  // namespace ldv::gst
