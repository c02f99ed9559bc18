// ldvnotifysink tells a client when a view has changed enough: as JSON lines, as a table on a
// terminal, and with the signal `changed`. Linked straight to a window, it reports events.
//
// A notification holds the rows that have entered, or differ by more than `delta` from what the
// client was last told, and the sources that have left. The signal `changed (line)` gives it as
// JSON, and the action `get-state ()` returns the whole view.
//
// With post-messages=true it is also the element message `ldv-view`:
//   time     double  Unix time when live, else the data's own
//   seq      int64   Counts from 1
//   set      array   Structures with `source`, `value` and the chosen attributes, highest first
//   removed  array   The sources that have left, as strings
//   rows     array   With full=true, the client's whole state, as in `set`
//
//   gst-launch-1.0 -q ldvtestsrc is-live=true ! ldvwindow ! ldvf1 ! ldvf2 op=top:5
//     ! ldvnotifysink delta=0.01
//
// Lock order: the sink pad's stream lock, which the streaming thread and the timer's both hold
// while they work, and then `mutex_`. Nothing is written or emitted under `mutex_`.

#include <optional>

#include "elements/base/live_clock.h"
#include "elements/base/mailbox.h"
#include "elements/base/sink.h"
#include "elements/base/streams.h"
#include "elements/base/structures.h"
#include "elements/base/timer.h"
#include "elements/model/elements.h"
#include "elements/model/tolerance_settings.h"
#include "format/csv/view_csv.h"
#include "format/json/notification.h"
#include "format/terminal_table.h"
#include "format/text_output.h"
#include "view/shifted.h"

namespace ldv::gst {
namespace {

constexpr Time kRedrawInterval = kSecond / 10;
// The line above the table, where the cursor waits, and the one below it.
constexpr std::size_t kTableMargin = 2;

guint changed_signal = 0;

enum class Format { kJson, kCsv };

struct NotifySettings : ToleranceSettings {
  std::string location;
  Format format = Format::kJson;
  bool full = false;
  double min_interval = 0;
  double heartbeat = 0;
  bool post_messages = false;

  Notifier::Spec spec() const {
    return {tolerance(), from_seconds(min_interval), from_seconds(heartbeat)};
  }
};

void set_rows(GstStructure* fields, const char* name, const std::vector<Row>& rows,
              const AttributeChoice& attributes) {
  std::vector<Handle<GstStructure>> items;
  items.reserve(rows.size());
  for (const Row& row : rows) {
    items.push_back(to_structure("row", {.source = row.source.view(), .value = row.value}));
    attributes.for_each(row.attributes.view(), std::bind_front(set_field, items.back().get()));
  }
  set_array(fields, name, std::move(items));
}

Handle<GstStructure> message_of(const Notification& notification, const AttributeChoice& attributes,
                                const std::vector<Row>* rows) {
  auto fields =
      own(gst_structure_new("ldv-view", "time", G_TYPE_DOUBLE, to_seconds(notification.time), "seq",
                            G_TYPE_INT64, static_cast<gint64>(notification.seq), nullptr));
  set_rows(fields.get(), "set", notification.set, attributes);
  std::vector<std::string_view> removed;
  removed.reserve(notification.removed.size());
  for (const SharedText& source : notification.removed) removed.push_back(source.view());
  set_array(fields.get(), "removed", removed);
  if (rows != nullptr) set_rows(fields.get(), "rows", *rows, attributes);
  return fields;
}

class NotifySink : public Configured<Sink, NotifySettings> {
 public:
  explicit NotifySink(GstElement* element)
      : Configured(element), timer_(*this, [this] { on_timer(); }) {}

  static void describe(ElementClass<NotifySink>& type) {
    constexpr Change kAnyTime = Change::kWhilePlaying;
    type.metadata("Notifications", "Sink", "Tells a client when a view has changed enough");
    type.sink_pad(std::string(kViewCaps) + ";" + kWindowCaps);
    type.property("location", &Settings::location,
                  "The file to write. Unset: standard output, where a terminal gets a table");
    type.choice("format", &Settings::format, "LdvNotifyFormat",
                {{Format::kJson, "json", "A line for each change"},
                 {Format::kCsv, "csv", "Only the last answer, when the stream ends"}},
                "What is written: each change as JSON, or the last answer as CSV");
    ToleranceSettings::describe(
        type, "Add these to rows, and send a row when one changes: names with commas, or *");
    type.property("full", &Settings::full, "Add the client's whole state to each line, as rows",
                  kAnyTime);
    type.property("min-interval", &Settings::min_interval, kDuration,
                  "Merge changes that come within this many seconds of the last", kAnyTime);
    type.property("heartbeat", &Settings::heartbeat, kDuration,
                  "Send an empty notification after this many seconds of silence (0 = never)",
                  kAnyTime);
    type.property("post-messages", &Settings::post_messages,
                  "Whether to post each notification on the bus, as an element message ldv-view",
                  kAnyTime);

    const GType self = G_TYPE_FROM_CLASS(type.klass());
    changed_signal = g_signal_new("changed", self, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
    g_signal_new_class_handler("get-state", self,
                               static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION),
                               G_CALLBACK(get_state), nullptr, nullptr, nullptr, G_TYPE_STRING, 0);
  }

  void start() override {
    const Settings now = settings();
    output_.emplace(now.location);
    changes_.take();
    full_ = now.full;
    posts_ = now.post_messages;
    format_ = now.format;
    timing_ = Timing::kRecorded;
    shows_table_ = table_is_stale_ = ended_ = false;
    next_redraw_ = kNoTime;
    const std::scoped_lock lock(mutex_);
    notifier_.emplace(now.spec(), [this](const Notification& notification) {
      correction_ == 0 ? add(notification) : add(shifted(notification, correction_));
    });
    timer_.start();
  }

  void stop() override {
    timer_.stop();
    unlocked_ = true;
    if (output_ && !failed()) guard([this] { on_end(); });
    unlocked_ = false;
    output_.reset();
    lines_.clear();
    messages_.clear();
    events_.reset();
  }

  void set_playing(bool playing) override {
    if (playing) timer_.set(Timer::kAtOnce);
  }

 private:
  static gchar* get_state(GstElement* element) {
    auto& self = of<NotifySink>(element);
    return self.guard<gchar*>(nullptr, [&] { return g_strdup(self.state().c_str()); });
  }

  std::string state() {
    const AttributeChoice attributes(settings().attributes);
    std::string json;
    const Time correction = view_correction(gst(), sink_pad());
    const std::scoped_lock lock(mutex_);
    format::append_state(json, notifier_ ? shifted(notifier_->now(), correction) : kNoTime,
                         notifier_ ? notifier_->view_rows() : std::vector<Row>(), attributes);
    return json;
  }

  void reconfigure(const Settings& changed) override {
    changes_.post(changed);
    timer_.set(Timer::kAtOnce);
  }

  void set_unlocked(bool unlocked) override { unlocked_ = unlocked; }

  void on_caps(GstCaps* caps) override {
    timing_ = timing_of(caps);
    if (has_type(caps, kWindowCaps) && !events_) events_.emplace();
    if (events_ && format_ == Format::kCsv) {
      throw Error(Error::Kind::kSetting, "format=csv needs a view. Put ldvf1 after the window.");
    }
    table_is_stale_ = shows_table_ = !events_ && format_ == Format::kJson && output_->is_terminal();
    timer_.set(Timer::kAtOnce);
  }

  void on_flush() override {
    ended_ = false;
    const std::scoped_lock lock(mutex_);
    notifier_->rewind();
  }

  void on_buffer(GstBuffer* buffer) override {
    bool in_step = true;
    if (events_) {
      correction_ = view_correction(gst(), sink_pad());
      for (WindowEvent event : events_->process(*batch_of<WindowBatch>(buffer))) {
        event.time += correction_;
        format::append_event(lines_, event);
        lines_ += '\n';
      }
      in_step = !events_->lost();
    } else {
      const auto batch = batch_of<ViewBatch>(buffer);
      with_notifier([&](Notifier& notifier) { in_step = notifier.process(*batch); });
    }
    if (!in_step) request_key_frame(sink_pad());
    deliver();
  }

  void on_end() override {
    if (std::exchange(ended_, true)) return output_->write("", unlocked_);
    with_notifier([](Notifier& notifier) { notifier.finish(); });
    deliver();
    if (format_ == Format::kCsv) {
      const AttributeChoice& attributes = notifier_->spec().tolerance.attributes;
      output_->write(format::view_as_csv(notifier_->view_rows(), attributes), unlocked_);
    }
  }

  void on_timer() {
    const StreamLock lock(sink_pad());
    if (ended_ || events_ || failed()) return;
    with_notifier([this](Notifier& notifier) {
      const Time now = LiveClock(gst()).now();
      // A log may still be replaying the past, so there the clock only sends what is due.
      if (timing_ == Timing::kReceipt) notifier.advance(now);
      if (timing_ == Timing::kLogged && notifier.next_due() <= now)
        notifier.advance(notifier.next_due());
    });
    deliver();
  }

  template <typename Action>
  void with_notifier(Action action) {
    const std::optional<Settings> changed = changes_.take();
    correction_ = view_correction(gst(), sink_pad());
    const std::scoped_lock lock(mutex_);
    if (changed) {
      full_ = changed->full;
      posts_ = changed->post_messages;
      notifier_->change(changed->spec());
    }
    logs_ = log().is_on();
    action(*notifier_);
    if (timing_ != Timing::kRecorded) timer_.set(notifier_->next_due());
  }

  void add(const Notification& notification) {
    const std::vector<Row> rows = full_ ? notifier_->client_rows() : std::vector<Row>();
    format::append_notification(lines_, notification, notifier_->spec().tolerance.attributes,
                                full_ ? &rows : nullptr);
    lines_ += '\n';
    table_is_stale_ = true;
    if (posts_) {
      messages_.push_back(message_of(notification, notifier_->spec().tolerance.attributes,
                                     full_ ? &rows : nullptr));
    }
    if (!logs_) return;
    log().debug([&] {
      return "notification " + std::to_string(notification.seq) + " sets " +
             std::to_string(notification.set.size()) + " rows and removes " +
             std::to_string(notification.removed.size());
    });
  }

  void deliver() {
    if (shows_table_) {
      draw_table();
    } else if (format_ == Format::kJson) {
      output_->write(lines_, unlocked_);
    }
    if (g_signal_has_handler_pending(gst(), changed_signal, 0, FALSE)) {
      std::ranges::replace(lines_, '\n', '\0');
      for (std::size_t at = 0; at < lines_.size(); at = lines_.find('\0', at) + 1) {
        g_signal_emit(gst(), changed_signal, 0, &lines_[at]);
      }
    }
    lines_.clear();
    for (auto& message : std::exchange(messages_, {})) post_message(std::move(message));
  }

  void draw_table() {
    const Time now = LiveClock(gst()).now();
    if (!ended_ && !table_is_stale_) return;
    if (!ended_ && now < next_redraw_) return timer_.set(next_redraw_);
    table_is_stale_ = false;
    next_redraw_ = now + kRedrawInterval;
    const std::size_t height = std::max(output_->terminal_height(), kTableMargin) - kTableMargin;
    const auto lines =
        format::table_lines(shifted(notifier_->now(), correction_), notifier_->client_rows(),
                            notifier_->spec().tolerance.attributes, height);
    output_->write(format::draw_in_place(lines, ended_), unlocked_);
  }

  std::optional<format::TextOutput> output_;
  std::optional<WindowEvents> events_;
  std::string lines_;                           // Made, and not yet delivered...
  std::vector<Handle<GstStructure>> messages_;  // ...as are these.
  Format format_ = Format::kJson;
  bool full_ = false;
  bool posts_ = false;
  bool logs_ = false;
  Timing timing_ = Timing::kRecorded;
  bool ended_ = false;
  bool shows_table_ = false;
  bool table_is_stale_ = false;
  Time next_redraw_ = kNoTime;
  Time correction_ = 0;
  std::atomic<bool> unlocked_ = false;
  Mailbox<Settings> changes_;

  // Guards changes to the notifier against get-state, which still answers after a stop.
  std::mutex mutex_;
  std::optional<Notifier> notifier_;

  Timer timer_;
};

}  // namespace

bool register_notify_sink(GstPlugin* plugin) {
  return register_element<NotifySink>(plugin, "ldvnotifysink", "GstLdvNotifySink");
}

}  // namespace ldv::gst
