// ldvmqttsink publishes each reading, or each change of a view, and can show each source to Home
// Assistant as a device.
//
// Messages are JSON. If `topic` holds a field, a view goes row by row, and otherwise as
// notifications. It starts without its broker and reconnects by itself; messages wait meanwhile, as
// for ldvwebhooksink. `status-topic` says whether it is online.
//
//   gst-launch-1.0 -q ldvcamsrc catalog=cameras.csv ! ldvcongestion
//     ! ldvmqttsink uri=mqtt://127.0.0.1 topic='ldv/{source}' home-assistant=true

#include <utility>

#include "alert/tracker.h"
#include "delivery/items.h"
#include "delivery/template.h"
#include "elements/alert/alert_query.h"
#include "elements/alert/delivery_sink.h"
#include "elements/base/live_clock.h"
#include "elements/mqtt/broker_properties.h"
#include "elements/mqtt/elements.h"
#include "mqtt/home_assistant.h"
#include "mqtt/publisher.h"

namespace ldv::gst {
namespace {

struct MqttSinkSettings : DeliverySettings, mqtt::BrokerSpec {
  std::string topic = "ldv/{source}";
  bool retain = true;
  std::string status_topic;
  bool home_assistant = false;
  std::string discovery_prefix = "homeassistant";

  // It lies outside `topic`, so that a subscriber to all under that gets nothing but JSON.
  std::string chosen_status_topic() const {
    if (!status_topic.empty()) return status_topic;
    const std::string fixed = topic.substr(0, topic.find('{'));
    const std::string id = mqtt::plain_id(fixed.substr(0, fixed.find_last_not_of('/') + 1));
    return "ldv-status/" + (id.empty() ? "ldv" : id);
  }
};

class MqttSink : public Configured<DeliverySink, MqttSinkSettings> {
 public:
  using Configured::Configured;

  static void describe(ElementClass<MqttSink>& type) {
    type.metadata("MQTT publisher", "Sink/Network",
                  "Publishes each reading, or each change of a view, to an MQTT broker");
    describe_broker_properties(type);
    type.property(
        "topic", &Settings::topic,
        "Where to publish. It may hold fields, as in {source}; a view then goes row by row");
    type.property(
        "retain", &Settings::retain,
        "Have the broker keep each topic's last message, and send it again on reconnecting");
    type.property(
        "status-topic", &Settings::status_topic,
        "Kept at online or offline, by a last will. Unset: ldv-status/ and the start of topic");
    type.property("home-assistant", &Settings::home_assistant,
                  "Announce each source as a device with the entities jammed, value and status");
    type.property("discovery-prefix", &Settings::discovery_prefix,
                  "Where Home Assistant looks for devices");
    DeliverySettings::describe(type, {"unreachable", "denied"});
  }

  void start() override {
    const Settings now = settings();
    mqtt::check_topic("topic", now.topic);
    mqtt::check_topic("discovery-prefix", now.discovery_prefix);
    const std::string status_topic = now.chosen_status_topic();
    mqtt::check_topic("status-topic", status_topic);
    topic_ = delivery::Template(now.topic, delivery::Escaping::kUrl);
    retain_ = now.retain;
    asked_ = false;
    if (now.home_assistant) {
      home_.emplace(now.discovery_prefix, status_topic,
                    [this](delivery::Message message) { send(std::move(message)); });
    }
    publisher_.emplace(now, status_topic, open(now), tally());
  }

  void stop() override {
    close();
    publisher_.reset();
    home_.reset();
  }

 private:
  void on_reading(const Reading& reading) override {
    publish(reading);
    if (home_ && !alert::state_of(reading)) {
      home_->note_heard(reading.source, LiveClock(gst()).now());
    }
  }

  void publish(const Reading& reading) {
    const std::string topic = topic_.fill(reading);
    send({.subject = topic + '\0' + delivery::subject_of(reading),
          .topic = topic,
          .body = delivery::json_of(reading),
          .retain = retain_});
    tell_home(reading);
  }

  void on_change(const Notification& change) override {
    if (topic_.has_fields()) {
      return delivery::for_each_row(change, [this](const Reading& row) { publish(row); });
    }
    // A late subscriber gets only the retained message, so that must hold the whole view.
    auto whole = std::make_shared<delivery::ViewChange>(delivery::ViewChange{change});
    if (retain_) whole->rows = view_rows();
    send({.topic = topic_.fill({}), .change = std::move(whole), .retain = retain_});
    if (home_) delivery::for_each_row(change, [this](const Reading& row) { tell_home(row); });
  }

  void on_sent() override { publisher_->wake(); }

  void tell_home(const Reading& reading) {
    if (!home_) return;
    if (!std::exchange(asked_, true)) {
      if (auto open = query_open_alerts(sink_pad())) home_->follow_alerts(std::move(*open));
    }
    home_->observe(reading);
  }

  delivery::Template topic_;
  bool retain_ = false;
  bool asked_ = false;
  std::optional<mqtt::HomeAssistant> home_;
  std::optional<mqtt::Publisher> publisher_;
};

}  // namespace

bool register_mqtt_sink(GstPlugin* plugin) {
  return register_element<MqttSink>(plugin, "ldvmqttsink", "GstLdvMqttSink");
}

}  // namespace ldv::gst
