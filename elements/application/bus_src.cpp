// ldvbussrc gives a reading for each element message called `message` that is posted in its
// pipeline, so that any analyser can feed a view.
//
// The message's fields are flattened as in JSON: the first item of level's array `rms` is `rms.0`.
// The source is the name of the element that posted it, unless `source-field` is set. Readings are
// timed by receipt, and `time` is the Unix time of posting unless the message has its own.
//
// The stream ends when the pipeline's other streams have. It does not make the pipeline live, and
// the application still gets every message. One that a sync handler drops is not seen here.
//
//   gst-launch-1.0 -q audiotestsrc num-buffers=50 ! level name=hall ! fakesink
//     ldvbussrc message=level value-field=rms.0 ! ldvwindow ! ldvf1 ! ldvnotifysink

#include <absl/strings/str_join.h>

#include <atomic>
#include <mutex>
#include <set>

#include "elements/application/elements.h"
#include "elements/application/other_streams.h"
#include "elements/application/structure_source.h"
#include "elements/base/live_clock.h"
#include "elements/base/structures.h"
#include "elements/format/parse_properties.h"

namespace ldv::gst {
namespace {

// A bin keeps its sinks' EOS messages to itself, and may gain sinks at any time. So the pipeline is
// looked at when no message has come for this long.
constexpr Time kLookForEndAfter = kSecond / 10;
constexpr std::size_t kMostOtherNames = 8;

struct BusSrcSettings : format::ParseOptions {
  std::string message;
};

class BusSrc : public Configured<StructureSource, BusSrcSettings> {
 public:
  using Configured::Configured;

  static void install(GstElementClass* klass) {
    Source::install(klass);
    auto* base_class = GST_BASE_SRC_CLASS(klass);
    base_class->is_seekable = [](GstBaseSrc*) -> gboolean { return TRUE; };
    base_class->do_seek = [](GstBaseSrc* src, GstSegment*) -> gboolean {
      of<BusSrc>(src).inbox().lock()->ended = false;
      return TRUE;
    };
    base_class->event = [](GstBaseSrc* src, GstEvent* event) -> gboolean {
      return GST_EVENT_TYPE(event) == GST_EVENT_SEEK ? of<BusSrc>(src).follow_seek(event)
                                                     : parent_class()->event(src, event);
    };
  }

  static void describe(ElementClass<BusSrc>& type) {
    type.metadata("Readings from the bus", "Generic/Source",
                  "Gives a reading for each element message of one name in its pipeline");
    type.src_pad(std::string(kReadingsCaps) + ", timing=receipt");
    type.property("message", &Settings::message, "The name of the messages, such as level");
    describe_field_properties(type,
                              "The field that names the source (unset: the name of the "
                              "element that posted the message)");
    type.stats("Readings given, and messages skipped by cause",
               {"readings", "no-source", "bad-time", "bad-seq", "over-limit", "overflow"});
  }

  // From READY on, since another source may start before this one does.
  void set_ready(bool ready) override {
    if (const auto bus = std::move(bus_)) {
      g_signal_handler_disconnect(bus.get(), handler_);
      gst_bus_disable_sync_message_emission(bus.get());
    }
    if (ready) bus_ = find_bus();
    if (!bus_) return;
    // A message may be on its way while the element goes.
    auto* self = new GWeakRef;
    g_weak_ref_init(self, gst());
    const GClosureNotify forget = [](gpointer reference, GClosure*) {
      g_weak_ref_clear(static_cast<GWeakRef*>(reference));
      delete static_cast<GWeakRef*>(reference);
    };
    handler_ = g_signal_connect_data(bus_.get(), "sync-message::element", G_CALLBACK(on_message),
                                     self, forget, GConnectFlags{});
    gst_bus_enable_sync_message_emission(bus_.get());
  }

  void start() override {
    Settings chosen = settings();
    if (chosen.message.empty()) {
      throw Error(
          Error::Kind::kSetting,
          "no message is set. Name one, as in message=level; gst-launch-1.0 -m shows them.");
    }
    if (chosen.time_field.empty()) chosen.time_field = "time";
    if (find_bus() != bus_) set_ready(true);  // It was made ready outside its pipeline.
    seek_seqnum_ = GST_SEQNUM_INVALID;
    begin(chosen, Timing::kReceipt);
  }

  void stop() override {
    StructureSource::stop();
    has_heard_ = false;
    const std::scoped_lock lock(mutex_);
    other_names_.clear();
  }

 private:
  static GstBaseSrcClass* parent_class() {
    return GST_BASE_SRC_CLASS(g_type_class_peek(GST_TYPE_PUSH_SRC));
  }

  Handle<GstBus> find_bus() const { return own(gst_element_get_bus(pipeline_of(gst()).get())); }

  static void on_message(GstBus* /*bus*/, GstMessage* message, GWeakRef* reference) {
    const auto element = own(static_cast<GstElement*>(g_weak_ref_get(reference)));
    if (!element || gst_message_get_structure(message) == nullptr) return;
    auto& self = of<BusSrc>(element.get());
    self.guard([&] { self.hear(message); });
  }

  void hear(GstMessage* message) {
    const Settings chosen = settings();
    const GstStructure* posted = gst_message_get_structure(message);
    if (!gst_structure_has_name(posted, chosen.message.c_str())) {
      return pass_over(gst_structure_get_name(posted));
    }
    has_heard_ = true;
    auto fields = own(gst_structure_copy(posted));
    if (chosen.source_field.empty() && GST_MESSAGE_SRC(message) != nullptr) {
      const auto poster = own(gst_object_get_name(GST_MESSAGE_SRC(message)));
      gst_structure_set(fields.get(), "source", G_TYPE_STRING, poster.get(), nullptr);
    }
    if (!gst_structure_has_field(posted, "time")) {
      set_field(fields.get(), "time", to_seconds(LiveClock(gst()).corrected_now()));
    }
    if (const auto queue = inbox().lock(); queue->waiting.size() < kMostWaiting) {
      return queue->waiting.push_back(std::move(fields));
    }
    count_overflow();
  }

  void pass_over(const std::string& other_name) {
    log().debug([&] { return "passed over a message called " + other_name; });
    const std::scoped_lock lock(mutex_);
    if (other_names_.size() < kMostOtherNames) other_names_.insert(other_name);
  }

  Time patience() const override { return kLookForEndAfter; }

  void on_silence() override {
    if (!other_streams_have_ended(gst())) return;
    inbox().lock()->ended = true;
    if (has_heard_) return;
    std::unique_lock lock(mutex_);
    const std::string others = absl::StrJoin(other_names_, ", ");
    lock.unlock();
    warn("no element posted a message called \"" + settings().message + "\". " +
         (others.empty() ? "Some post only with post-messages=true."
                         : "Set message to one of those that were posted: " + others + '.'));
  }

  // There is no position here, but a pipeline's seek fails if any source refuses it. One that
  // flushes starts the stream again, as it does the others.
  gboolean follow_seek(GstEvent* seek) {
    GstSeekFlags flags = GST_SEEK_FLAG_NONE;
    gst_event_parse_seek(seek, nullptr, nullptr, &flags, nullptr, nullptr, nullptr, nullptr);
    const guint32 seqnum = gst_event_get_seqnum(seek);
    if ((flags & GST_SEEK_FLAG_FLUSH) == 0 || seek_seqnum_.exchange(seqnum) == seqnum) return TRUE;
    const auto restart = own(gst_event_new_seek(1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                                GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_NONE, 0));
    gst_event_set_seqnum(restart.get(), seqnum);
    return parent_class()->event(base_src(), restart.get());
  }

  guint32 seek_seqnum() const override { return seek_seqnum_; }

  Handle<GstBus> bus_;
  gulong handler_ = 0;
  std::atomic<guint32> seek_seqnum_ = GST_SEQNUM_INVALID;
  std::atomic<bool> has_heard_ = false;
  std::mutex mutex_;  // Guards `other_names_`.
  std::set<std::string> other_names_;
};

}  // namespace

bool register_bus_src(GstPlugin* plugin) {
  return register_element<BusSrc>(plugin, "ldvbussrc", "GstLdvBusSrc");
}

}  // namespace ldv::gst
