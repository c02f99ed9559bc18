// ldvalert gives a reading when a row of a view has stayed high for long enough, and one when it
// has come down again or has gone.
//
// The reading's `state` is `raised` once the value has been over `above` for `for`, `cleared` once
// it has been under `clear-below` for `clear-for`, and `no-data` if a raised row leaves the view.
// A hold ends on time only if the source has reported in its second half, and otherwise with its
// next reading. With `state-dir`, open alerts outlast a restart, and so do those that an
// ldvwebhooksink or ldvmqttsink downstream has not delivered.
//
// With post-messages=true each is also the element message `ldv-alert`, with the row's attributes
// and:
//   source    string
//   state     string  raised, cleared or no-data
//   id        string  Shared by a repeat of this alert, and by no other
//   time      double  When the hold ran out
//   since     double  When it began
//   value     double  Left out for no-data
//   began     double  The `since` of the jam's `raised`. This and the next two are for its endings.
//   duration  double  Seconds from `began` to `since`
//   peak      double  The jam's highest value
//
//   gst-launch-1.0 -q ldvtestsrc duration=600 ! ldvwindow ! ldvf1 op=current
//     ! ldvalert above=0.6 for=30 ! ldvenc ! fdsink
//
// Lock order: the sink pad's stream lock, which the streaming thread and the timer's both hold
// while they work, and then `mutex_`.

#include <optional>

#include "alert/journal.h"
#include "alert/tracker.h"
#include "core/clock.h"
#include "elements/alert/alert_query.h"
#include "elements/alert/elements.h"
#include "elements/base/element_type.h"
#include "elements/base/filter.h"
#include "elements/base/live_clock.h"
#include "elements/base/structures.h"
#include "elements/base/timer.h"

namespace ldv::gst {
namespace {

constexpr Range kAnyNumber = {-G_MAXDOUBLE, G_MAXDOUBLE};

struct AlertSettings {
  double above = alert::Rules().above;
  double raise_after = to_seconds(alert::Rules().raise_after);
  double clear_below = alert::Rules().clear_below;
  double clear_after = to_seconds(alert::Rules().clear_after);
  std::string topic = alert::kJamTopic;
  std::string state_dir;
  bool post_messages = false;
};

class AlertElement : public Configured<Filter, AlertSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<AlertElement>& type) {
    type.metadata("Alerts", "Filter/Analyzer",
                  "Tells once that a value has stayed high, and once that it has come down");
    type.sink_pad(kViewCaps);
    type.src_pad(kReadingsCaps);
    type.property("above", &Settings::above, kAnyNumber, "Raise an alert for a value over this");
    type.property("for", &Settings::raise_after, kDuration,
                  "Seconds for which it must stay over, without a break");
    type.property("clear-below", &Settings::clear_below, kAnyNumber,
                  "Clear the alert for a value under this, and not over the value of above");
    type.property("clear-for", &Settings::clear_after, kDuration,
                  "Seconds for which it must stay under, without a break");
    type.property("topic", &Settings::topic,
                  "Of its alerts. Sinks take alert for a jam, and stopped for a stopped vehicle");
    type.property("state-dir", &Settings::state_dir,
                  "A folder that keeps open and undelivered alerts across restarts");
    type.property("post-messages", &Settings::post_messages,
                  "Whether to post each alert on the bus, as an element message ldv-alert",
                  Change::kWhilePlaying);
    type.stats("Alerts given, and states that were not read or saved",
               {"alerts", "state-not-read", "state-not-saved"});
  }

  void start() override {
    const Settings now = settings();
    rules_ = {now.above, from_seconds(now.raise_after), now.clear_below,
              from_seconds(now.clear_after), now.topic};
    std::vector<alert::Alert> open;
    if (!now.state_dir.empty()) {
      auto journal =
          std::make_shared<alert::Journal>(StateFile(now.state_dir, "ldvalert", name(), tally()),
                                           tally(), steady_now(), open, now.topic);
      const std::scoped_lock lock(mutex_);
      journal_ = std::move(journal);
    }
    begin(open);
    timer_.start();
  }

  void stop() override {
    timer_.stop();
    std::unique_lock lock(mutex_);
    const auto journal = std::move(journal_);
    lock.unlock();
    if (journal) journal->close(steady_now(), tracker_->open_alerts());
    Filter::stop();
  }

  void set_playing(bool /*playing*/) override { timer_.reschedule(); }

 private:
  void begin(const std::vector<alert::Alert>& open) {
    const std::scoped_lock lock(mutex_);
    tracker_.emplace(rules_, open);
    ended_ = false;
  }

  void on_caps(GstCaps* caps) override {
    on_clock_ = timing_of(caps) == Timing::kReceipt;
    outlet().set_caps(make_caps(kReadingsCaps, timing_of(caps)));
    // Restored alerts wait for their rows from now, even if no batch ever comes.
    if (on_clock_) timer_.set(LiveClock(gst()).now() + kSecond);
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    const auto batch = batch_of<ViewBatch>(buffer.get());
    const Time correction = view_correction(gst(), sink_pad());
    std::unique_lock lock(mutex_);
    tracker_->set_correction(correction);
    const bool in_step = tracker_->process(*batch);
    lock.unlock();
    if (!in_step) request_key_frame(sink_pad());
    return push(GST_BUFFER_PTS(buffer.get()));
  }

  void on_end() override { ended_ = true; }
  void on_flush() override { begin(tracker_->open_alerts()); }

  bool on_src_query(GstQuery* query) override {
    auto* answers = alert_answers_in(query);
    if (answers == nullptr) return Filter::on_src_query(query);
    const std::scoped_lock lock(mutex_);
    if (!tracker_) return false;
    const bool of_jams = rules_.topic == alert::kJamTopic;
    answers->push_back({journal_, of_jams ? tracker_->open_alerts() : std::vector<alert::Alert>()});
    return false;  // So that it goes on to any other ldvalert.
  }

  void on_timer() {
    const StreamLock stream(sink_pad());
    if (ended_ || failed() || !outlet().is_open()) return;
    {
      const Time correction = view_correction(gst(), sink_pad());
      const std::scoped_lock lock(mutex_);
      tracker_->set_correction(correction);
      tracker_->advance(LiveClock(gst()).now());
    }
    push(outlet().pts_now());  // If downstream fails, the next buffer will hear of it.
  }

  // An alert is on disk before it is given.
  GstFlowReturn push(GstClockTime pts) {
    if (on_clock_) timer_.set(tracker_->next_due());
    const std::vector<alert::Alert> given = tracker_->take();
    if (journal_) {
      journal_->add(given, tracker_->take_new_peaks(), steady_now(),
                    [this] { return tracker_->open_alerts(); });
    }
    if (given.empty()) return gst_pad_get_last_flow_return(outlet().pad());
    for (const alert::Alert& alert : given) add_reading(alert, readings_);
    ReadingBatch alerts = readings_.take();
    tally().count("alerts", alerts.size());
    announce(alerts);
    return outlet().push_batch(std::move(alerts), pts);
  }

  void announce(const ReadingBatch& alerts) const {
    const bool posts = settings().post_messages;
    for (std::size_t i = 0; i < alerts.size(); ++i) {
      const Reading alert = alerts[i];
      log().debug([&] {
        return '"' + std::string(alert.source) + "\" is " + to_text(alert.field("state"));
      });
      if (posts) post_message(to_structure("ldv-alert", alert));
    }
  }

  alert::Rules rules_;
  bool on_clock_ = false;
  bool ended_ = false;
  ReadingsBuilder readings_;
  std::mutex mutex_;  // Guards changes to the two below against queries.
  std::shared_ptr<alert::Journal> journal_;
  std::optional<alert::Tracker> tracker_;
  Timer timer_{*this, [this] { on_timer(); }};
};

}  // namespace

bool register_alert(GstPlugin* plugin) {
  return register_element<AlertElement>(plugin, "ldvalert", "GstLdvAlert");
}

}  // namespace ldv::gst
