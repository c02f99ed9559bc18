// ldvstoresink keeps readings in an SQLite file: the newest of each source, or all of them.
//
// Readings are committed within a second, and at the end of the stream. Other programs may read the
// file meanwhile. If a live stream's database is locked or full, readings are held and tried again,
// with a warning; for a recording that is an error. `retention` removes old ones.
//
//   gst-launch-1.0 -q ldvtestsrc duration=60 ! ldvstoresink database=history.db mode=append

#include "elements/store/store_sink.h"

#include <mutex>
#include <optional>

#include "elements/base/element_type.h"
#include "elements/base/live_clock.h"
#include "elements/base/sink.h"
#include "elements/base/streams.h"
#include "elements/base/timer.h"
#include "store/writer.h"

namespace ldv::gst {
namespace {

constexpr Time kCommitDelay = kSecond;
constexpr std::size_t kFullTransaction = 50'000;
// While a live stream's database is locked or its disk is full.
constexpr std::size_t kMostHeld = 200'000;

class StoreSink : public Configured<Sink, store::WriterSpec> {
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
    type.stats(
        "Readings written, those that did not fit the dataset's type, commits that failed, "
        "and readings lost meanwhile",
        {"written", "misfit", "failed-commit", "overflow"});
  }

  void start() override {
    writer_.emplace(settings());
    live_ = failing_ = false;
    timer_.start();
  }

  void stop() override {
    timer_.stop();
    if (writer_ && writer_->held() > 0 && !failed()) guard([this] { on_end(); });
    writer_.reset();
  }

  void set_playing(bool /*playing*/) override { timer_.reschedule(); }

 private:
  void on_caps(GstCaps* caps) override {
    const std::scoped_lock lock(mutex_);
    live_ = timing_of(caps) != Timing::kRecorded;
    writer_->set_live(live_);
  }

  void on_buffer(GstBuffer* buffer) override {
    const std::scoped_lock lock(mutex_);
    const Time now = LiveClock(gst()).now();
    writer_->add(batch_of<ReadingBatch>(buffer), now);
    if (writer_->held() >= kFullTransaction && !failing_) commit();
    while (failing_ && writer_->held() > kMostHeld) {
      tally().drop(
          "overflow",
          [] { return "the database has been unusable for too long, so readings are being lost."; },
          writer_->drop_oldest());
    }
    timer_.set(now + kCommitDelay);
  }

  void on_end() override {
    const std::scoped_lock lock(mutex_);
    flush(true);
  }

  void on_timer() {
    const std::scoped_lock lock(mutex_);
    if (!failed()) commit();
  }

  void flush(bool last) {
    tally().count("written", writer_->flush(LiveClock(gst()).now(), last));
    const store::Misfits& misfits = writer_->misfits();
    if (misfits.count == 0) return;
    tally().drop(
        "misfit", [&] { return misfits.first + " Such readings are left out."; }, misfits.count);
  }

  void commit() {
    try {
      flush(false);
      failing_ = false;
    } catch (const Error& error) {
      if (!live_) throw;
      failing_ = true;
      tally().drop("failed-commit", [&] {
        return std::string(error.what()) + " Readings are held, and it is tried again.";
      });
      timer_.set(LiveClock(gst()).now() + kCommitDelay);
    }
  }

  std::mutex mutex_;  // Guards the three below, for the streaming thread and the timer's.
  std::optional<store::Writer> writer_;
  bool live_ = false;
  bool failing_ = false;
  Timer timer_{*this, [this] { on_timer(); }};
};

}  // namespace

bool register_store_sink(GstPlugin* plugin) {
  return register_element<StoreSink>(plugin, "ldvstoresink", "GstLdvStoreSink");
}

}  // namespace ldv::gst
