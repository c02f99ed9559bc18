// ldvnatssrc reads what ldvnatssink has published: readings, stamped with the log's own times, or
// the merged rows of a view.
//
// It is live, and gives each reading once, also across a server's failure. It first reads `rewind`
// seconds of the past, which should be the window's ttl. With follow=false the stream ends once it
// has caught up.
//
//   gst-launch-1.0 -q ldvnatssrc stream=roads rewind=600 ! ldvwindow ttl=600 ! ldvf1
//     ! ldvnotifysink
#include <atomic>
#include <deque>
#include <optional>

#include "cluster/log_reader.h"
#include "cluster/payloads.h"
#include "cluster/shared_view.h"
#include "elements/base/key_requests.h"
#include "elements/base/source.h"
#include "elements/base/streams.h"
#include "elements/cluster/elements.h"
#include "elements/cluster/server_properties.h"

namespace ldv::gst {
namespace {

struct NatsSrcSettings : cluster::ReaderOptions {
  bool follow = true;
};

class NatsSrc : public Configured<Source, NatsSrcSettings> {
 public:
  explicit NatsSrc(GstElement* element) : Configured(element) {
    gst_base_src_set_live(base_src(), TRUE);
    const GstPadProbeCallback on_event = [](GstPad*, GstPadProbeInfo* info, gpointer self) {
      if (asks_for_key_frame(GST_PAD_PROBE_INFO_EVENT(info))) {
        static_cast<NatsSrc*>(self)->key_requests_.add();
      }
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(GST_BASE_SRC_PAD(element), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, on_event, this,
                      nullptr);
  }

  static void describe(ElementClass<NatsSrc>& type) {
    type.metadata("NATS reader", "Source/Network",
                  "Reads readings or a view from NATS JetStream, with no gap and no repeat");
    type.src_pad(std::string(kReadingsCaps) + ", timing=logged; " + kViewCaps + ", timing=logged");
    describe_server(type, kServersBlurb);
    type.property("stream", &Settings::stream,
                  "The stream's name. It is waited for if it is missing");
    type.property("partition", &Settings::partition, {-1, cluster::kMostPartitions - 1},
                  "Only this part of the sources, from 0 (-1 = all)");
    type.property("rewind", &Settings::rewind, kDuration,
                  "Seconds of the past to read first. Make it the window's ttl");
    type.property("follow", &Settings::follow,
                  "Wait for more. If false, the stream ends once it has caught up");
    type.stats(
        "Messages read, attempts that failed, and what was lost or skipped by cause",
        {"messages", "repeats", "failed-attempt", "missed-messages", "bad-message", "lapsed-rows"});
  }

  void start() override {
    key_requests_.clear();
    run_.emplace(settings(), tally());
  }
  void stop() override { run_.reset(); }

 private:
  struct Run {
    Run(const Settings& chosen, Tally& tally)
        : settings(chosen), reader(chosen, tally), unpacker(tally) {}

    const Settings settings;
    cluster::LogReader reader;
    cluster::Unpacker unpacker;
    std::optional<cluster::RowMerger> rows;  // For a view.
    std::deque<Handle<GstBuffer>> ready;
    bool caught_up = false;
  };

  Handle<GstCaps> choose_caps(Handle<GstCaps> allowed) override {
    auto readings = make_caps(kReadingsCaps, Timing::kLogged);
    auto view = make_caps(kViewCaps, Timing::kLogged);
    const auto& layout = run_->reader.layout();
    const bool is_view =
        !gst_caps_can_intersect(allowed.get(), readings.get()) ||
        (layout && layout->is_view && gst_caps_can_intersect(allowed.get(), view.get()));
    if (is_view && !run_->rows) run_->rows.emplace();
    return run_->rows ? std::move(view) : std::move(readings);
  }

  void set_unlocked(bool unlocked) override { unlocked_ = unlocked; }

  GstFlowReturn create(Handle<GstBuffer>& buffer) override {
    open_stream();
    while (run_->ready.empty()) {
      if (run_->caught_up && !run_->settings.follow) return GST_FLOW_EOS;
      if (unlocked_) return GST_FLOW_FLUSHING;
      read();
      if (run_->rows && key_requests_.take()) add(run_->rows->view().key());
    }
    buffer = std::move(run_->ready.front());
    run_->ready.pop_front();
    return GST_FLOW_OK;
  }

  void read() {
    const std::string& stream = run_->settings.stream;
    const auto entry = run_->reader.next();
    if (run_->reader.is_missing()) {
      const std::string fault = "the stream " + stream + " does not exist";
      if (!run_->settings.follow) throw Error(Error::Kind::kNotFound, fault + '.');
      tally().drop("failed-attempt", [&] { return fault + " yet; waiting for it."; });
    }
    if (const auto& layout = run_->reader.layout()) layout->expect(run_->rows.has_value(), stream);
    if (!entry) return;
    const bool was_caught_up = std::exchange(run_->caught_up, entry->is_last);
    std::vector<ReadingBatch> batches =
        entry->message ? unpack(*entry->message) : std::vector<ReadingBatch>();
    if (run_->rows) return merge(*entry, batches);

    // Even with no readings, a window must hear that it may start its timer.
    if (batches.empty() && run_->caught_up && !was_caught_up) batches.emplace_back();
    for (ReadingBatch& batch : batches) {
      batch.log_time = entry->time;
      batch.caught_up = entry->is_last && &batch == &batches.back();
      add(std::move(batch));
    }
  }

  std::vector<ReadingBatch> unpack(const cluster::Message& message) {
    tally().count("messages");
    try {
      return run_->unpacker.unpack(message.payload());
    } catch (const Error& error) {
      tally().drop("bad-message",
                   [&] { return std::string("skipped a message: ") + error.what(); });
      return {};
    }
  }

  void merge(const cluster::LogReader::Entry& entry, const std::vector<ReadingBatch>& batches) {
    for (const ReadingBatch& batch : batches) {
      const double lease = parse_number(entry.message->header(cluster::kLeaseHeader)).value_or(0);
      run_->rows->apply(batch, entry.time, from_seconds(lease));
    }
    if (const std::size_t lapsed =
            run_->rows->close_instant(entry.message ? entry.time : g_get_real_time())) {
      const auto message = [] { return "dropped rows that their writer has stopped repeating."; };
      tally().drop("lapsed-rows", message, lapsed);
    }
    add(run_->rows->view().take());
  }

  template <typename Batch>
  void add(Batch batch) {
    run_->ready.push_back(to_buffer(std::move(batch), running_time()));
  }

  std::optional<Run> run_;
  std::atomic<bool> unlocked_ = false;
  KeyRequests key_requests_;
};

}  // namespace

bool register_nats_src(GstPlugin* plugin) {
  return register_element<NatsSrc>(plugin, "ldvnatssrc", "GstLdvNatsSrc");
}

}  // namespace ldv::gst
