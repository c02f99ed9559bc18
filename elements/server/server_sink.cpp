// ldvserversink keeps recent readings, and serves a dashboard and the views that clients define.
//
// Readings come in at `sink`, and `uri` gives the dashboard's address. Any `host` but loopback
// needs `token` or `public`. A seek forgets all readings.
//
// With `history`, it also answers from the database of an ldvstoresink, and a live stream starts
// with the readings that are there of the last `max-ttl`.
//
// The request pads `frames` and `frames_%u` take what an ldvcongestion passes on, for the pictures:
// the frames of ldvcamsrc, or any raw or JPEG video. They never hold up the start or the end of the
// stream.
//
//   gst-launch-1.0 -q ldvtestsrc is-live=true ! ldvserversink
//   curl 'http://127.0.0.1:8080/api/view?ttl=60&f2=top:3'
//
// With the cameras' pictures, and the user's changes saved:
//
//   gst-launch-1.0 -q ldvcamsrc catalog=cameras.csv overrides=mine.json ! ldvcongestion name=c
//       ! s.frames  c.readings ! ldvserversink name=s overrides=mine.json

#include "elements/server/server_sink.h"

#include <mutex>

#include "elements/base/element_type.h"
#include "elements/base/live_clock.h"
#include "elements/base/questions.h"
#include "elements/base/sink.h"
#include "elements/base/streams.h"
#include "elements/server/picture_pad.h"
#include "elements/server/upstream.h"
#include "server/server.h"

namespace ldv::gst {
namespace {

constexpr const char* kPicturePadKey = "ldv-picture-pad";

PicturePad& picture_pad_of(GstPad* pad) {
  return *static_cast<PicturePad*>(g_object_get_data(G_OBJECT(pad), kPicturePadKey));
}

class ServerSink : public Configured<Sink, server::Options> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<ServerSink>& type);

  void start() override {
    Settings options = settings();
    if (options.host.empty()) options.host = Settings().host;
    const server::Server::Pipeline pipeline = {
        [this] { return LiveClock(gst()).now(); }, [this] { return LiveClock(gst()).correction(); },
        [this] { return ask_upstream(sink_pad(), kIsStalled); },
        [this] { return upstream_of(sink_pad()); }};
    options.name = name();
    server_ = std::make_unique<server::Server>(options, pipeline, tally());
    set_uri(server_->uri());
  }

  void stop() override {
    server_.reset();
    set_uri({});
  }

  // These pads take no part in prerolling or in ending the stream: pictures are an extra.
  GstPad* request_pad(GstPadTemplate* pad_template, const char* name) override {
    GstPad* pad = new_request_pad(pad_template, name);
    if (pad == nullptr) return nullptr;
    g_object_set_data_full(G_OBJECT(pad), kPicturePadKey, new PicturePad,
                           [](gpointer state) { delete static_cast<PicturePad*>(state); });
    gst_pad_set_chain_function(pad, [](GstPad* frames, GstObject* parent, GstBuffer* buffer) {
      return of<ServerSink>(parent).on_frames(frames, own(buffer));
    });
    gst_pad_set_event_function(
        pad, [](GstPad* frames, GstObject* parent, GstEvent* event) -> gboolean {
          return of<ServerSink>(parent).guard([&] { on_frames_event(frames, own(event)); });
        });
    gst_element_add_pad(gst(), pad);
    return pad;
  }

 private:
  void on_caps(GstCaps* caps) override { server_->set_timing(timing_of(caps)); }
  void on_buffer(GstBuffer* buffer) override { server_->add(batch_of<ReadingBatch>(buffer)); }
  void on_end() override { server_->finish(); }
  void on_flush() override { server_->restart(); }

  static void on_frames_event(GstPad* pad, Handle<GstEvent> event) {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT) picture_pad_of(pad).restart();
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_CAPS) return;
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event.get(), &caps);
    picture_pad_of(pad).set_caps(caps);
  }

  GstFlowReturn on_frames(GstPad* pad, Handle<GstBuffer> buffer) {
    const auto add = [&] {
      auto pictures = picture_pad_of(pad).take(buffer.get(), *this);
      if (!pictures) return;
      const Time correction =
          picture_pad_of(pad).has_steady_times() ? LiveClock(gst()).correction() : 0;
      server_->add(std::move(pictures->batch), std::move(pictures->roads), correction);
    };
    return !failed() && guard(add) ? GST_FLOW_OK : GST_FLOW_ERROR;
  }

  void set_uri(const std::string& uri) {
    {
      const std::scoped_lock lock(uri_mutex_);
      uri_ = uri;
    }
    g_object_notify(G_OBJECT(gst()), "uri");
  }

  std::unique_ptr<server::Server> server_;
  std::mutex uri_mutex_;  // Guards `uri_`.
  std::string uri_;
};

void ServerSink::describe(ElementClass<ServerSink>& type) {
  type.metadata("View server", "Sink/Network",
                "Serves a dashboard, and the views that its clients define, over HTTP");
  // A link that names no pad, and finds `sink` taken, tries only the first template that fits.
  const std::string pictures = std::string(kFramesCaps) + "; video/x-raw; image/jpeg";
  type.sink_pad(pictures, "frames_%u", GST_PAD_REQUEST);
  type.sink_pad(pictures, "frames", GST_PAD_REQUEST);
  type.sink_pad(kReadingsCaps);
  type.property("host", &Settings::host,
                "The address to listen on. Any but loopback needs token or public");
  type.property("port", &Settings::port, {0, 65535},
                "The port to listen on (0 = any that is free)");
  type.property("token", &Settings::token, "A secret that clients must send");
  type.property("public", &Settings::is_public,
                "Whether anyone may read. Only the token may then change anything");
  type.property("max-ttl", &Settings::max_ttl, kPositiveDuration,
                "Seconds for which readings are kept, and so the longest ttl of a view");
  type.property("overrides", &Settings::overrides,
                "The file in which changes to cameras are saved: the same as ldvcamsrc's");
  type.property("state-dir", &Settings::state_dir,
                "A folder that keeps since when each source has been failing, across restarts");
  type.property("tiles", &Settings::tiles,
                "Where browsers get the map's background, as "
                "https://tile.example.org/{z}/{x}/{y}.png. Unset: there is none");
  type.property("tiles-credit", &Settings::tiles_credit, "The credit that the map shows for them");
  type.property(
      "history", &Settings::history,
      "The database of an ldvstoresink mode=append, for the pages and routes of the past, "
      "and to refill the views after a restart");
  type.property("timezone", &Settings::timezone,
                "For history's days and times, as in Europe/Paris. Unset: UTC in the routes, and "
                "the browser's in the dashboard");
  type.property("max-clients", &Settings::max_clients, {0, 1e6},
                "The most event streams at a time");
  type.property("max-views", &Settings::max_views, {1, 1e6},
                "The most different f1 and f2 stages at a time");
  type.property("max-bytes", &Settings::max_bytes, {1, 0x1p36},
                "The most memory, in bytes, for each of: the readings kept, the clients' windows, "
                "the pictures");
  type.custom_property(
      g_param_spec_string("uri", "uri", "The dashboard's address, while the server is listening",
                          nullptr, G_PARAM_READABLE),
      [](Element& element, GValue* value) {
        auto& self = static_cast<ServerSink&>(element);
        const std::scoped_lock lock(self.uri_mutex_);
        g_value_set_string(value, self.uri_.empty() ? nullptr : self.uri_.c_str());
      });
  type.stats("Readings received, and what was dropped by cause",
             {"readings", "no-history", "too-late", "too-early", "over-max-bytes", "unlisted",
              "pictures-dropped", "refused-client", "stalled-client", "state-not-read",
              "state-not-saved"});
}

}  // namespace

bool register_server_sink(GstPlugin* plugin) {
  return register_element<ServerSink>(plugin, "ldvserversink", "GstLdvServerSink");
}

}  // namespace ldv::gst
