// Each source as a device of Home Assistant, with the entities jammed, value and status, and one
// for each count that it gives.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "delivery/backlog.h"
#include "view/readings.h"

namespace ldv::mqtt {

// Text as an id of letters, digits, - and _. Different texts give different ids.
std::string plain_id(std::string_view text);

class HomeAssistant {
 public:
  using Send = std::function<void(delivery::Message)>;

  // The entities' topics lie under `status_topic`, which says whether we are online.
  HomeAssistant(std::string discovery_prefix, std::string status_topic, Send send);

  // From now on only alerts say what is jammed, and at present these sources are. Until then a
  // reading's level does.
  void follow_alerts(std::set<std::string> jammed);
  // Sends, as retained messages, whatever this changes.
  void observe(const Reading& reading);
  // For sources that report regularly, after observe(). One that has fallen silent while others go
  // on, such as a camera that has left the catalogue, becomes unavailable.
  void note_heard(std::string_view source, Time now);
  // Has the broker, and so Home Assistant, forget the source's device.
  void remove(std::string_view source);

  struct Entity;

 private:
  // What was last sent.
  struct Device {
    std::string name;
    std::string jammed;
    std::string value;
    std::string status;
    std::string availability;
    std::map<std::string_view, std::string> counts;  // Those that have been announced.
    bool has_readings = false;                       // Besides alerts.
    Time heard = kNoTime;                            // By note_heard(), as is the longest gap.
    Time longest_gap = 0;
  };

  bool is_jammed(const Reading& reading, const Device& device);
  std::string device_id_of(const std::string& id) const;
  std::string config_topic(const std::string& id, const char* leaf) const;
  void announce(const std::string& id, const std::string& name, const Entity& entity);
  void update_counts(const std::string& id, Device& device, const Reading& reading);
  void update(const std::string& id, const char* leaf, std::string& sent, const std::string& now);
  void publish(const std::string& topic, std::string body);

  std::string discovery_prefix_;
  std::string status_topic_;
  Send send_;
  std::optional<std::set<std::string>> alerted_;
  std::unordered_map<std::string, Device> devices_;
  Time sweep_at_ = kNoTime;
};

}  // namespace ldv::mqtt
