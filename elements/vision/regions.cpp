// ldvregions counts the regions of interest that a detector has attached to video, so that any
// detector can feed a view.
//
// Every `interval` it gives a reading whose `value` is the mean number of
// GstVideoRegionOfInterestMeta on a frame: those of type `type`, or all if that is unset. It gives
// one more for the remainder at the end. `time` is as for ldvcongestion.
//
// Its pads are like ldvcongestion's too. `src` passes the video on untouched, or gives the readings
// if downstream takes no video, and the request pad `readings` always gives them. Frames are never
// mapped, so they may be in any memory.
//
//   gst-launch-1.0 -q v4l2src ! videoconvert ! facedetect ! ldvregions name=r type=face
//     ! videoconvert ! autovideosink  r.readings ! ldvwindow ! ldvf1 ! ldvnotifysink

#include <gst/video/video.h>

#include <memory>

#include "elements/base/element_type.h"
#include "elements/vision/analyzer_pads.h"
#include "elements/vision/elements.h"
#include "elements/vision/frame_times.h"
#include "view/interval_mean.h"

namespace ldv::gst {
namespace {

struct RegionsSettings {
  std::string type;
  double interval = 5;
  std::string source;
};

class Regions : public Configured<AnalyzerPads, RegionsSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<Regions>& type) {
    const std::string video = "video/x-raw(ANY)";
    type.metadata("Count of regions", "Filter/Analyzer/Video",
                  "Gives the mean number of regions of interest that a detector has found");
    type.sink_pad(video);
    type.src_pad(video + "; " + kReadingsCaps);
    type.src_pad(kReadingsCaps, "readings", GST_PAD_REQUEST);
    type.property("type", &Settings::type,
                  "The type of the regions to count, such as face. Unset: all",
                  Change::kWhilePlaying);
    type.property("interval", &Settings::interval, kPositiveDuration, "Seconds between readings",
                  Change::kWhilePlaying);
    type.property("source", &Settings::source,
                  "The source of the readings. Unset: the element's name");
  }

  void start() override {
    const std::string source = settings().source;
    run_ = std::make_unique<Run>(source.empty() ? name() : source, log());
  }

  void stop() override {
    AnalyzerPads::stop();
    run_.reset();
  }

 private:
  struct Run {
    Run(const std::string& source, const DebugLog& log)
        : means([this, source, log](Time time, double mean) {
            log.debug([&] { return "a mean of " + to_text(mean) + " regions"; });
            readings.add({.source = source, .seq = ++seq, .time = time, .value = mean});
          }) {}

    FrameTimes times;
    ReadingsBuilder readings;
    std::int64_t seq = 0;
    IntervalMean means;
    GstClockTime pts = GST_CLOCK_TIME_NONE;
    bool has_counted = false;
    GQuark other_type = 0;  // Of a region that was not counted.
  };

  void on_caps(GstCaps* caps) override {
    const bool live = upstream_is_live();
    run_->times.set_caps(caps, live);
    negotiate(caps, live ? Timing::kReceipt : Timing::kRecorded);
  }

  bool on_event(Handle<GstEvent> event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT) {
      const GstSegment* segment = nullptr;
      gst_event_parse_segment(event.get(), &segment);
      run_->times.set_segment(*segment);
    }
    return AnalyzerPads::on_event(std::move(event));
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    const Settings now = settings();
    const Time interval = from_seconds(now.interval);
    const Time time = run_->times.next(buffer.get(), *this, interval).time;
    run_->pts = GST_BUFFER_PTS(buffer.get());
    run_->means.add(time, run_->times.step().value_or(0), count(buffer.get(), now.type), interval);
    return push(std::move(buffer), take_readings());
  }

  int count(GstBuffer* buffer, const std::string& type) {
    const GQuark wanted = g_quark_try_string(type.c_str());
    int regions = 0;
    gpointer place = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
               buffer, &place, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
      const GQuark found = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta)->roi_type;
      if (type.empty() || (wanted != 0 && found == wanted)) {
        ++regions;
      } else {
        run_->other_type = found;
      }
    }
    run_->has_counted = run_->has_counted || regions > 0;
    return regions;
  }

  void on_end() override {
    run_->means.finish();
    push(nullptr, take_readings());
    if (run_->has_counted || run_->other_type == 0) return;
    warn("no region was of type \"" + settings().type + "\", though some were of type \"" +
         g_quark_to_string(run_->other_type) + "\". Check type.");
  }

  void on_flush() override {
    run_->times.restart();
    run_->means.clear();
  }

  Handle<GstBuffer> take_readings() {
    return run_->readings.size() > 0 ? to_buffer(run_->readings.take(), run_->pts) : nullptr;
  }

  std::unique_ptr<Run> run_;
};

}  // namespace

bool register_regions(GstPlugin* plugin) {
  return register_element<Regions>(plugin, "ldvregions", "GstLdvRegions");
}

}  // namespace ldv::gst
