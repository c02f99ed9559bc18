// ldvcamsrc: the pictures of any number of cameras, each tagged with its camera. A camera is a
// snapshot URL, an MJPEG, HLS, RTSP or RTMP stream, a video file, or a folder of stills or
// videos. One that fails gives a notice and a warning, never an error.
//
// The output is application/x-ldv-frames; with `uri`, it is image/jpeg if downstream takes no
// frames. With only files and folders the element is not live: it merges its cameras in time order,
// and ends with them. `start-time` and `timezone` then say when they were recorded, and a position
// query in percent says how much has been read.
//
// Of a stream, a poll reads `sample` seconds, or one key frame if that is 0. With `sample-above` it
// reads a key frame until an ldvcongestion downstream reports a higher value.
//
// The actions `add-camera (id, uri)` and `remove-camera (id)` change the cameras of a live element,
// and return whether they could. `stats` counts polls and faults.
//
//   gst-launch-1.0 -q ldvcamsrc catalog=cameras.csv ! ldvcongestion ! ldvenc ! fdsink
//   gst-launch-1.0 ldvcamsrc uri=http://camera/snapshot.jpg interval=1 ! jpegdec ! autovideosink
#include "elements/camera/camsrc.h"

#include <cmath>
#include <deque>

#include "camera/recording/recording.h"
#include "camera/recording/replay.h"
#include "camera/sniff.h"
#include "elements/base/departure_event.h"
#include "elements/base/element_type.h"
#include "elements/base/live_clock.h"
#include "elements/base/questions.h"
#include "elements/base/source.h"
#include "elements/base/streams.h"
#include "elements/base/value_event.h"
#include "elements/camera/live_cameras.h"
#include "elements/camera/shared_listing.h"
#include "elements/camera/video_backend.h"

namespace ldv::gst {
namespace {

using camera::Options;

constexpr const char* kJpegCaps = "image/jpeg";

struct CamSrcSettings : Options, ShareOptions {
  std::string state_dir;
  double record_retention = 0;
};

class CamSrc : public Configured<Source, CamSrcSettings> {
 public:
  using Configured::Configured;

  static void install(GstElementClass* klass) {
    Source::install(klass);
    static const auto inherited_query = GST_BASE_SRC_CLASS(klass)->query;
    GST_BASE_SRC_CLASS(klass)->query = [](GstBaseSrc* src, GstQuery* query) -> gboolean {
      return of<CamSrc>(src).answer(query) || inherited_query(src, query);
    };
    static const auto inherited_event = GST_BASE_SRC_CLASS(klass)->event;
    GST_BASE_SRC_CLASS(klass)->event = [](GstBaseSrc* src, GstEvent* event) -> gboolean {
      const std::optional<CameraValue> news = camera_value_of(event);
      return news ? of<CamSrc>(src).set_value(*news) : inherited_event(src, event);
    };
  }

  static void describe(ElementClass<CamSrc>& type) {
    type.metadata("Cameras", "Source/Video/Network",
                  "Reads any number of cameras, from a catalogue as its owner publishes it");
    type.src_pad(std::string(kFramesCaps) + "; " + kJpegCaps);
    describe_catalog(type);
    describe_polling(type);
    describe_sharing(type);
    type.property("start-time", &Options::start_time,
                  "When video files begin: a time, or auto for the time in each one's name, or "
                  "else in its container. Unset: at 0");
    type.property("timezone", &Options::timezone,
                  "Of start-time and of the times in files' names, such as Europe/Paris");
    type.property("record-dir", &Options::record_dir,
                  "A folder in which to save every frame; catalog=FOLDER replays it");
    type.property(
        "record-retention", &Settings::record_retention, kDuration,
        "Remove frames from record-dir that are older than this many seconds (0 = never)");
    type.property("state-dir", &Settings::state_dir,
                  "A folder that keeps the last good list of cameras, for a start at which the "
                  "catalogue is away or broken");
    type.stats(
        "Polls started, those over 2 s late, samples cut down to a key frame and pictures "
        "skipped under overload, and faults",
        {"polls", "late", "partial", "skipped", "unreachable", "denied", "corrupt"});
    const auto action = static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION);
    g_signal_new_class_handler("add-camera", G_TYPE_FROM_CLASS(type.klass()), action,
                               G_CALLBACK(add_camera), nullptr, nullptr, nullptr, G_TYPE_BOOLEAN, 2,
                               G_TYPE_STRING, G_TYPE_STRING);
    g_signal_new_class_handler("remove-camera", G_TYPE_FROM_CLASS(type.klass()), action,
                               G_CALLBACK(remove_camera), nullptr, nullptr, nullptr, G_TYPE_BOOLEAN,
                               1, G_TYPE_STRING);
  }

  void start() override {
    const std::scoped_lock lock(mutex_);
    run_ = std::make_unique<Run>(*this, settings());
    gst_base_src_set_live(base_src(), run_->live != nullptr);
    progress_ = 0;
  }

  void stop() override {
    std::unique_lock lock(mutex_);
    const std::unique_ptr<Run> run = std::move(run_);
    lock.unlock();
    if (!run) return;
    run->stopping = true;
    if (run->recorder) record([&] { run->recorder->flush(); });
  }

  void set_playing(bool playing) override {
    if (run_ && run_->live) run_->live->set_playing(playing);
  }

 private:
  // All that exists between start() and stop().
  struct Run {
    Run(Element& element, const Settings& settings)
        : options(settings),
          dating(camera::Dating::read(options.start_time, options.timezone)),
          is_shared(!settings.cluster_uri.empty()),
          http(options.tls()),
          video(options.tls()),
          share(settings, element.tally()),
          roster(options, http, options.catalog_request(), [&](const camera::Note& note) {
            if (!stopping) element.tally().drop(note.cause, [&] { return note.text; });
          }) {
      if (!settings.state_dir.empty() && !options.catalog.empty()) {
        roster.keep_in({settings.state_dir, "ldvcamsrc", element.name(), element.tally()});
      }
      if (!roster.is_fetched()) roster.load();
      share_listing(element.gst(), roster.listing(from_seconds(options.interval)));
      if (!options.record_dir.empty()) {
        recorder.emplace(options.record_dir, from_seconds(settings.record_retention));
      }
      if (!roster.is_recorded()) {
        live = std::make_unique<LiveCameras>(element, options, roster, http, video, share);
      } else if (is_shared) {
        throw Error(Error::Kind::kSetting,
                    "files and folders cannot be shared. Unset cluster-uri.");
      }
    }

    const Options options;
    const camera::Dating dating;
    const bool is_shared;  // A camera that leaves may then have gone to another worker.
    std::atomic<bool> stopping = false;
    http::HttpClient http;
    VideoBackend video;
    CameraShare share;
    camera::Roster roster;
    std::optional<camera::Recorder> recorder;
    std::optional<camera::Replay> replay;
    std::unique_ptr<LiveCameras> live;
    std::vector<std::string> departed;  // In the last batch.
    Time first_time = kNoTime;
    bool plain = false;                // The output is image/jpeg.
    std::deque<camera::Frame> unsent;  // If so, what is left of the last batch.
  };

  static void describe_catalog(ElementClass<CamSrc>& type) {
    type.property("catalog", &Options::catalog,
                  "A list of cameras: a file or URL of CSV, JSON, GeoJSON, KML or XML, or a folder "
                  "with a folder for each camera");
    type.property(
        "uri", &Options::uri,
        "One camera, instead: a snapshot or stream URL, a video file, or a folder of stills or "
        "videos");
    type.property("encoding", &Options::encoding,
                  "The catalogue's encoding, such as windows-1251 (unset: UTF-8, UTF-16, "
                  "Windows-1252, or what XML declares)");
    type.property("where", &Options::where, "Only the cameras that match this selector");
    type.property("in-service-only", &Options::in_service_only,
                  "Leave out the cameras that the catalogue marks as out of service");
    type.property("id-field", &Options::id_field, "The field with a camera's id; found if unset");
    type.property("url-field", &Options::url_field, "The field with its URL; found if unset");
    type.property("name-field", &Options::name_field, "The field with its name; found if unset");
    type.property("lat-field", &Options::lat_field, "The field with its latitude; found if unset");
    type.property("lon-field", &Options::lon_field, "The field with its longitude; found if unset");
    type.property("url-template", &Options::url_template,
                  "Makes URLs from fields, as in https://host/cams/{filename}");
    type.property("reload", &Options::reload, kDuration,
                  "Seconds between fetches of a catalogue; 0 for twice the interval. A file is "
                  "read again whenever it changes");
    type.property("overrides", &Options::overrides,
                  "A JSON or CSV file of changes by camera id, read again whenever it changes");
    type.property("trusted-hosts", &Options::trusted_hosts,
                  "Hosts, with commas, or *. A fetched catalogue may name them even on a more "
                  "private network, and they are sent the login and headers");
  }

  static void describe_polling(ElementClass<CamSrc>& type) {
    type.property("interval", &Options::interval, {1e-3, 1e9},
                  "Seconds between polls of a camera, and between a folder's pictures");
    type.property("timeout", &Options::timeout, {1e-3, 1e9},
                  "Seconds that a request has to finish");
    type.property("sample", &Options::sample, {0, 3600},
                  "Seconds of a stream to read at each poll; 0 for one key frame, as a still");
    type.property("sample-above", &Options::sample_above, {-1, 1},
                  "Read only a key frame, unless ldvcongestion last gave the camera a value above "
                  "this (-1 = always a sample)");
    type.property("continuous", &Options::continuous,
                  "Read streams all the time, instead of samples");
    type.property("user", &Options::user,
                  "For cameras, and a catalogue, with no login of their own");
    type.property("password", &Options::password, "The password of that user");
    type.property("headers", &Options::headers,
                  "Extra HTTP headers, as \"Name: value | Name: value\"");
    type.property("ca-file", &Options::ca_file,
                  "A PEM file of authorities to trust instead of the system's");
    type.property("tls-verify", &Options::tls_verify,
                  "Refuse a server whose certificate is not good");
  }

  static void describe_sharing(ElementClass<CamSrc>& type) {
    type.property(
        "cluster-uri", &Settings::cluster_uri,
        "NATS servers, with commas, through which to share the catalogue with other workers");
    type.property("cluster-group", &Settings::cluster_group,
                  "The name that those workers have in common");
    type.property("cluster-credentials-file", &Settings::cluster_credentials_file,
                  "As for ldvnatssink");
    type.property("cluster-ca-file", &Settings::cluster_ca_file, "As for ldvnatssink");
    type.property("cluster-cert-file", &Settings::cluster_cert_file, "As for ldvnatssink");
    type.property("cluster-key-file", &Settings::cluster_key_file, "As for ldvnatssink");
  }

  static gboolean add_camera(GstElement* element, const char* id, const char* uri) {
    return uri != nullptr && *uri != '\0' && of<CamSrc>(element).set_camera(id, uri);
  }
  static gboolean remove_camera(GstElement* element, const char* id) {
    return of<CamSrc>(element).set_camera(id, "");
  }

  bool set_camera(const char* id, const char* uri) {
    const std::scoped_lock lock(mutex_);
    if (id == nullptr || *id == '\0' || !run_ || !run_->live) return false;
    return guard([&] { run_->live->set_camera(id, uri); });
  }

  bool set_value(const CameraValue& news) {
    const std::scoped_lock lock(mutex_);
    if (run_ && run_->live) run_->live->set_value(news.camera, news.value);
    return true;
  }

  // Whether the query is one that only a recording answers.
  bool answer(GstQuery* query) {
    if (gst_base_src_is_live(base_src())) return false;
    if (asks(query, kIsArchive)) return say_yes(query);
    GstFormat format = GST_FORMAT_UNDEFINED;
    if (GST_QUERY_TYPE(query) == GST_QUERY_POSITION) {
      gst_query_parse_position(query, &format, nullptr);
    }
    if (format != GST_FORMAT_PERCENT) return false;
    gst_query_set_position(query, format, std::llround(progress_ * GST_FORMAT_PERCENT_MAX));
    return true;
  }

  Handle<GstCaps> choose_caps(Handle<GstCaps> allowed) override {
    auto frames = make_caps(kFramesCaps, run_->live ? Timing::kReceipt : Timing::kRecorded);
    // An element that takes anything, such as filesink or decodebin, can do nothing with frames.
    const auto wanted = own(gst_pad_peer_query_caps(GST_BASE_SRC_PAD(base_src()), nullptr));
    run_->plain = !gst_caps_can_intersect(allowed.get(), frames.get()) ||
                  (!run_->options.uri.empty() && gst_caps_is_any(wanted.get()));
    run_->video.give_jpeg(run_->plain);
    if (!run_->plain) return frames;
    if (run_->options.uri.empty()) {
      throw Error(Error::Kind::kSetting,
                  "a catalogue's pictures cannot be sent as image/jpeg. Link ldvcongestion next, "
                  "or set uri to one camera.");
    }
    // A rate of 0 stands for a variable one.
    return own(gst_caps_new_simple(kJpegCaps, "framerate", GST_TYPE_FRACTION, 0, 1, nullptr));
  }

  void set_unlocked(bool unlocked) override {
    const std::scoped_lock lock(mutex_);
    if (run_ && run_->live) run_->live->set_interrupted(unlocked);
  }

  GstFlowReturn create(Handle<GstBuffer>& buffer) override {
    if (run_->live) open_stream();
    for (const std::string& camera : std::exchange(run_->departed, {})) {
      gst_pad_push_event(GST_BASE_SRC_PAD(base_src()), new_departure_event(camera));
    }
    while (!buffer) {
      if (!run_->unsent.empty()) {
        buffer = to_jpeg(std::move(run_->unsent.front()));
        run_->unsent.pop_front();
        continue;
      }
      camera::FrameBatch batch = take();
      if (batch.frames.empty()) return run_->live ? GST_FLOW_FLUSHING : GST_FLOW_EOS;
      if (run_->plain) {
        std::ranges::move(batch.frames, std::back_inserter(run_->unsent));
      } else {
        const GstClockTime pts = pts_of(batch.frames.front().time);
        const std::size_t bytes = camera::size_of(batch);
        buffer = to_buffer(std::move(batch), run_->live ? running_time() : pts);
        give_size(buffer.get(), bytes);
      }
    }
    return GST_FLOW_OK;
  }

  camera::FrameBatch take() {
    if (!run_->live && !run_->replay) {
      run_->replay.emplace(run_->roster.entries(), from_seconds(run_->options.interval),
                           run_->video, tally(), run_->dating);
    }
    camera::FrameBatch batch = run_->replay ? run_->replay->take() : run_->live->take();
    if (run_->replay) progress_ = run_->replay->progress();
    const Time correction = run_->live ? LiveClock(gst()).correction() : 0;
    for (const camera::Frame& frame : batch.frames) {
      log_frame(frame);
      camera::count_fault(frame, tally());
      if (run_->recorder) record([&] { run_->recorder->write(frame, correction); });
      if (std::holds_alternative<camera::Removed>(frame.content) && !run_->plain &&
          !run_->is_shared) {
        run_->departed.push_back(frame.camera->id);
      }
    }
    return batch;
  }

  // Not the frames of a video, which are too many, nor faults, which the tally logs.
  void log_frame(const camera::Frame& frame) const {
    if (!log().is_on()) return;
    const auto* picture = std::get_if<camera::Picture>(&frame.content);
    std::string news;
    if (picture != nullptr && !picture->streamed) {
      news = "gave a still of " + std::to_string(picture->bytes.size()) + " bytes";
    }
    if (std::holds_alternative<camera::ClipEnd>(frame.content)) news = "gave a clip";
    if (std::holds_alternative<camera::Unchanged>(frame.content)) news = "has no newer still";
    if (std::holds_alternative<camera::Removed>(frame.content)) news = "has left the catalogue";
    if (!news.empty()) log().debug([&] { return "camera \"" + frame.camera->id + "\" " + news; });
  }

  // A full disk must not stop the readings.
  void record(const std::function<void()>& write) {
    try {
      write();
    } catch (const Error& error) {
      tally().drop("not-recorded", [&] { return std::string("record-dir: ") + error.what(); });
    }
  }

  GstClockTime pts_of(Time time) {
    if (run_->first_time == kNoTime) run_->first_time = time;
    if (!run_->live) return (time - run_->first_time) * GST_USECOND;
    const Time age = LiveClock(gst()).now() - time;
    return std::max<Time>(GST_TIME_AS_USECONDS(running_time()) - age, 0) * GST_USECOND;
  }

  // Null for anything but a picture.
  Handle<GstBuffer> to_jpeg(camera::Frame frame) {
    auto* picture = std::get_if<camera::Picture>(&frame.content);
    if (picture != nullptr && camera::sniff(picture->bytes) != camera::Content::kJpeg) {
      try {
        const auto reader =
            run_->video.read_clip(std::move(picture->bytes), camera::Pictures::kJpeg);
        frame.content =
            reader->next().value_or(camera::Frame{.content = camera::ClipEnd{}}).content;
      } catch (const camera::CameraError& error) {
        frame.content = error.fault();
        camera::count_fault(frame, tally());
      }
      picture = std::get_if<camera::Picture>(&frame.content);
    }
    if (picture == nullptr) return nullptr;
    auto buffer = own(gst_buffer_new_memdup(picture->bytes.data(), picture->bytes.size()));
    GST_BUFFER_PTS(buffer.get()) = pts_of(frame.time);
    return buffer;
  }

  // Guards `run_` against the application's threads. The streaming thread runs only while it is
  // set. Recursive, since a warning at the start may be answered with a signal.
  std::recursive_mutex mutex_;
  std::unique_ptr<Run> run_;
  std::atomic<double> progress_ = 0;  // Of a recording.
};

}  // namespace

bool register_camsrc(GstPlugin* plugin) {
  return register_element<CamSrc>(plugin, "ldvcamsrc", "GstLdvCamSrc");
}

}  // namespace ldv::gst
