// ldvstoresink keeps readings in an SQLite file: the newest of each source, or all of them.
//
// Readings are committed within a second, and at the end of the stream. Other programs may read the
// file meanwhile. If a live stream's database is slow, locked or full, readings are held and tried
// again, with a warning; for a recording a failure is an error. `retention` removes old ones.
// Cameras' files that are analysed again are not appended again.
//
//   gst-launch-1.0 -q ldvtestsrc duration=60 ! ldvstoresink database=history.db mode=append
//
// With jams=true, the alerts of an ldvalert among the readings make a log of jams instead, each
// with its picture from an ldvcongestion upstream.
//
// A live stream's thread only fills the inbox, and the timer's commits. Lock order: `mutex_`, and
// then the inbox.

#include "elements/store/store_sink.h"

#include <deque>
#include <mutex>
#include <optional>

#include "core/blocking_queue.h"
#include "core/clock.h"
#include "elements/base/element_type.h"
#include "elements/base/live_clock.h"
#include "elements/base/questions.h"
#include "elements/base/sink.h"
#include "elements/base/streams.h"
#include "elements/base/timer.h"
#include "elements/store/jam_source.h"
#include "store/writer.h"

namespace ldv::gst {
namespace {

constexpr Time kCommitDelay = kSecond;
constexpr std::size_t kFullTransaction = 50'000;
// Of a live stream: in the inbox, and again in a transaction that has failed.
constexpr std::size_t kMostHeld = 200'000;
constexpr Time kSlowCommit = 5 * kSecond;
// A stream that is faster than the disk waits for a commit, but not for one that takes this long.
constexpr Time kStuckCommit = 30 * kSecond;

struct StoreSettings : store::WriterSpec {
  bool jams = false;
};

class StoreSink : public Configured<Sink, StoreSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<StoreSink>& type) {
    type.metadata("Database writer", "Sink/File", "Keeps readings in an SQLite database");
    type.sink_pad(kReadingsCaps);
    type.property("database", &Settings::database,
                  "The SQLite file, which is made if it is missing");
    type.property("dataset", &Settings::dataset, "The name of the dataset in that file");
    type.choice("mode", &Settings::mode, "LdvStoreMode",
                {{store::Mode::kUpsert, "upsert",
                  "The newest reading of each source, or of each primary key"},
                 {store::Mode::kAppend, "append", "Every reading"}},
                "What is kept");
    type.property("retention", &Settings::retention, kDuration,
                  "Remove readings that are older than this many seconds (0 = never)");
    type.property("jams", &Settings::jams,
                  "Whether alerts are kept as a log of jams with pictures, and not as readings");
    type.stats(
        "Readings written, those of an archive that were there already, those that did not fit "
        "the dataset's type, commits that failed or were slow, and readings lost meanwhile",
        {"written", "repeats", "misfit", "failed-commit", "late", "overflow"});
  }

  void start() override {
    const Settings now = settings();
    if (now.jams && now.mode != store::Mode::kAppend) {
      throw Error(Error::Kind::kSetting, "jams are a part of history. Set mode=append.");
    }
    writer_.emplace(now);
    if (now.jams) jams_.emplace(sink_pad(), now.database + ' ' + now.dataset);
    follows_alerts_ = false;
    last_alert_.clear();
    live_ = false;
    *inbox_.lock() = {};
    inbox_.set_interrupted(false);
    timer_.start();
  }

  void stop() override {
    timer_.stop();
    if (writer_ && !(writer_->is_idle() && inbox_.lock()->is_empty()) && !failed()) {
      guard([this] { on_end(); });
    }
    writer_.reset();
    jams_.reset();
  }

  void set_playing(bool /*playing*/) override { timer_.reschedule(); }

 private:
  struct Inbox {
    std::deque<std::pair<std::shared_ptr<const ReadingBatch>, Time>> batches;  // With arrivals.
    std::size_t readings = 0;
    Time committing_since = kNever;  // In real time.
    bool called_late = false;        // That commit.
    std::vector<store::Jam> jams;

    bool is_empty() const { return readings == 0 && jams.empty(); }
  };

  void on_caps(GstCaps* caps) override {
    live_ = timing_of(caps) != Timing::kRecorded;
    is_archive_ = !live_ && ask_upstream(sink_pad(), kIsArchive);
    if (jams_ && !std::exchange(follows_alerts_, true)) receive(jams_->follow());
  }

  void set_unlocked(bool unlocked) override { inbox_.set_interrupted(unlocked); }

  void on_buffer(GstBuffer* buffer) override {
    const LiveClock clock(gst());
    auto batch = batch_of<ReadingBatch>(buffer);
    if (jams_) {
      std::vector<store::Jam> jams;
      batch = jams_->split(std::move(batch), jams);
      receive(std::move(jams));
    }
    const std::size_t waiting = receive(std::move(batch), clock.corrected_now());
    if (waiting >= kFullTransaction && !live_) return commit();
    timer_.set(waiting >= kFullTransaction ? Timer::kAtOnce : clock.now() + kCommitDelay);
    if (live_) mind_the_disk();
  }

  std::size_t receive(std::shared_ptr<const ReadingBatch> batch, Time arrival) {
    const auto inbox = inbox_.lock();
    inbox->readings += batch->size();
    if (batch->size() > 0) inbox->batches.emplace_back(std::move(batch), arrival);
    return inbox->readings;
  }

  // Whoever gets the same alert may look the jam up at once.
  void receive(std::vector<store::Jam> jams) {
    if (jams.empty()) return;
    std::ranges::move(jams, std::back_inserter(inbox_.lock()->jams));
    if (live_) timer_.set(Timer::kAtOnce);
  }

  void mind_the_disk() {
    std::size_t lost = 0;
    bool is_late = false;
    {
      auto inbox = inbox_.lock();
      const auto taken = [&] { return std::max<Time>(steady_now() - inbox->committing_since, 0); };
      const auto has_room = [&] { return inbox->readings <= kMostHeld; };
      while (!has_room() && !inbox.interrupted() && !failed() && taken() < kStuckCommit) {
        inbox.wait(has_room, kSecond);
      }
      for (; !has_room() && taken() >= kStuckCommit; inbox->batches.pop_front()) {
        lost += inbox->batches.front().first->size();
        inbox->readings -= inbox->batches.front().first->size();
      }
      is_late = taken() > kSlowCommit && !std::exchange(inbox->called_late, true);
    }
    if (lost > 0) count_lost(lost);
    if (!is_late) return;
    tally().drop("late", [] {
      return "the database's disk has not finished a commit in 5 s. Readings are held meanwhile.";
    });
  }

  void count_lost(std::size_t readings) {
    tally().drop(
        "overflow",
        [] { return "the database has been unusable for too long, so readings are being lost."; },
        readings);
  }

  void on_end() override {
    const std::scoped_lock lock(mutex_);
    flush(true);
    inbox_.lock()->committing_since = kNever;
  }

  void on_timer() {
    if (!failed()) commit();
  }

  void commit() {
    const std::scoped_lock lock(mutex_);
    try {
      flush(false);
    } catch (const Error& error) {
      if (!live_) throw;
      while (writer_->held() > kMostHeld) count_lost(writer_->drop_oldest());
      timer_.set(LiveClock(gst()).now() + kCommitDelay);
      tally().drop("failed-commit", [&] {
        return std::string(error.what()) + " Readings are held, and it is tried again.";
      });
    }
    inbox_.lock()->committing_since = kNever;
  }

  void flush(bool last) {
    Inbox inbox = std::exchange(*inbox_.lock(), {.committing_since = steady_now()});
    for (auto& [batch, arrival] : inbox.batches) writer_->add(std::move(batch), arrival);
    if (!inbox.jams.empty()) last_alert_ = inbox.jams.back().id;
    for (store::Jam& jam : inbox.jams) writer_->add(std::move(jam));
    if (auto open = jams_ ? jams_->open_jams() : std::nullopt) {
      writer_->set_open_jams(std::move(*open));
    }
    const LiveClock clock(gst());
    writer_->set_live(live_);
    writer_->set_archive(is_archive_);
    writer_->set_correction(clock.correction());
    tally().count("written", writer_->flush(clock.now(), last));
    if (writer_->repeats() > 0) tally().drop("repeats", explain_repeats, writer_->repeats());
    if (!last_alert_.empty()) jams_->settle(std::exchange(last_alert_, {}));
    const store::Misfits& misfits = writer_->misfits();
    if (misfits.count == 0) return;
    tally().drop(
        "misfit", [&] { return misfits.first + " Such readings are left out."; }, misfits.count);
  }

  static std::string explain_repeats() {
    return "the database already has readings with these ids and times, and keeps those. To store "
           "a "
           "new analysis, give it another database. If these are other cameras whose files have "
           "the same names, give each camera's folder.";
  }

  std::atomic<bool> live_ = false;
  std::atomic<bool> is_archive_ = false;
  BlockingQueue<Inbox> inbox_;
  std::optional<JamSource> jams_;
  bool follows_alerts_ = false;
  std::mutex mutex_;        // Guards the two below.
  std::string last_alert_;  // The id of the last that the writer holds.
  std::optional<store::Writer> writer_;
  Timer timer_{*this, [this] { on_timer(); }};
};

}  // namespace

bool register_store_sink(GstPlugin* plugin) {
  return register_element<StoreSink>(plugin, "ldvstoresink", "GstLdvStoreSink");
}

}  // namespace ldv::gst
