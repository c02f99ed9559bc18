// A connection to an MQTT broker that is made again whenever it is lost, on a thread of its own.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "core/counter.h"
#include "core/time.h"
#include "http/url.h"

struct mosquitto;

namespace ldv::mqtt {

struct BrokerSpec {
  std::string uri;
  std::string user;
  std::string password;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  int qos = 1;
};

// Both throw an error that names `property`.
void check_topic(const char* property, const std::string& topic);
void check_filter(const char* property, const std::string& filter);

class Connection {
 public:
  // Called on the connection's thread, which alone may publish and subscribe.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_connected() = 0;
    // `cause` is "unreachable" or "denied".
    virtual void on_trouble(Counter cause, const std::string& trouble) = 0;
    // Once the broker has taken "online": after wake(), and after anything is sent or received.
    // Returns how soon it wants another turn, whatever happens.
    virtual Time on_turn() { return kNever; }
    virtual void on_published(int /*id*/) {}
    virtual void on_message(std::string_view /*topic*/, std::string_view /*payload*/) {}
  };

  // If `status_topic` is set, it is kept at "online" or "offline", by a last will if need be.
  // Throws if a setting is bad.
  Connection(BrokerSpec spec, std::string status_topic, Listener& listener);
  ~Connection();

  void start();
  // From any thread.
  void wake() const;

  // The id that on_published() will be given, or nothing if no broker would take this message.
  // With `confirmed`, it waits for the broker's word even if the QoS is 0.
  std::optional<int> publish(const std::string& topic, std::string_view payload, bool retain,
                             bool confirmed);
  void subscribe(const std::string& filter);

 private:
  void run();
  // Returns when the connection is lost, with the cause.
  std::string serve();
  int configure();
  void set_callbacks();
  int turn(Time longest_wait);
  void say_status(std::string_view status);
  void say_goodbye();
  void wait(int socket, bool to_write, Time longest) const;

  BrokerSpec spec_;
  http::Url url_;
  std::string client_id_;
  std::string status_topic_;
  Listener& listener_;
  int wake_descriptor_;
  std::atomic<bool> stopping_ = false;
  mosquitto* client_ = nullptr;
  std::optional<int> answer_;  // The broker's, to the login.
  std::string logged_error_;
  bool seems_offline_ = false;
  int status_id_ = 0;  // Until the broker has taken that message.
  std::thread thread_;
};

}  // namespace ldv::mqtt
