#include "elements/cluster/bin_stage.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "core/error.h"
#include "elements/base/streams.h"

namespace ldv::gst {
namespace {

// Sent after the input. When it comes out, so has all that the input gave, even behind a queue.
constexpr const char* kMarker = "ldv-stage-marker";

template <typename T>
Handle<T> sunk(T* floating) {
  return own(static_cast<T*>(gst_object_ref_sink(floating)));
}

class BinStage : public cluster::Stage {
 public:
  explicit BinStage(const std::string& description) {
    GError* error = nullptr;
    GstElement* bin = gst_parse_bin_from_description_full(description.c_str(), TRUE, nullptr,
                                                          GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (bin == nullptr)
      throw Error(Error::Kind::kSetting, std::string("pipeline: ") + own(error)->message);
    gst_bin_add(GST_BIN(pipeline_.get()), bin);
    gst_pad_link_full(in_.get(), pad_of(bin, "sink", "take").get(), GST_PAD_LINK_CHECK_NOTHING);
    gst_pad_link_full(pad_of(bin, "src", "give").get(), out_.get(), GST_PAD_LINK_CHECK_NOTHING);
    gst_pad_set_element_private(out_.get(), this);
    gst_pad_set_chain_function(out_.get(), on_buffer);
    gst_pad_set_event_function(out_.get(), on_event);
    gst_pad_set_query_function(out_.get(), on_query);
    gst_bus_set_sync_handler(own(gst_element_get_bus(pipeline_.get())).get(), on_message, this,
                             nullptr);
  }
  BinStage(const BinStage&) = delete;
  BinStage& operator=(const BinStage&) = delete;

  ~BinStage() override {
    gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
    for (GstPad* pad : {in_.get(), out_.get()}) gst_pad_set_active(pad, FALSE);
  }

  void start() {
    for (GstPad* pad : {in_.get(), out_.get()}) gst_pad_set_active(pad, TRUE);
    if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
      fail();
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(in_.get(), gst_event_new_stream_start("ldv-stage"));
    gst_pad_push_event(in_.get(), gst_event_new_caps(caps_.get()));
    gst_pad_push_event(in_.get(), gst_event_new_segment(&segment));
  }

  cluster::Batches process(const cluster::Batches& input, bool last) override {
    for (const auto& batch : input) {
      if (gst_pad_push(in_.get(), wrap_batch(batch, typeid(ReadingBatch)).release()) != GST_FLOW_OK)
        fail();
    }
    gst_pad_push_event(in_.get(), last ? gst_event_new_eos()
                                       : gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM,
                                                              gst_structure_new_empty(kMarker)));
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return done_ || error_; });
    if (error_) throw Error(Error::Kind::kInput, *error_);
    done_ = false;
    return std::exchange(output_, {});
  }

 private:
  static BinStage& of(GstPad* pad) {
    return *static_cast<BinStage*>(gst_pad_get_element_private(pad));
  }

  Handle<GstPad> pad_of(GstElement* bin, const char* name, const char* verb) const {
    auto pad = own(gst_element_get_static_pad(bin, name));
    if (pad &&
        gst_caps_can_intersect(own(gst_pad_query_caps(pad.get(), nullptr)).get(), caps_.get())) {
      return pad;
    }
    throw Error(Error::Kind::kSetting,
                std::string("pipeline must ") + verb + " readings, as ldvtoll does.");
  }

  [[noreturn]] void fail() {
    const std::scoped_lock lock(mutex_);
    throw Error(Error::Kind::kInput, error_.value_or("pipeline takes no more readings."));
  }

  template <typename Change>
  void change(Change&& make) {
    const std::scoped_lock lock(mutex_);
    make();
    changed_.notify_all();
  }

  static GstFlowReturn on_buffer(GstPad* pad, GstObject* /*parent*/, GstBuffer* buffer) {
    BinStage& self = of(pad);
    try {
      auto batch = batch_of<ReadingBatch>(own(buffer).get());
      if (batch->size() > 0) self.change([&] { self.output_.push_back(std::move(batch)); });
      return GST_FLOW_OK;
    } catch (const std::exception&) {
      self.change([&] { self.error_ = "pipeline must give readings, as ldvtoll does."; });
      return GST_FLOW_ERROR;
    }
  }

  static gboolean on_event(GstPad* pad, GstObject* /*parent*/, GstEvent* event) {
    const auto owned = own(event);
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS || gst_event_has_name(event, kMarker)) {
      of(pad).change([&] { of(pad).done_ = true; });
    }
    return TRUE;
  }

  static gboolean on_query(GstPad* /*pad*/, GstObject* /*parent*/, GstQuery* query) {
    if (GST_QUERY_TYPE(query) != GST_QUERY_ACCEPT_CAPS) return FALSE;
    gst_query_set_accept_caps_result(query, TRUE);
    return TRUE;
  }

  // Our elements print their warnings themselves.
  static GstBusSyncReply on_message(GstBus* /*bus*/, GstMessage* message, gpointer data) {
    auto& self = *static_cast<BinStage*>(data);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      GError* error = nullptr;
      gst_message_parse_error(message, &error, nullptr);
      const std::string text =
          std::string(GST_MESSAGE_SRC_NAME(message)) + ": " + own(error)->message;
      self.change([&] { self.error_ = self.error_.value_or(text); });
    }
    gst_message_unref(message);
    return GST_BUS_DROP;
  }

  const Handle<GstCaps> caps_ = make_caps(kReadingsCaps, Timing::kRecorded);
  const Handle<GstPad> in_ = sunk(gst_pad_new("in", GST_PAD_SRC));
  const Handle<GstPad> out_ = sunk(gst_pad_new("out", GST_PAD_SINK));
  const Handle<GstElement> pipeline_ = sunk(gst_pipeline_new(nullptr));
  std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  cluster::Batches output_;
  bool done_ = false;
  std::optional<std::string> error_;
};

}  // namespace

std::unique_ptr<cluster::Stage> make_bin_stage(const std::string& description) {
  if (description.empty()) {
    throw Error(Error::Kind::kSetting,
                "set pipeline to the stage to replicate, such as \"ldvtoll\".");
  }
  auto stage = std::make_unique<BinStage>(description);
  stage->start();
  return stage;
}

}  // namespace ldv::gst
