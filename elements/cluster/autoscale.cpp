// ldvautoscale holds a latency agreement around an unmodified keyed pipeline, by running as many
// replicas of it as are needed: as threads, or on machines that run `ldv worker`.
//
// Readings with the same `key` go to one replica. When a key moves, `warm-up` seconds of its past
// are replayed there. When a breach of `max-latency` begins or ends, or the number of replicas
// changes, it posts the element message `ldv-service-level`, with `breached` (boolean), `latency`
// and `max-latency` (double) and `replicas` (uint).
//
//   ldv linear-road --expressways 32 --speed 1 | gst-launch-1.0 -q fdsrc
//     ! ldvparse format=linear-road
//     ! ldvautoscale pipeline=ldvtoll key=source max-latency=1.5 ! ldvenc ! fdsink
//
// The source pad has a task of its own, which alone pushes buffers and the end of the stream.
#include <atomic>
#include <mutex>
#include <optional>

#include "cluster/agreement.h"
#include "cluster/autoscaler.h"
#include "cluster/remote_stage.h"
#include "core/files.h"
#include "elements/base/filter.h"
#include "elements/base/live_clock.h"
#include "elements/base/timer.h"
#include "elements/cluster/bin_stage.h"
#include "elements/cluster/elements.h"
#include "elements/cluster/server_properties.h"

namespace ldv::gst {
namespace {

struct AutoscaleSettings : cluster::ScalingOptions, cluster::ServerOptions {
  AutoscaleSettings() { uri.clear(); }

  std::string pipeline;
  std::string wsla;
  std::string group = "default";
  std::string metrics_file;
};

void check_bounds(const AutoscaleSettings& settings) {
  if (settings.min_replicas <= settings.max_replicas) return;
  throw Error(Error::Kind::kSetting, "min-replicas is above max-replicas.");
}

class Autoscale : public Configured<Filter, AutoscaleSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<Autoscale>& type) {
    type.metadata("Latency agreement", "Filter",
                  "Replicates a keyed pipeline so that its answers come in time");
    type.sink_pad(kReadingsCaps);
    type.src_pad(kReadingsCaps);
    type.property("pipeline", &Settings::pipeline,
                  "The stage, as for gst-launch-1.0. It takes readings and gives readings");
    type.property("key", &Settings::key,
                  "source, or an attribute. Readings with the same value of it go to one replica");
    type.property("max-latency", &Settings::max_latency, kPositiveDuration,
                  "Seconds within which a reading must be answered");
    type.property("wsla", &Settings::wsla, "A WSLA document that gives max-latency instead");
    type.property(
        "warm-up", &Settings::warm_up, kDuration,
        "Seconds of a key's data that the stage remembers, and that are replayed when it moves");
    type.property("cool-down", &Settings::cool_down, kDuration,
                  "Seconds of low load before a replica is removed");
    type.property("min-replicas", &Settings::min_replicas, {1, 256}, "The fewest replicas",
                  Change::kWhilePlaying);
    type.property("max-replicas", &Settings::max_replicas, {1, 256}, "The most replicas",
                  Change::kWhilePlaying);
    type.property("max-bytes", &Settings::max_bytes, {1, 1e13},
                  "How much input may be kept, for warm-up and while it waits");
    describe_server(
        type,
        "NATS servers through which to use ldv worker processes; unset, replicas are threads");
    type.property("group", &Settings::group, "The group of those workers");
    type.property("metrics-file", &Settings::metrics_file,
                  "A file of Prometheus metrics to rewrite each second");
    type.custom_property(
        g_param_spec_uint("replicas", "replicas", "How many replicas answer now", 0, G_MAXUINT, 0,
                          GParamFlags(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)),
        [](Element& self, GValue* value) {
          const auto run = static_cast<Autoscale&>(self).run_.load();
          g_value_set_uint(value, run ? run->scaler.replicas() : 0);
        });
    type.stats("Breaches, moves, and what hindered them",
               {"breaches", "grown", "shrunk", "lost-replicas", "no-free-worker", "over-max-bytes",
                "no-key"});
  }

  void start() override {
    Settings chosen = settings();
    check_bounds(chosen);
    if (!chosen.wsla.empty())
      chosen.max_latency = to_seconds(cluster::read_agreement_file(chosen.wsla));
    if (chosen.uri.empty() || chosen.pipeline.empty()) make_bin_stage(chosen.pipeline);
    run_ = std::make_shared<Run>(*this, chosen);
    bounds_ = {chosen.min_replicas, chosen.max_replicas};
    flow_ = GST_FLOW_OK;
    reported_ = {.replicas = chosen.min_replicas};
    timer_.start();
  }

  void interrupt() override {
    if (const auto run = run_.load()) run->interrupt();
  }

  void stop() override {
    interrupt();
    timer_.stop();
    gst_pad_stop_task(outlet().pad());
    run_.store(nullptr);
    Filter::stop();
  }

  void set_playing(bool playing) override {
    playing_ = playing;
    if (playing) timer_.set(now() + kSecond);
    timer_.reschedule();
  }

 private:
  struct Run {
    Run(Autoscale& self, const Settings& chosen)
        : settings(chosen),
          remote(
              chosen.uri.empty()
                  ? nullptr
                  : std::make_unique<cluster::RemoteStages>(
                        cluster::WorkerPool{chosen, chosen.group, chosen.pipeline}, self.tally())),
          scaler(
              chosen,
              [this](bool to_grow) {
                return remote ? remote->make(to_grow) : make_bin_stage(settings.pipeline);
              },
              [&self] { return self.now(); }, self.tally()) {}

    void interrupt() {
      scaler.interrupt();
      if (remote) remote->interrupt();
    }

    const Settings settings;
    const std::unique_ptr<cluster::RemoteStages> remote;
    cluster::Autoscaler scaler;
  };

  Time now() const { return LiveClock(gst()).now(); }

  void reconfigure(const Settings& changed) override {
    check_bounds(changed);
    const std::scoped_lock lock(bounds_mutex_);
    bounds_ = {changed.min_replicas, changed.max_replicas};
    if (const auto run = run_.load()) run->scaler.set_bounds(bounds_.first, bounds_.second);
  }

  void on_caps(GstCaps* caps) override {
    live_ = timing_of(caps) != Timing::kRecorded;
    outlet().set_caps(make_caps(kReadingsCaps, live_ ? Timing::kReceipt : Timing::kRecorded));
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    start_task();
    const auto batch = batch_of<ReadingBatch>(buffer.get());
    const bool taken = run_.load()->scaler.add(batch, arrival_of(*batch, buffer.get()), live_);
    return taken || flow_ != GST_FLOW_OK ? flow_.load() : GST_FLOW_FLUSHING;
  }

  // Latency counts from when a live reading entered the pipeline, or the log before it.
  Time arrival_of(const ReadingBatch& batch, GstBuffer* buffer) const {
    if (batch.log_time != kNoTime) return std::min(batch.log_time, now());
    const GstClockTime running = running_time();
    if (!live_ || !GST_CLOCK_TIME_IS_VALID(running) || GST_BUFFER_PTS(buffer) > running)
      return now();
    return now() - static_cast<Time>(GST_TIME_AS_USECONDS(running - GST_BUFFER_PTS(buffer)));
  }

  bool on_event(Handle<GstEvent> event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS && !failed()) {
      end_seqnum_ = gst_event_get_seqnum(event.get());
      start_task();
      run_.load()->scaler.end();
      return true;
    }
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_START) interrupt();
    return Filter::on_event(std::move(event));
  }

  void on_flush() override {
    interrupt();
    gst_pad_stop_task(outlet().pad());
    Settings chosen = run_.load()->settings;
    const std::scoped_lock lock(bounds_mutex_);
    std::tie(chosen.min_replicas, chosen.max_replicas) = bounds_;
    run_ = std::make_shared<Run>(*this, chosen);
    flow_ = GST_FLOW_OK;
  }

  void start_task() {
    if (flow_ != GST_FLOW_OK || gst_pad_get_task_state(outlet().pad()) == GST_TASK_STARTED) return;
    const GstTaskFunction loop = [](gpointer data) {
      auto& self = *static_cast<Autoscale*>(data);
      self.flow_ = self.guard(GST_FLOW_ERROR, [&] { return self.push_next(); });
      if (self.flow_ == GST_FLOW_OK) return;
      self.interrupt();
      gst_pad_pause_task(self.outlet().pad());
    };
    gst_pad_start_task(outlet().pad(), loop, this, nullptr);
  }

  GstFlowReturn push_next() {
    const auto output = run_.load()->scaler.take();
    if (!output) return GST_FLOW_FLUSHING;
    for (const auto& batch : output->batches) {
      auto buffer = wrap_batch(batch, typeid(ReadingBatch));
      if (live_) GST_BUFFER_PTS(buffer.get()) = outlet().pts_now();
      const GstFlowReturn flow = outlet().push(std::move(buffer));
      // Upstream may have ended already, and then nobody else would say so.
      if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
        GST_ELEMENT_FLOW_ERROR(gst(), flow);
      if (flow != GST_FLOW_OK) return flow;
    }
    if (!output->last) return GST_FLOW_OK;
    outlet().end(end_seqnum_);
    return GST_FLOW_EOS;
  }

  void steer() {
    const auto run = run_.load();
    if (!playing_ || !run) return;
    timer_.set(now() + kSecond);
    const cluster::Autoscaler::Status status = run->scaler.steer();
    const double bound = run->settings.max_latency;
    if (status.breached && !reported_.breached) {
      tally().drop("breaches", [&] {
        return "latency is " + to_text(std::round(to_seconds(status.latency) * 100) / 100) +
               " s, over the agreed " + to_text(bound) + " s.";
      });
    }
    const auto before = std::exchange(reported_, status);
    // First, so that whoever hears the message finds the file up to date.
    if (!run->settings.metrics_file.empty()) write_metrics(run->settings);
    if (status.breached != before.breached || status.replicas != before.replicas) {
      GstStructure* fields = gst_structure_new(
          "ldv-service-level", "breached", G_TYPE_BOOLEAN, static_cast<gboolean>(status.breached),
          "latency", G_TYPE_DOUBLE, to_seconds(status.latency), "max-latency", G_TYPE_DOUBLE, bound,
          "replicas", G_TYPE_UINT, status.replicas, nullptr);
      post_message(own(fields));
    }
  }

  void write_metrics(const Settings& chosen) {
    try {
      replace_file(chosen.metrics_file,
                   cluster::metrics_of(name(), reported_, chosen.max_latency, tally()["breaches"]),
                   Sync::kNo);
    } catch (const Error& error) {
      tally().drop("metrics-not-saved",
                   [&] { return std::string("metrics-file: ") + error.what(); });
    }
  }

  std::atomic<std::shared_ptr<Run>> run_;
  std::recursive_mutex bounds_mutex_;  // Guards the next, and keeps a flush from missing a change.
  std::pair<unsigned, unsigned> bounds_;  // On replicas.
  std::atomic<GstFlowReturn> flow_ = GST_FLOW_OK;
  std::atomic<guint32> end_seqnum_ = GST_SEQNUM_INVALID;
  std::atomic<bool> live_ = false;
  std::atomic<bool> playing_ = false;
  cluster::Autoscaler::Status reported_;  // For the timer's thread.
  Timer timer_{*this, [this] { steer(); }};
};

}  // namespace

bool register_autoscale(GstPlugin* plugin) {
  return register_element<Autoscale>(plugin, "ldvautoscale", "GstLdvAutoscale");
}

}  // namespace ldv::gst
