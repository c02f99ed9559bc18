// ldvbaseline adds to each reading what is `usual` for its source on this weekday and quarter of
// an hour, and the `excess` over that.
//
// `usual` is a robust mean over that quarter on the last six such weekdays, by the clock of
// `timezone`. Until the weekday has been seen it comes from earlier days of the same kind, and
// before that both fields are null. `state-dir` keeps what has been learned.
//
//   gst-launch-1.0 -q filesrc location=weeks.csv ! ldvparse ! ldvbaseline timezone=Europe/Paris
//     ! ldvwindow ! ldvf1 field=excess ! ldvf2 op=top:5 ! ldvnotifysink

#include "alert/baseline.h"

#include <atomic>
#include <optional>
#include <utility>

#include "core/background_job.h"
#include "core/backoff.h"
#include "core/state_file.h"
#include "elements/alert/elements.h"
#include "elements/base/element_type.h"
#include "elements/base/filter.h"
#include "elements/base/live_clock.h"

namespace ldv::gst {
namespace {

constexpr Backoff kSavePeriods = {2 * kSecond, 900 * kSecond};

struct BaselineSettings {
  std::string timezone = "UTC";
  std::string state_dir;
};

class BaselineElement : public Configured<Filter, BaselineSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<BaselineElement>& type) {
    type.metadata("Baseline", "Filter/Analyzer",
                  "Adds what is usual for a source at this time of the week, and the excess");
    type.sink_pad(kReadingsCaps);
    type.src_pad(kReadingsCaps);
    type.property("timezone", &Settings::timezone,
                  "Where the sources are, such as Europe/Paris or +02:00");
    type.property("state-dir", &Settings::state_dir,
                  "A folder that keeps what has been learned across restarts");
    type.stats("Readings with no time, sources forgotten, and states that were not read or saved",
               {"no-time", "forgotten", "state-not-read", "state-not-saved"});
  }

  void start() override {
    const Settings now = settings();
    baseline_.emplace(now.timezone, tally());
    if (!now.state_dir.empty()) {
      file_.emplace(now.state_dir, "ldvbaseline", name(), tally());
      file_->load([this](std::string_view bytes) { baseline_->load(bytes); });
    }
    save_at_ = kNoTime;
    saves_ = 0;
  }

  void stop() override {
    save();
    file_.reset();
    baseline_.reset();
    Filter::stop();
  }

 private:
  void on_caps(GstCaps* caps) override {
    live_ = timing_of(caps) != Timing::kRecorded;
    outlet().set_caps(make_caps(kReadingsCaps, timing_of(caps)));
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    const LiveClock clock(gst());
    const Time now = clock.now();
    ReadingBatch out = baseline_->process(*batch_of<ReadingBatch>(buffer.get()),
                                          live_ ? clock.corrected_now() : kNoTime);
    unsaved_ = true;
    if (now >= save_at_ && !saving_.is_running()) {
      start_saving();
      save_at_ = now + kSavePeriods.pause(saves_++);
    }
    return outlet().push_batch(std::move(out), GST_BUFFER_PTS(buffer.get()));
  }

  void on_end() override { save(); }

  // A slow disk must not hold up the readings.
  void start_saving() {
    if (!file_ || !unsaved_.exchange(false)) return;
    saving_.start([this, bytes = baseline_->save()](const std::stop_token& /*stop*/) {
      guard([&] {
        if (!file_->save(bytes)) unsaved_ = true;
      });
    });
  }

  void save() {
    saving_.wait();
    start_saving();
    saving_.wait();
  }

  std::optional<alert::Baseline> baseline_;
  std::optional<StateFile> file_;
  bool live_ = false;
  std::atomic<bool> unsaved_ = false;
  Time save_at_ = kNoTime;
  unsigned saves_ = 0;
  BackgroundJob saving_;
};

}  // namespace

bool register_baseline(GstPlugin* plugin) {
  return register_element<BaselineElement>(plugin, "ldvbaseline", "GstLdvBaseline");
}

}  // namespace ldv::gst
