// ldvlistensrc: readings from any number of clients that push them, by TCP or by HTTP POST.
//
// It is live. Each connection or request has a parser of its own, with the properties of ldvparse.
// While downstream is blocked nothing is read, so clients are slowed and no reading is lost. There
// is no login and no TLS. With port=0, `current-port` tells the port.
//
//   gst-launch-1.0 -q ldvlistensrc port=4953 ! ldvwindow ! ldvf1 ! ldvnotifysink
//   curl -d '{"source":"porch","value":21.5}' http://127.0.0.1:4953/
#include <atomic>
#include <mutex>
#include <optional>

#include "elements/base/source.h"
#include "elements/base/streams.h"
#include "elements/format/parse_properties.h"
#include "elements/network/elements.h"
#include "intake/listener.h"

namespace ldv::gst {
namespace {

struct ListenSettings : format::ParseOptions {
  std::string host = "127.0.0.1";
  int port = 4953;
};

class ListenSrc : public Configured<Source, ListenSettings> {
 public:
  explicit ListenSrc(GstElement* element) : Configured(element) {
    gst_base_src_set_live(base_src(), TRUE);
  }

  static void describe(ElementClass<ListenSrc>& type) {
    type.metadata("Readings listener", "Source/Network",
                  "Takes readings from clients that push them by TCP or HTTP POST");
    type.src_pad(std::string(kReadingsCaps) + ", timing=receipt");
    type.property("host", &Settings::host,
                  "The address to listen on. Whoever can reach it can send readings");
    type.property("port", &Settings::port, {0, G_MAXUINT16}, "The port to listen on (0: any)");
    type.custom_property(
        g_param_spec_int("current-port", "current-port", "The port in use, from PAUSED on", 0,
                         G_MAXUINT16, 0, GParamFlags(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)),
        [](Element& self, GValue* value) {
          g_value_set_int(value, static_cast<ListenSrc&>(self).current_port_);
        });
    describe_parse_properties(type);
    describe_row_interval(type);
    auto causes = parse_causes();
    causes.insert(causes.end(), {"connections", "bad-client", "bad-request"});
    type.stats("Connections so far, and what has been skipped, by cause", causes);
  }

  void start() override {
    const Settings chosen = settings();
    {
      const std::scoped_lock lock(mutex_);
      current_port_ = listener_.emplace(chosen.host, chosen.port, chosen, tally()).port();
    }
    g_object_notify(G_OBJECT(gst()), "current-port");
  }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    listener_.reset();
    current_port_ = 0;
  }

 private:
  Handle<GstCaps> choose_caps(Handle<GstCaps> /*allowed*/) override {
    return make_caps(kReadingsCaps, Timing::kReceipt);
  }

  GstFlowReturn create(Handle<GstBuffer>& buffer) override {
    open_stream();
    auto batch = listener_->wait();
    if (!batch) return GST_FLOW_FLUSHING;
    buffer = to_buffer(std::move(*batch), running_time());
    return GST_FLOW_OK;
  }

  void set_unlocked(bool unlocked) override {
    const std::scoped_lock lock(mutex_);
    if (listener_) listener_->set_interrupted(unlocked);
  }

  std::mutex mutex_;  // Keeps `listener_` alive for set_unlocked(), which any thread may call.
  std::optional<intake::Listener> listener_;
  std::atomic<int> current_port_ = 0;
};

}  // namespace

bool register_listen_src(GstPlugin* plugin) {
  return register_element<ListenSrc>(plugin, "ldvlistensrc", "GstLdvListenSrc");
}

}  // namespace ldv::gst
