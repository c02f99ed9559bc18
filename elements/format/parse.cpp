// ldvparse: readings or a view from JSON, CSV, XML, RSS, Atom or our binary format.
//
// The result does not depend on how the buffers are cut. Fields are found by their usual names,
// unless `source-field` and the like say otherwise. The output is a recording if upstream can seek
// in bytes or `sort` is set, and otherwise live.
//
// What cannot be read is skipped, with a warning that gives its line, and counted in `stats`. Input
// with nothing good in it is an error.
//
//   gst-launch-1.0 -q filesrc location=speeds.csv ! ldvparse layout=wide interval=300
//     ! ldvwindow ! ldvf1 ! ldvf2 op=bottom:5 ! ldvnotifysink
#include <optional>

#include "elements/base/filter.h"
#include "elements/base/key_requests.h"
#include "elements/base/timer.h"
#include "elements/format/elements.h"
#include "elements/format/parse_properties.h"
#include "elements/format/puller.h"
#include "format/parser.h"

namespace ldv::gst {
namespace {

// The sink pad's stream lock guards all but the key requests.
class Parse : public Configured<Filter, format::ParseOptions> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<Parse>& type) {
    type.metadata("Readings parser", "Codec/Decoder/Parser",
                  "Makes readings or a view from JSON, CSV, XML, RSS, Atom or ldvenc's output");
    type.sink_pad("ANY");
    type.src_pad(std::string(kReadingsCaps) + "; " + kViewCaps);
    describe_parse_properties(type);
    describe_row_interval(type);
    type.stats("What has been skipped, by cause", parse_causes());
  }

  void start() override {
    format::check_options(settings());
    keys_.clear();
    timer_.start();
  }

  void stop() override {
    timer_.stop();
    on_flush();
    Filter::stop();
  }

 private:
  void on_caps(GstCaps* caps) override {
    for (const char* type : {kReadingsCaps, kWindowCaps, kViewCaps, kFramesCaps}) {
      if (!has_type(caps, type)) continue;
      throw Error(Error::Kind::kSetting, std::string("ldvparse takes bytes, but its input is ") +
                                             type + " already. Leave ldvparse out.");
    }
  }

  bool on_event(Handle<GstEvent> event) override {
    const bool is_segment = GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT;
    const bool handled = Filter::on_event(std::move(event));
    if (is_segment) parser();
    return handled;
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    const MappedBuffer mapped(buffer.get());
    flow_ = GST_FLOW_OK;
    has_input_ = true;
    log().debug([&] { return "reads " + std::to_string(mapped.bytes().size()) + " bytes"; });
    parser().read(mapped.bytes());
    push_key_if_wanted();
    return flow_;
  }

  void on_end() override {
    ended_ = true;
    // A socket that was closed before anybody wrote to it is no fault.
    if (has_input_ || !upstream_is_live()) parser().finish();
    if (type_ == nullptr) announce(takes(kReadingsCaps) ? kReadingsCaps : kViewCaps);
  }

  void on_flush() override {
    parser_.reset();
    type_ = nullptr;
    has_input_ = ended_ = false;
    flow_ = GST_FLOW_OK;
  }

  bool on_upstream_event(Handle<GstEvent> event) override {
    // A source that is pulled from would start to push as well.
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEEK && puller_.pulling()) return false;
    if (!asks_for_key_frame(event.get())) return Filter::on_upstream_event(std::move(event));
    if (!started()) return true;
    keys_.add();
    if (!puller_.pulling()) timer_.set(Timer::kAtOnce);
    return true;
  }

  format::Parser& parser() {
    if (parser_) return *parser_;
    timing_ = settings().sort || upstream_can_seek() ? Timing::kRecorded : Timing::kReceipt;
    parser_.emplace(settings(), timing_ != Timing::kRecorded, tally(),
                    format::Receiver{
                        [this](ReadingBatch batch) { push(kReadingsCaps, std::move(batch)); },
                        [this](ViewBatch batch) { push(kViewCaps, std::move(batch)); },
                        [this] { request_key_frame(sink_pad()); },
                    });
    // If it can be only one of the two, the pipeline need not wait for input to preroll.
    const bool readings = takes(kReadingsCaps);
    if (readings != takes(kViewCaps)) announce(readings ? kReadingsCaps : kViewCaps);
    return *parser_;
  }

  template <typename Batch>
  void push(const char* type, Batch batch) {
    if (flow_ != GST_FLOW_OK) return;
    if (type_ != type) announce(type);
    const GstClockTime pts =
        timing_ == Timing::kRecorded ? GST_CLOCK_TIME_NONE : outlet().pts_now();
    flow_ = outlet().push_batch(std::move(batch), pts);
  }

  void announce(const char* type) {
    if (!takes(type)) {
      throw Error(Error::Kind::kInput,
                  type == kViewCaps
                      ? "the input holds a view, but the next element takes readings. A view needs "
                        "no ldvwindow or ldvf1: link it to ldvf2 or a sink."
                      : "the input holds readings, but the next element takes a view. Put "
                        "ldvwindow ! ldvf1 before it.");
    }
    outlet().set_caps(make_caps(type, timing_));
    type_ = type;
  }

  bool takes(const char* type) {
    const auto caps = own(gst_caps_new_empty_simple(type));
    return !gst_caps_is_empty(own(gst_pad_peer_query_caps(outlet().pad(), caps.get())).get());
  }

  bool upstream_can_seek() const {
    const auto query = own(gst_query_new_seeking(GST_FORMAT_BYTES));
    gboolean seekable = FALSE;
    if (gst_pad_peer_query(sink_pad(), query.get())) {
      gst_query_parse_seeking(query.get(), nullptr, &seekable, nullptr, nullptr);
    }
    return seekable || puller_.pulling();
  }

  bool upstream_is_live() const {
    const auto query = own(gst_query_new_latency());
    gboolean live = FALSE;
    if (gst_pad_peer_query(sink_pad(), query.get())) {
      gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
    }
    return live;
  }

  void push_key_if_wanted() {
    if (!parser_ || ended_ || !keys_.take()) return;
    if (auto key = parser_->key()) push(kViewCaps, std::move(*key));
  }

  void on_timer() {
    keys_.wait_until_allowed();
    const StreamLock lock(sink_pad());
    push_key_if_wanted();
  }

  std::optional<format::Parser> parser_;
  Timing timing_ = Timing::kReceipt;
  const char* type_ = nullptr;
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool has_input_ = false;
  bool ended_ = false;
  KeyRequests keys_;
  Puller puller_{*this,
                 sink_pad(),
                 {[this](Handle<GstEvent> event) { return on_event(std::move(event)); },
                  [this](Handle<GstBuffer> buffer) { return on_buffer(std::move(buffer)); }}};
  Timer timer_{*this, [this] { on_timer(); }};
};

}  // namespace

bool register_parse(GstPlugin* plugin) {
  return register_element<Parse>(plugin, "ldvparse", "GstLdvParse");
}

}  // namespace ldv::gst
