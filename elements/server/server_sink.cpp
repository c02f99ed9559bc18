// ldvserversink keeps recent readings, and serves a dashboard and the views that clients define.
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
#include <optional>

#include "elements/base/element_type.h"
#include "elements/base/live_clock.h"
#include "elements/base/sink.h"
#include "elements/base/streams.h"
#include "ldv/congestion.h"
#include "server/server.h"

namespace ldv::gst {
namespace {

constexpr const char* kFramesPad = "frames";

std::optional<server::Road> road_of(const GstStructure* reading) {
  const char* camera = gst_structure_get_string(
      reading, gst_structure_has_field(reading, "zone") ? "camera" : "source");
  GstBuffer* cells = nullptr;
  int width = 0;
  gst_structure_get(reading, "road-width", G_TYPE_INT, &width, "road", GST_TYPE_BUFFER, &cells,
                    nullptr);
  const auto owned = own(cells);
  if (camera == nullptr || !owned) return std::nullopt;
  return server::Road{camera, width, std::string(MappedBuffer(cells).bytes())};
}

// What ldvcongestion has attached to a buffer of frames.
std::vector<server::Road> roads_of(GstBuffer* buffer) {
  std::vector<server::Road> roads;
  const GstStructure* meta = ldv_buffer_get_congestion(buffer);
  if (meta == nullptr) return roads;
  const GValue* readings = gst_structure_get_value(meta, "readings");
  if (readings == nullptr || !GST_VALUE_HOLDS_ARRAY(readings)) return roads;
  for (guint i = 0; i < gst_value_array_get_size(readings); ++i) {
    const GValue* reading = gst_value_array_get_value(readings, i);
    if (!GST_VALUE_HOLDS_STRUCTURE(reading)) continue;
    if (auto road = road_of(gst_value_get_structure(reading))) roads.push_back(std::move(*road));
  }
  return roads;
}

class ServerSink : public Configured<Sink, server::Options> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<ServerSink>& type);

  void start() override {
    Settings options = settings();
    if (options.host.empty()) options.host = Settings().host;
    const auto now = [this] { return LiveClock(gst()).now(); };
    server_ = std::make_unique<server::Server>(options, now, tally());
    set_uri(server_->uri());
  }

  void stop() override {
    server_.reset();
    set_uri({});
  }

  // The pad takes no part in prerolling or in ending the stream: pictures are an extra.
  GstPad* request_pad(GstPadTemplate* /*pad_template*/, const char* /*name*/) override {
    if (own(gst_element_get_static_pad(gst(), kFramesPad))) return nullptr;
    GstPad* pad = new_pad(kFramesPad);
    gst_pad_set_chain_function(pad, [](GstPad*, GstObject* parent, GstBuffer* buffer) {
      return of<ServerSink>(parent).on_frames(own(buffer));
    });
    gst_pad_set_event_function(pad, [](GstPad*, GstObject*, GstEvent* event) -> gboolean {
      gst_event_unref(event);
      return TRUE;
    });
    gst_element_add_pad(gst(), pad);
    return pad;
  }

 private:
  void on_caps(GstCaps* caps) override { server_->set_timing(timing_of(caps)); }
  void on_buffer(GstBuffer* buffer) override { server_->add(batch_of<ReadingBatch>(buffer)); }
  void on_end() override { server_->finish(); }
  void on_flush() override { server_->restart(); }

  GstFlowReturn on_frames(Handle<GstBuffer> buffer) {
    const auto add = [&] {
      server_->add(batch_of<camera::FrameBatch>(buffer.get()), roads_of(buffer.get()));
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
  type.sink_pad(kReadingsCaps);
  type.sink_pad(kFramesCaps, kFramesPad, GST_PAD_REQUEST);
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
  type.property("tiles", &Settings::tiles,
                "Where browsers get the map's background, as "
                "https://tile.example.org/{z}/{x}/{y}.png. Unset: there is none");
  type.property("tiles-credit", &Settings::tiles_credit, "The credit that the map shows for them");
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
             {"readings", "too-late", "too-early", "over-max-bytes", "unlisted", "pictures-dropped",
              "refused-client", "stalled-client"});
}

}  // namespace

bool register_server_sink(GstPlugin* plugin) {
  return register_element<ServerSink>(plugin, "ldvserversink", "GstLdvServerSink");
}

}  // namespace ldv::gst
