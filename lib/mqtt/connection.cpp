#include "mqtt/connection.h"

#include <glib.h>
#include <mosquitto.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "core/backoff.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/handle.h"
#include "core/thread_pool.h"
#include "format/record.h"

namespace ldv::mqtt {
namespace {

constexpr int kKeepAliveSeconds = 30;
constexpr Time kConnectTimeout = 10 * kSecond;
constexpr Time kGoodbyeTimeout = 2 * kSecond;
constexpr Time kHandshakeWait = kSecond / 50;
constexpr int kRefusedSubscription = 0x80;
constexpr std::string_view kOnline = "online";
constexpr std::string_view kOffline = "offline";

bool is_secure(const http::Url& url) { return url.scheme == "mqtts" || url.scheme == "ssl"; }

http::Url checked_url(const BrokerSpec& spec) {
  http::Url url = http::Url::parse(spec.uri);
  if (url.port.empty()) url.port = is_secure(url) ? "8883" : "1883";
  const double port = parse_number(url.port).value_or(0);
  if ((url.scheme != "mqtt" && url.scheme != "tcp" && !is_secure(url)) || url.host.empty() ||
      port < 1 || port > 65'535) {
    throw Error(Error::Kind::kSetting,
                std::string(spec.uri.empty() ? "no uri is set" : "uri is no broker's address") +
                    ". Set uri=mqtt://HOST:1883, or mqtts://HOST:8883 for TLS.");
  }
  for (const std::string& file : {spec.ca_file, spec.cert_file, spec.key_file}) {
    if (file.empty()) continue;
    if (!is_secure(url)) {
      throw Error(Error::Kind::kSetting, "a certificate is set, but uri is not mqtts://.");
    }
    if (!std::ifstream(file)) throw Error(Error::Kind::kNotFound, "cannot read \"" + file + "\".");
  }
  if (spec.cert_file.empty() != spec.key_file.empty()) {
    throw Error(Error::Kind::kSetting, "set both cert-file and key-file, or neither.");
  }
  if (url.login.user.empty()) url.login.user = spec.user;
  if (url.login.password.empty()) url.login.password = spec.password;
  if (url.login.user.empty() && !url.login.password.empty()) {
    throw Error(Error::Kind::kSetting, "a password is set, but no user. MQTT 3.1.1 needs both.");
  }
  return url;
}

// A broker need only accept 1 to 23 letters and digits (MQTT 3.1.1, 3.1.3.1).
std::string new_client_id() {
  const Handle<char> uuid(g_uuid_string_random());
  std::string id = std::string("ldv") + uuid.get();
  std::erase(id, '-');
  return id.substr(0, 23);
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

// Some versions of the library have no words for a keep-alive that has run out.
const char* cause_of(int status) {
  return status == MOSQ_ERR_KEEPALIVE ? "it has stopped answering" : mosquitto_strerror(status);
}

std::string without_full_stop(std::string text) {
  if (text.ends_with('.')) text.pop_back();
  return text;
}

void check(const char* property, const std::string& topic, int verdict, const char* rule) {
  if (!topic.empty() && verdict == MOSQ_ERR_SUCCESS &&
      mosquitto_validate_utf8(topic.data(), static_cast<int>(topic.size())) == MOSQ_ERR_SUCCESS) {
    return;
  }
  throw Error(Error::Kind::kSetting,
              std::string(property) + " " + format::excerpt(topic) + " is no MQTT topic: " + rule);
}

}  // namespace

void check_topic(const char* property, const std::string& topic) {
  check(property, topic, mosquitto_pub_topic_check(topic.c_str()), "it needs text with no + or #.");
}

void check_filter(const char* property, const std::string& filter) {
  check(
      property, filter, mosquitto_sub_topic_check(filter.c_str()),
      "+ stands for one whole level, and # for the last ones, as in sensors/+/flow or sensors/#.");
}

Connection::Connection(BrokerSpec spec, std::string status_topic, Listener& listener)
    : spec_(std::move(spec)),
      url_(checked_url(spec_)),
      client_id_(new_client_id()),
      status_topic_(std::move(status_topic)),
      listener_(listener),
      wake_descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (wake_descriptor_ < 0) throw Error(Error::Kind::kLimit, "too many files are open.");
  [[maybe_unused]] static const int initialised = mosquitto_lib_init();
}

Connection::~Connection() {
  stopping_ = true;
  wake();
  if (thread_.joinable()) thread_.join();
  close(wake_descriptor_);
}

void Connection::start() {
  thread_ = std::thread([this] { run(); });
}

void Connection::wake() const { eventfd_write(wake_descriptor_, 1); }

std::optional<int> Connection::publish(const std::string& topic, std::string_view payload,
                                       bool retain, bool confirmed) {
  int id = 0;
  const int status =
      mosquitto_publish(client_, &id, topic.c_str(), static_cast<int>(payload.size()),
                        payload.data(), std::max(spec_.qos, confirmed ? 1 : 0), retain);
  // Any other failure is the connection's, which the next turn will find lost.
  const bool unfit = status == MOSQ_ERR_INVAL || status == MOSQ_ERR_PAYLOAD_SIZE ||
                     status == MOSQ_ERR_MALFORMED_UTF8 || status == MOSQ_ERR_OVERSIZE_PACKET;
  return unfit ? std::nullopt : std::optional(id);
}

void Connection::subscribe(const std::string& filter) {
  mosquitto_subscribe(client_, nullptr, filter.c_str(), spec_.qos);
}

void Connection::run() {
  block_sigpipe();  // Only older versions of the library ignore it for the whole process.
  unsigned failures = 0;
  while (!stopping_) {
    const auto began = steady_now();
    const std::string cause = serve();
    if (stopping_) return;
    const bool refused = answer_.value_or(0) != 0;
    listener_.on_trouble(
        refused ? Counter("denied") : Counter("unreachable"),
        "no connection to the broker " + url_.host + ':' + url_.port + ": " +
            without_full_stop(refused ? mosquitto_connack_string(*answer_) : cause));
    if (answer_ == 0 && steady_now() - began > kConnectTimeout) failures = 0;
    const auto until = steady_now() + Backoff().pause(failures++);
    while (!stopping_ && steady_now() < until) wait(-1, false, until - steady_now());
  }
}

// A new client each time, so that the library holds no queue of its own across connections.
std::string Connection::serve() {
  answer_.reset();
  logged_error_.clear();
  status_id_ = 0;
  const Handle<mosquitto, mosquitto_destroy> client(mosquitto_new(client_id_.c_str(), true, this));
  client_ = client.get();
  int status = client ? configure() : MOSQ_ERR_NOMEM;
  const auto deadline = steady_now() + kConnectTimeout;
  while (status == MOSQ_ERR_SUCCESS && !answer_ && !stopping_) {
    if (steady_now() > deadline) return "it does not answer";
    status = turn(kHandshakeWait);
  }
  if (status == MOSQ_ERR_CONN_LOST && !answer_ && logged_error_.empty()) {
    return std::string("it hangs up at the login. Check whether it needs mqtts://") +
           (status_topic_.empty() ? "" : ", and that it allows retained messages and QoS 1");
  }
  if (status == MOSQ_ERR_SUCCESS && answer_ == 0) {
    // The will of an earlier connection fires when the broker finds it dead, which may be later.
    seems_offline_ = !status_topic_.empty();
    if (seems_offline_) subscribe(status_topic_);
    listener_.on_connected();
    while (status == MOSQ_ERR_SUCCESS && !stopping_) {
      if (std::exchange(seems_offline_, false)) say_status(kOnline);
      status = turn(std::min(status_id_ == 0 ? listener_.on_turn() : kNever, kSecond));
    }
    if (status == MOSQ_ERR_SUCCESS) say_goodbye();
  }
  return logged_error_.empty() ? cause_of(status) : logged_error_;
}

int Connection::configure() {
  set_callbacks();
  // Or the library would write, and call back, from inside publish().
  mosquitto_threaded_set(client_, true);
  mosquitto_int_option(client_, MOSQ_OPT_TCP_NODELAY, 1);
  int status =
      mosquitto_username_pw_set(client_, or_null(url_.login.user), or_null(url_.login.password));
  if (status == MOSQ_ERR_SUCCESS && is_secure(url_)) {
    // The library wants a file or a folder of authorities even when it has the system's.
    const bool own = !spec_.ca_file.empty();
    mosquitto_int_option(client_, MOSQ_OPT_TLS_USE_OS_CERTS, own ? 0 : 1);
    status = mosquitto_tls_set(client_, or_null(spec_.ca_file), own ? nullptr : "/etc/ssl/certs",
                               or_null(spec_.cert_file), or_null(spec_.key_file),
                               [](char*, int, int, void*) { return 0; });
  }
  if (status == MOSQ_ERR_SUCCESS && !status_topic_.empty()) {
    status = mosquitto_will_set(client_, status_topic_.c_str(), kOffline.size(), kOffline.data(), 1,
                                true);
  }
  if (status != MOSQ_ERR_SUCCESS) return status;
  const bool bracketed = url_.host.starts_with('[');
  const std::string host = bracketed ? url_.host.substr(1, url_.host.size() - 2) : url_.host;
  return mosquitto_connect_async(client_, host.c_str(), static_cast<int>(*parse_number(url_.port)),
                                 kKeepAliveSeconds);
}

void Connection::set_callbacks() {
  static constexpr auto self = [](void* data) { return static_cast<Connection*>(data); };
  mosquitto_connect_callback_set(
      client_, [](mosquitto*, void* data, int answer) { self(data)->answer_ = answer; });
  mosquitto_publish_callback_set(client_, [](mosquitto*, void* data, int id) {
    if (id == self(data)->status_id_) self(data)->status_id_ = 0;
    self(data)->listener_.on_published(id);
  });
  mosquitto_message_callback_set(
      client_, [](mosquitto*, void* data, const mosquitto_message* message) {
        const std::string_view payload(static_cast<const char*>(message->payload),
                                       static_cast<std::size_t>(message->payloadlen));
        if (message->topic != self(data)->status_topic_) {
          self(data)->listener_.on_message(message->topic, payload);
        } else if (payload == kOffline && !message->retain) {
          self(data)->seems_offline_ = true;
        }
      });
  mosquitto_subscribe_callback_set(client_, [](mosquitto*, void* data, int, int count,
                                               const int* qos) {
    if (count == 0 || *qos != kRefusedSubscription || !self(data)->status_topic_.empty()) return;
    self(data)->listener_.on_trouble("denied", "the broker does not let this user read the topic");
  });
  mosquitto_log_callback_set(client_, [](mosquitto*, void* data, int level, const char* text) {
    if (level == MOSQ_LOG_ERR && self(data)->logged_error_.empty())
      self(data)->logged_error_ = text;
  });
}

// Not mosquitto_loop(), whose select() cannot take a descriptor above 1023.
int Connection::turn(Time longest_wait) {
  wait(mosquitto_socket(client_), answer_ && mosquitto_want_write(client_), longest_wait);
  int status = mosquitto_loop_read(client_, 1);
  if (status == MOSQ_ERR_SUCCESS && mosquitto_want_write(client_)) {
    status = mosquitto_loop_write(client_, 1);
  }
  return status == MOSQ_ERR_SUCCESS ? mosquitto_loop_misc(client_) : status;
}

void Connection::say_status(std::string_view status) {
  status_id_ = publish(status_topic_, status, true, true).value_or(0);
}

// If "offline" cannot be said in time, the connection is just dropped, and the will says it.
// Its acknowledgement also shows that the broker has read all that went before at QoS 0.
void Connection::say_goodbye() {
  if (!status_topic_.empty()) say_status(kOffline);
  const auto deadline = steady_now() + kGoodbyeTimeout;
  while (status_id_ != 0) {
    if (steady_now() > deadline || turn(kHandshakeWait) != MOSQ_ERR_SUCCESS) return;
  }
  mosquitto_disconnect(client_);
  mosquitto_loop_write(client_, 1);
}

void Connection::wait(int socket, bool to_write, Time longest) const {
  const auto events = static_cast<short>(POLLIN | (to_write ? POLLOUT : 0));
  std::array<pollfd, 2> waits = {{{wake_descriptor_, POLLIN, 0}, {socket, events, 0}}};
  poll(waits.data(), waits.size(), static_cast<int>(std::max<Time>(longest, 0) / 1000 + 1));
  eventfd_t ignored = 0;
  eventfd_read(wake_descriptor_, &ignored);
}

}  // namespace ldv::mqtt
