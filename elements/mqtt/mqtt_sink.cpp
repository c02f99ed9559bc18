// ldvmqttsink publishes each reading, or each change of a view, and can show each source to Home
// Assistant as a device.
//
// Messages are JSON. If `topic` holds a field, a view goes row by row, and otherwise as
// notifications. It starts without its broker and reconnects by itself; messages wait meanwhile, as
// for ldvwebhooksink. `status-topic` says whether it is online. What the broker retains of cameras
// that are long gone is removed, and with `state-dir` that of any source, also across restarts.
//
//   gst-launch-1.0 -q ldvcamsrc catalog=cameras.csv ! ldvcongestion
//     ! ldvmqttsink uri=mqtt://127.0.0.1 topic='ldv/{source}' home-assistant=true

#include <utility>

#include "alert/alert.h"
#include "core/clock.h"
#include "core/state_file.h"
#include "delivery/items.h"
#include "delivery/template.h"
#include "elements/alert/alert_query.h"
#include "elements/alert/delivery_sink.h"
#include "elements/base/live_clock.h"
#include "elements/mqtt/broker_properties.h"
#include "elements/mqtt/elements.h"
#include "mqtt/home_assistant.h"
#include "mqtt/publisher.h"
#include "mqtt/retained_sources.h"

namespace ldv::gst {
namespace {

constexpr Time kSavePause = 60 * kSecond;

struct MqttSinkSettings : DeliverySettings, mqtt::BrokerSpec {
  std::string topic = "ldv/{source}";
  bool retain = true;
  std::string status_topic;
  bool home_assistant = false;
  std::string discovery_prefix = "homeassistant";
  std::string state_dir;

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
    type.property("state-dir", &Settings::state_dir,
                  "A folder that keeps which sources the broker retains. With it, one that has "
                  "been silent for 30 days is removed there");
    DeliverySettings::describe(type,
                               {"unreachable", "denied", "state-not-read", "state-not-saved"});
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
    has_own_topics_ = retain_ && now.topic.find("{source}") != std::string::npos;
    retained_.emplace(!now.state_dir.empty());
    if (!now.state_dir.empty()) {
      file_.emplace(now.state_dir, "ldvmqttsink", name(), tally());
      file_->load([this](std::string_view bytes) { retained_->load(bytes, steady_now()); });
    }
    saved_at_ = steady_now() - kSavePause;
    saved_revision_ = 0;
    publisher_.emplace(now, status_topic, home_ ? now.discovery_prefix : "",
                       open(now, "mqtt", now.uri + now.topic), tally());
  }

  void stop() override {
    close();
    publisher_.reset();
    home_.reset();
    if (file_) save();
    file_.reset();
  }

 private:
  void on_reading(const Reading& reading) override {
    publish(reading);
    tell_home(reading);
    if (home_ && !alert::state_of(reading)) {
      home_->note_heard(reading.source, LiveClock(gst()).now());
    }
  }

  // What is jammed now is told by the ldvalert.
  void on_missed_alert(const Reading& alert) override { publish(alert); }

  void on_camera_left(const char* camera) override {
    retained_->note_departure(camera);
    tidy();
  }

  void publish(const Reading& reading) {
    const std::string topic = topic_.fill(reading);
    send({.subject = topic + '\0' + delivery::subject_of(reading),
          .topic = topic,
          .body = delivery::json_of(reading),
          .retain = retain_},
         reading);
    if (has_own_topics_) note_retained(reading, topic);
  }

  void note_retained(const Reading& reading, const std::string& topic) {
    retained_->note_heard(reading.source, topic, steady_now());
    tidy();
  }

  // An empty message has the broker forget a topic.
  void tidy() {
    const Time now = steady_now();
    for (const auto& [source, topics] : retained_->take_gone(now)) {
      for (const std::string& topic : topics) {
        send({.subject = topic, .topic = topic, .retain = true});
      }
      if (home_) home_->remove(source);
    }
    const Time pause = retained_->revision() == saved_revision_ ? kHour : kSavePause;
    if (file_ && now - saved_at_ >= pause) save();
  }

  void save() {
    saved_at_ = steady_now();
    if (file_->save(retained_->save(saved_at_))) saved_revision_ = retained_->revision();
  }

  void on_change(const Notification& change) override {
    if (topic_.has_fields()) {
      return delivery::for_each_row(change, [this](const Reading& row) {
        publish(row);
        tell_home(row);
      });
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
      const std::vector<AlertAnswer> answers = query_alerts(sink_pad());
      std::set<std::string> open;
      for (const AlertAnswer& answer : answers) {
        for (const alert::Alert& alert : answer.open) open.insert(alert.source);
      }
      if (!answers.empty()) home_->follow_alerts(std::move(open));
    }
    home_->observe(reading);
    note_retained(reading, {});
  }

  delivery::Template topic_;
  bool retain_ = false;
  bool asked_ = false;
  bool has_own_topics_ = false;  // Whether retained messages lie on topics of one source each.
  std::optional<mqtt::RetainedSources> retained_;
  std::optional<StateFile> file_;
  Time saved_at_ = 0;
  std::uint64_t saved_revision_ = 0;
  std::optional<mqtt::HomeAssistant> home_;
  std::optional<mqtt::Publisher> publisher_;
};

}  // namespace

bool register_mqtt_sink(GstPlugin* plugin) {
  return register_element<MqttSink>(plugin, "ldvmqttsink", "GstLdvMqttSink");
}

}  // namespace ldv::gst
