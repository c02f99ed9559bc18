// ldvmqttsrc: readings from the messages on an MQTT topic.
//
// It is live, and reads each message as a document, with the properties of ldvparse. If that is a
// bare number, or names no source, the topic is the source. A bad message is skipped. It starts
// without its broker, and reconnects by itself.
//
//   gst-launch-1.0 -q ldvmqttsrc uri=mqtt://127.0.0.1 topic='sensors/#' ! ldvwindow ! ldvf1
//     ! ldvnotifysink

#include <optional>

#include "elements/base/source.h"
#include "elements/base/streams.h"
#include "elements/format/parse_properties.h"
#include "elements/mqtt/broker_properties.h"
#include "elements/mqtt/elements.h"
#include "mqtt/subscriber.h"

namespace ldv::gst {
namespace {

struct MqttSrcSettings : mqtt::BrokerSpec, format::ParseOptions {
  std::string topic = "ldv/#";
};

class MqttSrc : public Configured<Source, MqttSrcSettings> {
 public:
  explicit MqttSrc(GstElement* element) : Configured(element) {
    gst_base_src_set_live(base_src(), TRUE);
  }

  static void describe(ElementClass<MqttSrc>& type) {
    type.metadata("MQTT subscriber", "Source/Network", "Takes readings from an MQTT broker");
    type.src_pad(std::string(kReadingsCaps) + ", timing=receipt");
    describe_broker_properties(type);
    type.property("topic", &Settings::topic,
                  "The topic to subscribe to, with + and # as wildcards");
    describe_parse_properties(type);
    type.stats("Messages received, those skipped, readings lost, and connections that failed",
               {"messages", "bad-message", "overflow", "unreachable", "denied"});
  }

  void start() override {
    const Settings now = settings();
    const std::scoped_lock lock(mutex_);
    subscriber_.emplace(now, now.topic, now, tally());
  }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    subscriber_.reset();
  }

 private:
  Handle<GstCaps> choose_caps(Handle<GstCaps> /*allowed*/) override {
    return make_caps(kReadingsCaps, Timing::kReceipt);
  }

  GstFlowReturn create(Handle<GstBuffer>& buffer) override {
    open_stream();
    auto batch = subscriber_->take();
    if (!batch) return GST_FLOW_FLUSHING;
    buffer = to_buffer(std::move(*batch), running_time());
    return GST_FLOW_OK;
  }

  void set_unlocked(bool unlocked) override {
    const std::scoped_lock lock(mutex_);
    if (subscriber_) subscriber_->set_interrupted(unlocked);
  }

  std::mutex mutex_;  // Guards the making and the end of the subscriber against set_unlocked().
  std::optional<mqtt::Subscriber> subscriber_;
};

}  // namespace

bool register_mqtt_src(GstPlugin* plugin) {
  return register_element<MqttSrc>(plugin, "ldvmqttsrc", "GstLdvMqttSrc");
}

}  // namespace ldv::gst
