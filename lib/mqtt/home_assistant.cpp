#include "mqtt/home_assistant.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "alert/tracker.h"
#include "format/json/json_writer.h"
#include "http/url.h"

namespace ldv::mqtt {

struct HomeAssistant::Entity {
  const char* leaf;  // Of its topics.
  const char* label;
  std::vector<std::pair<const char*, const char*>> details;
};

namespace {

using format::Json;

constexpr std::size_t kMostDevices = 100'000;
constexpr Time kShortestSilence = 900 * kSecond;
constexpr Time kSweepPeriod = 60 * kSecond;

const std::pair kMeasurement = {"state_class", "measurement"};
const std::vector<HomeAssistant::Entity> kEntities = {
    {"jammed",
     "Jammed",
     {{"payload_on", "ON"}, {"payload_off", "OFF"}, {"icon", "mdi:car-multiple"}}},
    {"value", "Value", {kMeasurement}},
    {"status", "Status", {{"entity_category", "diagnostic"}}}};
const std::vector<HomeAssistant::Entity> kCounts = {
    {"carriageway", "Carriageway", {{"icon", "mdi:road-variant"}}},
    {"vehicles", "Vehicles", {kMeasurement, {"icon", "mdi:car"}}},
    {"flow", "Flow", {kMeasurement, {"unit_of_measurement", "vehicles/h"}}},
    {"speed", "Speed", {kMeasurement, {"device_class", "speed"}, {"unit_of_measurement", "km/h"}}},
    {"stopped", "Stopped", {{"device_class", "duration"}, {"unit_of_measurement", "s"}}}};

std::string name_of(const Reading& reading) {
  const std::string name = to_text(reading.field("name"));
  const std::string zone = to_text(reading.field("zone"));
  if (name.empty()) return std::string(reading.source);
  return zone.empty() ? name : name + ' ' + zone;
}

// An alert's attributes are those of the last good reading, so its status says nothing.
std::string status_of(const Reading& reading, const std::string& before) {
  if (alert::state_of(reading) == alert::State::kNoData) {
    return before.empty() || before == "ok" ? "no-data" : before;
  }
  std::string status = to_text(reading.field("status"));
  if (!status.empty()) return status;
  return std::isfinite(reading.value) ? "ok" : "no-data";
}

}  // namespace

std::string plain_id(std::string_view text) {
  return absl::StrReplaceAll(http::percent_encode(text),
                             {{".", "_2E"}, {"~", "_7E"}, {"_", "__"}, {"%", "_"}});
}

HomeAssistant::HomeAssistant(std::string discovery_prefix, std::string status_topic, Send send)
    : discovery_prefix_(std::move(discovery_prefix)),
      status_topic_(std::move(status_topic)),
      send_(std::move(send)) {}

void HomeAssistant::follow_alerts(std::set<std::string> jammed) { alerted_ = std::move(jammed); }

void HomeAssistant::observe(const Reading& reading) {
  if (to_text(reading.field("topic")) == alert::kStopTopic && alert::state_of(reading)) return;
  if (devices_.size() > kMostDevices) devices_.clear();  // They are only announced again.
  const std::string id = plain_id(reading.source);
  Device& device = devices_[id];
  const bool sound = std::isfinite(reading.value);
  if (std::string name = name_of(reading); device.name.empty() || (sound && name != device.name)) {
    device.name = std::move(name);
    device.counts.clear();
    for (const Entity& entity : kEntities) announce(id, device.name, entity);
  }
  // An alert tells of a value that is minutes old, and the camera may have failed since.
  const auto state = alert::state_of(reading);
  device.has_readings |= !state;
  if (device.has_readings && state && sound) {
    return update(id, "jammed", device.jammed, is_jammed(reading, device) ? "ON" : "OFF");
  }
  // Availability comes last, so that an old state is never shown as the present one.
  if (sound) {
    update(id, "jammed", device.jammed, is_jammed(reading, device) ? "ON" : "OFF");
    update(id, "value", device.value, to_text(reading.value));
    update_counts(id, device, reading);
  }
  update(id, "status", device.status, status_of(reading, device.status));
  update(id, "availability", device.availability, sound ? "online" : "offline");
}

void HomeAssistant::note_heard(std::string_view source, Time now) {
  Device& heard = devices_[plain_id(source)];
  if (heard.heard != kNoTime) heard.longest_gap = std::max(heard.longest_gap, now - heard.heard);
  heard.heard = now;
  if (now < sweep_at_) return;
  sweep_at_ = now + kSweepPeriod;
  for (auto& [id, device] : devices_) {
    if (device.heard == kNoTime || device.availability != "online" ||
        now - device.heard < std::max(kShortestSilence, 3 * device.longest_gap)) {
      continue;
    }
    update(id, "status", device.status, "no-data");
    update(id, "availability", device.availability, "offline");
  }
}

bool HomeAssistant::is_jammed(const Reading& reading, const Device& device) {
  const std::string source(reading.source);
  if (const auto state = alert::state_of(reading)) {
    if (!alerted_) alerted_.emplace();
    if (state == alert::State::kCleared) alerted_->erase(source);
    if (state == alert::State::kRaised) alerted_->insert(source);
  }
  if (alerted_) return alerted_->contains(source);
  if (const std::string level = to_text(reading.field("level")); !level.empty())
    return level == "high";
  const alert::Rules rules;
  return device.jammed == "ON" ? reading.value >= rules.clear_below : reading.value > rules.above;
}

void HomeAssistant::remove(std::string_view source) {
  const std::string id = plain_id(source);
  devices_.erase(id);
  for (const auto* entities : {&kEntities, &kCounts}) {
    for (const Entity& entity : *entities) {
      publish(config_topic(id, entity.leaf), "");
      publish(status_topic_ + '/' + id + '/' + entity.leaf, "");
    }
  }
  publish(status_topic_ + '/' + id + "/availability", "");
}

// Two sinks with different status topics make different devices.
std::string HomeAssistant::device_id_of(const std::string& id) const {
  const std::string own = plain_id(status_topic_.substr(status_topic_.rfind('/') + 1)) + '_' + id;
  return own.starts_with("ldv") ? own : "ldv_" + own;
}

std::string HomeAssistant::config_topic(const std::string& id, const char* leaf) const {
  const char* component = leaf == std::string_view("jammed") ? "/binary_sensor/" : "/sensor/";
  return discovery_prefix_ + component + device_id_of(id) + '_' + leaf + "/config";
}

void HomeAssistant::announce(const std::string& id, const std::string& name, const Entity& entity) {
  const std::string device_id = device_id_of(id);
  const std::string base = status_topic_ + '/' + id + '/';
  Json availability = Json::array().add(Json::object().add("topic", status_topic_));
  if (entity.leaf != std::string_view("status")) {
    availability.add(Json::object().add("topic", base + "availability"));
  }
  Json device = Json::object().add("identifiers", Json::array().add(device_id)).add("name", name);
  device.add("manufacturer", PACKAGE).add("sw_version", LDV_VERSION);
  Json config =
      Json::object().add("name", entity.label).add("unique_id", device_id + '_' + entity.leaf);
  config.add("state_topic", base + entity.leaf);
  config.add("availability", availability).add("availability_mode", "all");
  for (const auto& [key, value] : entity.details) config.add(key, value);
  publish(config_topic(id, entity.leaf), config.add("device", device).text());
}

// A count becomes an entity when it is first known, so that a camera of stills has no speed.
void HomeAssistant::update_counts(const std::string& id, Device& device, const Reading& reading) {
  if (!reading.attributes.find("occupancy")) return;  // It is not from ldvcongestion.
  for (const Entity& entity : kCounts) {
    const std::string now = to_text(alert::own_field(reading, entity.leaf));
    if (!device.counts.contains(entity.leaf)) {
      if (now.empty()) continue;
      announce(id, device.name, entity);
    }
    update(id, entity.leaf, device.counts[entity.leaf], now.empty() ? "None" : now);
  }
}

void HomeAssistant::update(const std::string& id, const char* leaf, std::string& sent,
                           const std::string& now) {
  if (sent != now) publish(status_topic_ + '/' + id + '/' + leaf, sent = now);
}

void HomeAssistant::publish(const std::string& topic, std::string body) {
  send_({.subject = topic, .topic = topic, .body = std::move(body), .retain = true});
}

}  // namespace ldv::mqtt
