// ldvappsrc gives the readings that the application pushes, each as a GstStructure.
//
// The structure's name does not matter. Its fields are read as those of a JSON object are:
// `source` names the source, `value`, `time` (seconds) and `seq` are optional, and the others
// become attributes. One that is no reading is skipped, with a warning.
//
// Action signals, for any thread. Both return a GstFlowReturn:
//   push-reading (GstStructure)  Copies and queues it. EOS after the end, FLUSHING once the element
//                                has stopped, and ERROR if it was lost.
//   end-of-stream ()             Ends the stream after what has been pushed.
//
// It is live by default, and push-reading then never waits. With is-live=false the readings are a
// recording that goes by their `time`, and push-reading waits while 100,000 are queued.
//
//   pipeline = gst_parse_launch("ldvappsrc name=in ! ldvwindow ! ldvf1 ! ldvnotifysink", NULL);
//   g_signal_emit_by_name(in, "push-reading", reading, &flow);

#include "elements/application/elements.h"
#include "elements/application/structure_source.h"
#include "elements/format/parse_properties.h"

namespace ldv::gst {
namespace {

// How soon a push that waits notices that the pipeline has failed.
constexpr Time kLookForFailureEvery = kSecond / 10;

struct AppSrcSettings : format::ParseOptions {
  bool is_live = true;
};

class AppSrc : public Configured<StructureSource, AppSrcSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<AppSrc>& type) {
    type.metadata("Readings from the application", "Generic/Source",
                  "Gives the readings that the application pushes as structures");
    type.src_pad(kReadingsCaps);
    type.property("is-live", &Settings::is_live,
                  "Whether readings count from when they come, and not as a recording that goes "
                  "by their time");
    describe_field_properties(type);
    type.stats("Readings given, and those skipped by cause",
               {"readings", "no-source", "bad-time", "bad-seq", "over-limit", "overflow"});
    const GType self = G_TYPE_FROM_CLASS(type.klass());
    const auto action = static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION);
    g_signal_new_class_handler("push-reading", self, action, G_CALLBACK(push_reading), nullptr,
                               nullptr, nullptr, GST_TYPE_FLOW_RETURN, 1,
                               GST_TYPE_STRUCTURE | G_SIGNAL_TYPE_STATIC_SCOPE);
    g_signal_new_class_handler("end-of-stream", self, action, G_CALLBACK(end_of_stream), nullptr,
                               nullptr, nullptr, GST_TYPE_FLOW_RETURN, 0);
  }

  void start() override {
    const Settings chosen = settings();
    gst_base_src_set_live(base_src(), chosen.is_live);
    begin(chosen, chosen.is_live ? Timing::kReceipt : Timing::kRecorded);
  }

 private:
  static GstFlowReturn push_reading(GstElement* element, const GstStructure* reading) {
    g_return_val_if_fail(reading != nullptr, GST_FLOW_ERROR);
    auto& self = of<AppSrc>(element);
    return self.guard(GST_FLOW_ERROR, [&] { return self.push(own(gst_structure_copy(reading))); });
  }

  static GstFlowReturn end_of_stream(GstElement* element) {
    const auto queue = of<AppSrc>(element).inbox().lock();
    if (queue->stopped) return GST_FLOW_FLUSHING;
    queue->ended = true;
    return GST_FLOW_OK;
  }

  GstFlowReturn push(Handle<GstStructure> reading) {
    do {
      const Time longest_wait = may_wait() ? kLookForFailureEvery : 0;
      auto queue = inbox().lock();
      const auto has_room = [&] { return queue->waiting.size() < kMostWaiting; };
      queue.wait_uninterrupted(has_room, longest_wait);
      if (queue->stopped) return GST_FLOW_FLUSHING;
      if (queue->ended) return GST_FLOW_EOS;
      if (has_room()) {
        queue->waiting.push_back(std::move(reading));
        return GST_FLOW_OK;
      }
    } while (may_wait());
    count_overflow();
    return GST_FLOW_ERROR;
  }

  // Only a recording waits for room, and only while something may yet make some.
  bool may_wait() const {
    const GstFlowReturn flow = gst_pad_get_last_flow_return(GST_BASE_SRC_PAD(gst()));
    return started() && !failed() && !gst_base_src_is_live(base_src()) &&
           (flow == GST_FLOW_OK || flow == GST_FLOW_FLUSHING);
  }
};

}  // namespace

bool register_app_src(GstPlugin* plugin) {
  return register_element<AppSrc>(plugin, "ldvappsrc", "GstLdvAppSrc");
}

}  // namespace ldv::gst
