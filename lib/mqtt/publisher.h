// Publishes the messages of an outbox, and the current state again after each lost connection.
#pragma once

#include <deque>
#include <list>
#include <unordered_map>

#include "delivery/outbox.h"
#include "mqtt/connection.h"

namespace ldv::mqtt {

class Publisher : private Connection::Listener {
 public:
  // With a `discovery_prefix`, it announces everything again whenever Home Assistant starts.
  Publisher(const BrokerSpec& broker, const std::string& status_topic, std::string discovery_prefix,
            delivery::Outbox& outbox, Tally& tally);

  // Call after adding to the outbox.
  void wake() const { connection_.wake(); }

 private:
  struct Flight {
    delivery::Message message;
    bool from_outbox = false;
    int id = 0;
  };

  void on_connected() override;
  void on_trouble(Counter cause, const std::string& trouble) override;
  Time on_turn() override;
  void on_message(std::string_view topic, std::string_view payload) override;
  void on_published(int id) override;
  void announce_next();
  void send(Flight flight);
  void reject(const Flight& flight, const char* reason);
  void remember(delivery::Message message);
  void forget(const std::string& topic);
  bool is_suspect(const Flight& flight) const;

  std::string status_topic_;
  std::string discovery_prefix_;
  delivery::Outbox& outbox_;
  Tally& tally_;
  std::deque<Flight> in_flight_;
  std::deque<Flight> again_;  // These go before the outbox's.
  // MQTT 3.1.1 lets a broker refuse a message only by hanging up. So those that were in flight at a
  // lost connection go alone. This counts how often that was lost too, by the message's hash.
  std::unordered_map<std::size_t, int> suspects_;
  // The last retained message of each topic, oldest first, since a broker may restart empty.
  std::list<delivery::Message> retained_;
  std::unordered_map<std::string, std::list<delivery::Message>::iterator> by_topic_;
  std::size_t retained_bytes_ = 0;
  std::deque<std::string> to_announce_;  // Topics of those.
  Time announce_at_ = 0;
  Connection connection_;
};

}  // namespace ldv::mqtt
