// ldvcongestion: measures road congestion in camera frames, JPEG pictures or raw video.
//
// Stills give a reading for each new picture, and video one every `interval`. If downstream takes
// the input's type, `src` passes the input on with an LdvCongestionMeta, and otherwise it gives
// readings. To get both, request the pad `readings`, which needs no queue.
//
// A reading, the meta and the element message `ldv-congestion` have these fields, among others:
//   source        string  The camera's id or the property `source`, with /zone if there are zones
//   time          double  Unix time when live, else the time in the recording
//   status        string  ok, learning, or a fault, which `detail` explains
//   value         double  From 0 to 1, if the status is ok
//   level         string  low, medium or high, likewise
//   carriageway   string  The one that gave the value, by its direction, or its side in stills
//   vehicles      double  On the road in view; as the three below, only where it can be known
//   flow          double  Vehicles an hour, in video
//   speed         double  km/h, in video of a zone with `distances`
//   stopped       double  Seconds that a vehicle has stood beside flowing traffic, in video
//   running-time  uint64  Of the buffer that gave it; not in readings
//
//   gst-launch-1.0 -q filesrc location=road.mp4 ! decodebin ! ldvcongestion ! ldvenc ! fdsink

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "elements/base/element_type.h"
#include "elements/base/live_clock.h"
#include "elements/base/value_event.h"
#include "elements/vision/album.h"
#include "elements/vision/analyzer_pads.h"
#include "elements/vision/congestion_meta.h"
#include "elements/vision/elements.h"
#include "elements/vision/picture_input.h"
#include "elements/vision/raw_video.h"
#include "vision/sensor/sensor_array.h"

namespace ldv::gst {
namespace {

using vision::SensorArray;

struct CongestionSettings : vision::SensorSettings {
  std::string source;
  bool post_messages = true;
  bool attach_regions = false;
};

class Congestion : public Configured<AnalyzerPads, CongestionSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<Congestion>& type);

  void start() override {
    take_pending();
    state_ = std::make_unique<State>(settings(), tally());
    const std::string& source = state_->settings.source;
    state_->camera = std::make_shared<const camera::Camera>(
        camera::Camera{.id = source.empty() ? name() : source});
  }

  void stop() override {
    AnalyzerPads::stop();
    album_.clear();
    if (const auto state = std::move(state_)) state->sensors.save();
  }

 private:
  // For the streaming thread alone.
  struct State {
    State(Settings initial, Tally& tally)
        : settings(std::move(initial)), sensors(settings, tally) {}

    Settings settings;
    SensorArray sensors;
    ReadingsBuilder readings;
    GstClockTime running_time = GST_CLOCK_TIME_NONE;  // Of the last buffer, as is `pts`.
    GstClockTime pts = GST_CLOCK_TIME_NONE;
    bool takes_frames = false;
    bool live = false;
    std::map<std::string, bool>
        has_value;  // Of a recording's cameras that were learning, or have one.

    // For any other input, which is of one camera.
    std::shared_ptr<const camera::Camera> camera;
    PictureInput pictures;
    bool has_pictures = false;
    std::string stream_id;
    bool is_other_stream = false;  // Than that of the last picture.
    Handle<GstStructure> meta;
    std::uint64_t meta_revision = 0;
    std::vector<vision::SeenVehicle> vehicles;  // To be attached to the buffer at hand.
  };

  void reconfigure(const Settings& changed) override {
    SensorArray::check(changed);
    const std::scoped_lock lock(pending_mutex_);
    pending_ = changed;
  }

  std::optional<Settings> take_pending() {
    const std::scoped_lock lock(pending_mutex_);
    return std::exchange(pending_, std::nullopt);
  }

  void on_caps(GstCaps* caps) override {
    state_->takes_frames = has_type(caps, kFramesCaps);
    if (state_->takes_frames) {
      state_->live = timing_of(caps) != Timing::kRecorded;
      negotiate(caps, timing_of(caps));
      return;
    }
    state_->live = upstream_is_live();
    state_->pictures.set_caps(caps, state_->live);
    negotiate(caps, state_->live ? Timing::kReceipt : Timing::kRecorded);
  }

  bool on_event(Handle<GstEvent> event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT) {
      const GstSegment* segment = nullptr;
      gst_event_parse_segment(event.get(), &segment);
      state_->pictures.set_segment(*segment);
    } else if (GST_EVENT_TYPE(event.get()) == GST_EVENT_STREAM_START) {
      const gchar* id = nullptr;
      gst_event_parse_stream_start(event.get(), &id);
      if (std::exchange(state_->stream_id, id) != id) state_->is_other_stream = true;
    }
    return AnalyzerPads::on_event(std::move(event));
  }

  bool on_src_query(GstQuery* query) override {
    PictureQuestion* question = picture_question_in(query);
    return question != nullptr ? album_.answer(*question) : AnalyzerPads::on_src_query(query);
  }

  GstFlowReturn on_buffer(Handle<GstBuffer> buffer) override {
    if (!gst_pad_has_current_caps(sink_pad())) {
      throw Error(Error::Kind::kInput,
                  "the input is bytes of no known type. Put decodebin first, or give the source "
                  "caps=image/jpeg if each buffer is a whole picture.");
    }
    State& state = *state_;
    if (const std::optional<Settings> changed = take_pending()) {
      state.sensors.configure(*changed);
      state.settings = *changed;
    }
    state.running_time = state.pictures.running_time(buffer.get());
    state.pts = GST_BUFFER_PTS(buffer.get());
    const vision::Findings found =
        state.takes_frames ? measure_frames(buffer.get()) : measure_picture(buffer.get());
    buffer = state.pictures.with_regions(std::move(buffer), std::exchange(state.vehicles, {}));
    if (passes_through() && state.meta) buffer = with_meta(std::move(buffer), state.meta.get());
    return push(std::move(buffer), publish(found));
  }

  vision::Findings measure_frames(GstBuffer* buffer) {
    State& state = *state_;
    if (state.live) state.sensors.forget_long_gone(now(), LiveClock(gst()).correction());
    vision::Findings found =
        corrected(state.sensors.process(*batch_of<camera::FrameBatch>(buffer), now()));
    album_.add(*batch_of<camera::FrameBatch>(buffer),
               state.live ? LiveClock(gst()).correction() : 0, found);
    if (state.live) tell_cameras(found);
    state.meta.reset();
    if (passes_through() && !found.empty()) {
      state.meta = meta_fields(found, state.running_time, state.sensors);
    }
    return found;
  }

  // Sends each value upstream, the highest for a camera with zones.
  void tell_cameras(const vision::Findings& found) const {
    for (auto finding = found.begin(); finding != found.end();) {
      const vision::Finding& first = *finding;
      CameraValue news{first.camera->id, -1};
      for (; finding != found.end() && finding->camera == first.camera && finding->seq == first.seq;
           ++finding) {
        if (finding->measure) news.value = std::max(news.value, finding->measure->value);
      }
      if (news.value >= 0) gst_pad_push_event(sink_pad(), new_value_event(news));
    }
  }

  vision::Findings measure_picture(GstBuffer* buffer) {
    State& state = *state_;
    vision::Findings found;
    state.has_pictures = true;
    state.sensors.with_sensor(state.camera, now(), [&](vision::Sensor& sensor) {
      // A state-dir says that all the input is of one camera.
      if (std::exchange(state.is_other_stream, false)) {
        sensor.change_video(!state.settings.state_dir.empty(), found);
      }
      state.pictures.add(buffer, *this, from_seconds(state.settings.interval), sensor, found);
      if (passes_through() && state.settings.attach_regions) state.vehicles = sensor.vehicles();
      if (!passes_through() || (state.meta && sensor.revision() == state.meta_revision)) return;
      state.meta = meta_fields(corrected(sensor.latest()), state.running_time, sensor);
      state.meta_revision = sensor.revision();
    });
    found = corrected(std::move(found));
    album_.add(buffer, sink_pad(), found);
    return found;
  }

  void on_end() override {
    State& state = *state_;
    vision::Findings found;
    if (state.has_pictures) {
      state.sensors.with_sensor(state.camera, now(), [&](vision::Sensor& sensor) {
        state.pictures.finish(sensor, found);
      });
    }
    std::ranges::move(state.sensors.finish(), std::back_inserter(found));
    state.sensors.save();
    push(nullptr, publish(corrected(std::move(found))));
    warn_of_learners();
  }

  void on_flush() override {
    state_->pictures.restart();
    state_->sensors.drop_clips();
    album_.clear();
  }

  // Posts the messages, and returns the readings if there are any and a pad gives them.
  Handle<GstBuffer> publish(const vision::Findings& found) {
    State& state = *state_;
    if (found.empty()) return nullptr;
    for (const vision::Finding& finding : found) {
      log().debug([&] {
        return '"' + finding.source() + "\" is " +
               std::string(vision::status_name(finding.status)) + ": " +
               (finding.measure ? to_text(finding.measure->value) : finding.detail);
      });
      if (!state.live) note_progress(finding);
      if (state.settings.post_messages) post_message(to_structure(finding, state.running_time));
    }
    if (!wants_readings()) return nullptr;
    for (const vision::Finding& finding : found) vision::add_reading(finding, state.readings);
    return to_buffer(state.readings.take(), state.pts);
  }

  void note_progress(const vision::Finding& finding) {
    if (finding.measure) state_->has_value[finding.camera->id] = true;
    if (finding.status == vision::Status::kLearning)
      state_->has_value.try_emplace(finding.camera->id);
  }

  void warn_of_learners() const {
    const auto is_learning = [](const auto& camera) { return !camera.second; };
    const auto first = std::ranges::find_if(state_->has_value, is_learning);
    if (first == state_->has_value.end()) return;
    const auto others = std::ranges::count_if(state_->has_value, is_learning) - 1;
    warn("the recording ended while camera \"" + first->first + "\" was still learning" +
         (others > 0 ? ", as were " + std::to_string(others) + " more" : "") +
         ", so it gave no value. Give it more pictures, or keep what it learns with state-dir.");
  }

  Time now() const { return LiveClock(gst()).now(); }

  // The sensor goes by the steady times of its frames, and the user by the wall clock.
  vision::Findings corrected(vision::Findings found) const {
    const Time correction = state_->live && !found.empty() ? LiveClock(gst()).correction() : 0;
    for (vision::Finding& finding : found) finding.time += correction;
    return found;
  }

  std::unique_ptr<State> state_;
  Album album_;
  std::mutex pending_mutex_;  // Guards `pending_`.
  std::optional<Settings> pending_;
};

void Congestion::describe(ElementClass<Congestion>& type) {
  constexpr Change kPlaying = Change::kWhilePlaying;
  const std::string inputs = std::string(kFramesCaps) + "; " + kRawVideoCaps + "; image/jpeg";
  type.metadata("Road congestion sensor", "Filter/Analyzer/Video",
                "Measures how congested the road is in stills or video, from 0 to 1");
  type.sink_pad(inputs);
  type.src_pad(inputs + "; " + kReadingsCaps);
  type.src_pad(kReadingsCaps, "readings", GST_PAD_REQUEST);
  type.property("source", &Settings::source,
                "The source of the readings, unless the input names its cameras. Unset: the "
                "element's name");
  type.property("interval", &Settings::interval, kPositiveDuration,
                "Seconds between the readings of a video, and between stills that have no time",
                kPlaying);
  type.property("medium-threshold", &Settings::medium_threshold, kFraction,
                "The value from which the level is medium", kPlaying);
  type.property("high-threshold", &Settings::high_threshold, kFraction,
                "The value from which the level is high", kPlaying);
  type.property("frozen-after", &Settings::frozen_after, kPositiveDuration,
                "Seconds without a new picture after which the status is frozen", kPlaying);
  type.property("zones", &Settings::zones,
                "Polygons that each become a source, as \"north:x,y,x,y,x,y;south:...\" with "
                "coordinates from 0 to 1; or auto, for the carriageways that are found",
                kPlaying);
  type.property("distances", &Settings::distances,
                "For speeds: the metres along the sides of zones of four corners, from the first "
                "corner on, as \"north:7,50,7,50\"",
                kPlaying);
  type.property(
      "attach-regions", &Settings::attach_regions,
      "Whether each vehicle is a GstVideoRegionOfInterestMeta on the frames that pass through",
      kPlaying);
  type.property("mask", &Settings::mask,
                "A picture file that is non-zero on the road. Unset: the road is found", kPlaying);
  type.property("model", &Settings::model,
                "What finds vehicles and jams: builtin, none for edges and differences alone, or a "
                "file made by scripts/train");
  type.property("state-dir", &Settings::state_dir,
                "A folder that keeps what has been learned across restarts");
  type.property("post-messages", &Settings::post_messages,
                "Whether to post each reading on the bus, as an element message ldv-congestion",
                kPlaying);
  type.stats("Cameras whose zones or mask were unusable, and states that were not read or saved",
             {"bad-zones-or-mask", "state-not-read", "state-not-saved"});
}

}  // namespace

bool register_congestion(GstPlugin* plugin) {
  register_congestion_meta();
  return register_element<Congestion>(plugin, "ldvcongestion", "GstLdvCongestion");
}

}  // namespace ldv::gst
