// ldvnatssink publishes readings, or its part of a view, to a stream of NATS JetStream.
//
// A stream that is missing is created, with `replicas`, `partitions` and `retention`. If no server
// answers at the start, that is an error; later it tries again for ever. Up to `max-bytes` wait
// meanwhile, and past that a recording is held up and live readings are dropped.
//
//   gst-launch-1.0 -q -e ldvtestsrc is-live=true ! ldvnatssink stream=roads replicas=3
//
// The streaming thread and the timer's both hold the sink pad's stream lock while they write.
#include <mutex>
#include <optional>

#include "cluster/log_writer.h"
#include "cluster/shared_view.h"
#include "elements/base/live_clock.h"
#include "elements/base/sink.h"
#include "elements/base/streams.h"
#include "elements/base/timer.h"
#include "elements/cluster/elements.h"
#include "elements/cluster/server_properties.h"

namespace ldv::gst {
namespace {

// A reader keeps a row for this many key intervals, which outlasts an election.
constexpr int kRepeatsInALease = 3;

struct NatsSinkSettings : cluster::WriterOptions {
  double key_interval = 10;
};

class NatsSink : public Configured<Sink, NatsSinkSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<NatsSink>& type) {
    type.metadata("NATS writer", "Sink/Network",
                  "Publishes readings or a view to NATS JetStream, acknowledged and read once");
    type.sink_pad(std::string(kReadingsCaps) + "; " + kViewCaps);
    describe_server(type, kServersBlurb);
    type.property("stream", &Settings::stream, "The stream's name. It is created if it is missing");
    type.property("replicas", &Settings::replicas, {1, 5},
                  "On how many nodes a new stream is kept");
    type.property(
        "partitions", &Settings::partitions, {0, cluster::kMostPartitions},
        "Into how many parts readings are split by source (0 = as the stream has it, or 1)");
    type.property("retention", &Settings::retention, {1, 1e9},
                  "Seconds for which a new stream keeps a message");
    type.property("drain-timeout", &Settings::drain_timeout, kPositiveDuration,
                  "Seconds without an acknowledgement after which a recording, or the end of a "
                  "live stream, fails");
    type.property(
        "max-bytes", &Settings::max_bytes, {1, 1e12},
        "How much may wait for NATS. Past it, a recording waits and live readings are dropped");
    type.property(
        "key-interval", &Settings::key_interval, {0.1, 1e6},
        "Seconds between repeats of a view's rows. Readers drop them after three missed ones");
    type.stats("Readings acknowledged, attempts that failed, and readings dropped by cause",
               {"sent", "failed-attempt", "over-max-bytes", "too-large", "undelivered"});
  }

  void start() override {
    key_interval_ = from_seconds(settings().key_interval);
    auto writer = std::make_unique<cluster::LogWriter>(settings(), tally());
    const std::scoped_lock lock(mutex_);
    writer_ = std::move(writer);
    timer_.start();
  }

  void stop() override {
    set_unlocked(true);
    timer_.stop();
    rows_.reset();
    std::unique_lock lock(mutex_);
    const auto writer = std::move(writer_);
    lock.unlock();
  }

  void set_playing(bool /*playing*/) override { timer_.reschedule(); }

 private:
  void on_caps(GstCaps* caps) override {
    const bool is_view = has_type(caps, kViewCaps);
    writer_->begin({.live = timing_of(caps) != Timing::kRecorded,
                    .lease = is_view ? kRepeatsInALease * key_interval_ : 0});
    if (!is_view || rows_) return;
    rows_.emplace();
    repeat();
  }

  void on_buffer(GstBuffer* buffer) override {
    if (!rows_) return writer_->write(batch_of<ReadingBatch>(buffer));
    write(rows_->follow(*batch_of<ViewBatch>(buffer)));
    if (rows_->lost()) request_key_frame(sink_pad());
  }

  void on_end() override { writer_->drain(); }

  void set_unlocked(bool unlocked) override {
    const std::scoped_lock lock(mutex_);
    if (writer_) writer_->set_interrupted(unlocked);
  }

  void repeat() {
    const StreamLock lock(sink_pad());
    write(rows_->repeat());
    timer_.set(LiveClock(gst()).now() + key_interval_);
  }

  void write(std::vector<ReadingBatch> batches) {
    for (ReadingBatch& batch : batches) {
      writer_->write(std::make_shared<const ReadingBatch>(std::move(batch)));
    }
  }

  std::mutex mutex_;  // Keeps `writer_` alive for set_unlocked(), which any thread may call.
  std::unique_ptr<cluster::LogWriter> writer_;
  std::optional<cluster::RowSender> rows_;
  Time key_interval_ = 0;
  Timer timer_{*this, [this] { repeat(); }};
};

}  // namespace

bool register_nats_sink(GstPlugin* plugin) {
  return register_element<NatsSink>(plugin, "ldvnatssink", "GstLdvNatsSink");
}

}  // namespace ldv::gst
