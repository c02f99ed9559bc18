// ldvenc: readings or a view as JSON Lines, CSV or binary frames, which ldvparse reads back.
//
// Each buffer holds whole lines or frames. A live stream is written as it comes; of a recording,
// CSV and binary hold some back until the end. A view is written as its changes, and as a whole
// every `key-interval`, for receivers that join late.
//
//   gst-launch-1.0 -q ldvtestsrc ! ldvwindow ! ldvf1 ! ldvenc key-interval=10
//     ! tcpserversink host=127.0.0.1 port=7000
#include <memory>
#include <string>

#include "elements/base/element_type.h"
#include "elements/base/filter.h"
#include "elements/base/live_clock.h"
#include "elements/base/timer.h"
#include "elements/format/elements.h"
#include "format/encoder.h"
#include "format/formats.h"
#include "format/view_steps.h"
#include "view/shifted.h"

namespace ldv::gst {
namespace {

struct EncSettings {
  format::Format format = format::format_named("json");
  double key_interval = 0;
};

// The sink pad's stream lock guards everything.
class Enc : public Configured<Filter, EncSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<Enc>& type) {
    type.metadata("Readings encoder", "Codec/Encoder",
                  "Writes readings or a view as JSON Lines, CSV or binary frames");
    std::vector<Choice<format::Format>> formats;
    std::string media_types;
    for (const format::FormatEntry& entry : format::formats()) {
      if (entry.make_encoder == nullptr) continue;
      formats.push_back({format::format_named(entry.name), entry.name, entry.description});
      media_types.append(media_types.empty() ? "" : "; ").append(entry.media_type);
    }
    type.sink_pad(std::string(kReadingsCaps) + "; " + kViewCaps);
    type.src_pad(media_types);
    type.choice("format", &Settings::format, "LdvEncFormat", formats, "The format to write");
    type.property("key-interval", &Settings::key_interval, kDuration,
                  "Seconds between repeats of a view's whole state, for receivers that join late "
                  "(0: never)");
  }

  void start() override {
    key_interval_ = from_seconds(settings().key_interval);
    timer_.start();
  }

  void set_playing(bool /*playing*/) override { timer_.reschedule(); }

  void stop() override {
    timer_.stop();
    on_flush();
    Filter::stop();
  }

 private:
  void on_caps(GstCaps* caps) override {
    is_view_ = has_type(caps, kViewCaps);
    live_ = timing_of(caps) != Timing::kRecorded;
    outlet().set_caps(own(gst_caps_new_empty_simple(entry().media_type)));
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    if (!encoder_) begin();
    if (is_view_) {
      write_view(*batch_of<ViewBatch>(buffer.get()));
    } else {
      encoder_->write(*batch_of<ReadingBatch>(buffer.get()), bytes_);
    }
    if (live_) encoder_->flush(bytes_);
    return push(GST_BUFFER_PTS(buffer.get()));
  }

  void on_end() override {
    if (!encoder_) return;
    write_progress();
    encoder_->flush(bytes_);
    encoder_.reset();
    push(GST_CLOCK_TIME_NONE);
  }

  void on_flush() override {
    encoder_.reset();
    bytes_.clear();
  }

  bool on_upstream_event(Handle<GstEvent> event) override {
    const bool is_request =
        asks_for_key_frame(event.get()) && GST_EVENT_TYPE(event.get()) != GST_EVENT_RECONFIGURE;
    if (!is_request) return Filter::on_upstream_event(std::move(event));
    timer_.set(Timer::kAtOnce);
    return true;
  }

  const format::FormatEntry& entry() const { return format::entry_of(settings().format); }

  // A live view may not change for minutes, so the clock times its keys, not the view.
  void begin() {
    encoder_ = entry().make_encoder();
    steps_ = format::ViewSteps(live_ ? 0 : key_interval_);
    set_timer();
  }

  void set_timer() {
    if (is_view_ && live_ && key_interval_ > 0) timer_.set(LiveClock(gst()).now() + key_interval_);
  }

  void write_view(const ViewBatch& batch) {
    correction_ = view_correction(gst(), sink_pad());
    for (format::ViewStep& step : steps_.follow(batch)) write_step(step);
    if (steps_.lost()) request_key_frame(sink_pad());
    if (live_) write_progress();
  }

  void write_step(format::ViewStep& step) {
    step.time = shifted(step.time, correction_);
    for (Row& row : step.set) row.stamp = shifted(row.stamp, correction_);
    encoder_->write(step, bytes_);
  }

  void write_progress() {
    if (const auto time = steps_.take_progress()) encoder_->advance(*time + correction_, bytes_);
  }

  void repeat_view() {
    const StreamLock lock(sink_pad());
    if (!encoder_) return;
    set_timer();
    if (auto step = steps_.repeat()) write_step(*step);
    encoder_->flush(bytes_);
    push(outlet().pts_now());
  }

  GstFlowReturn push(GstClockTime pts) {
    if (bytes_.empty()) return GST_FLOW_OK;
    log().debug([&] { return "sends " + std::to_string(bytes_.size()) + " bytes"; });
    auto buffer = own(gst_buffer_new_memdup(bytes_.data(), bytes_.size()));
    bytes_.clear();
    GST_BUFFER_PTS(buffer.get()) = pts;
    return outlet().push(std::move(buffer));
  }

  Time key_interval_ = 0;
  Time correction_ = 0;
  bool is_view_ = false;
  bool live_ = false;
  std::unique_ptr<format::Encoder> encoder_;
  format::ViewSteps steps_;
  std::string bytes_;
  Timer timer_{*this, [this] { repeat_view(); }};
};

}  // namespace

bool register_enc(GstPlugin* plugin) {
  return register_element<Enc>(plugin, "ldvenc", "GstLdvEnc");
}

}  // namespace ldv::gst
