#include "cluster/connection.h"

#include <glib.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <utility>

#include "core/handle.h"
#include "core/text.h"
#include "format/record.h"
#include "http/url.h"

namespace ldv::cluster {
namespace {

constexpr std::size_t kRoomForHeaders = 512;
constexpr std::size_t kLongestName = 100;

std::int64_t milliseconds(Time time) { return std::max<Time>(time / 1000, 1); }

// The library's last error, without the place in its source.
std::string cause_of(natsStatus status) {
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  std::string_view cause = text != nullptr && last == status ? text : "";
  if (const std::size_t end = cause.find("): "); cause.starts_with('(') && end != cause.npos) {
    cause.remove_prefix(end + 3);
  }
  return http::redact(cause.empty() ? natsStatus_GetText(status) : cause);
}

bool may_pass(natsStatus status, jsErrCode code) {
  if (code != 0) {
    // These two come of a stream that is being placed, or whose nodes are not all up.
    return code == JSClusterNotAvailErr || code == JSClusterNoPeersErr ||
           code == JSInsufficientResourcesErr || code == JSClusterNotLeaderErr ||
           code == JSClusterIncompleteErr || code == JSClusterNotAssignedErr ||
           code == JSStreamOfflineErr || code == JSConsumerOfflineErr;
  }
  return status != NATS_INVALID_ARG && status != NATS_INVALID_SUBJECT && status != NATS_NO_MEMORY;
}

const char* readable(const std::string& file, const char* setting) {
  if (access(file.c_str(), R_OK) == 0) return file.c_str();
  throw Error(Error::Kind::kNotFound,
              "cannot read \"" + file + "\", which " + setting + " names: " + std::strerror(errno));
}

// Not the library's reader, which takes the CR of a file from Windows for a part of the key.
class Credentials {
 public:
  explicit Credentials(const std::string& file) {
    std::ifstream lines(readable(file, "credentials-file"));
    for (std::string line; std::getline(lines, line);) {
      const std::string_view text = trim(line);
      if (text.starts_with("eyJ")) jwt_ = text;
      if (text.starts_with("SU")) seed_ = text;
    }
    if (!jwt_.empty() && !seed_.empty()) return;
    throw Error(Error::Kind::kSetting,
                '"' + file + "\", which credentials-file names, lacks a user's JWT or NKey seed.");
  }

  // It must last until the connection is made.
  void lend_to(natsOptions* options) {
    const auto give_jwt = [](char** jwt, char** /*error*/, void* self) {
      *jwt = strdup(static_cast<Credentials*>(self)->jwt_.c_str());
      return *jwt != nullptr ? NATS_OK : NATS_NO_MEMORY;
    };
    const auto sign = [](char** /*error*/, unsigned char** signature, int* size, const char* nonce,
                         void* self) {
      return nats_Sign(static_cast<Credentials*>(self)->seed_.c_str(),
                       nonce != nullptr ? nonce : "", signature, size);
    };
    natsOptions_SetUserCredentialsCallbacks(options, give_jwt, this, sign, this);
  }

 private:
  std::string jwt_;
  std::string seed_;
};

void secure(natsOptions* options, const ServerOptions& given, bool asked) {
  const auto load = [](natsStatus status, const char* what) {
    if (status != NATS_OK) throw Error(Error::Kind::kSetting, what + cause_of(status));
  };
  if (asked || !given.ca_file.empty() || !given.cert_file.empty()) {
    load(natsOptions_SetSecure(options, true), "cannot use TLS: ");
  }
  if (!given.ca_file.empty()) {
    load(natsOptions_LoadCATrustedCertificates(options, readable(given.ca_file, "ca-file")),
         "ca-file holds no certificate: ");
  }
  if (!given.cert_file.empty()) {
    const std::string& key = given.key_file.empty() ? given.cert_file : given.key_file;
    load(natsOptions_LoadCertificatesChain(options, readable(given.cert_file, "cert-file"),
                                           readable(key, "key-file")),
         "cannot use cert-file and key-file: ");
  }
}

std::deque<std::string> servers_of(std::string_view list) {
  std::deque<std::string> servers;
  for (const std::string& server : list_items(list)) {
    servers.push_back(server.find("://") == std::string::npos ? "nats://" + server : server);
    const http::Url url = http::Url::parse(servers.back());
    if ((url.scheme != "nats" && url.scheme != "tls") || url.host.empty()) {
      throw Error(Error::Kind::kSetting, '"' + http::redact(servers.back()) +
                                             "\" is no NATS server. Write nats://HOST:4222, or "
                                             "tls://HOST:4222, with commas between several.");
    }
  }
  if (servers.empty()) throw Error(Error::Kind::kSetting, "uri names no NATS server.");
  return servers;
}

std::string address_of(const http::Url& url) {
  return url.host + ':' + (url.port.empty() ? "4222" : url.port);
}

bool is_ip_address(const std::string& host) {
  return host.starts_with('[') || g_hostname_is_ip_address(host.c_str());
}

}  // namespace

void check(natsStatus status, std::string_view doing, jsErrCode code) {
  if (status == NATS_OK) return;
  const std::string message = "cannot " + std::string(doing) + ": " +
                              (status == NATS_NO_RESPONDERS
                                   ? "nothing answers. Is JetStream on, and a majority of nodes up?"
                                   : cause_of(status));
  if (may_pass(status, code)) throw Outage(message);
  throw Error(Error::Kind::kSetting, message);
}

void check_name(const std::string& name, const char* setting) {
  const auto is_plain = [](char c) { return g_ascii_isalnum(c) || c == '-' || c == '_'; };
  if (!name.empty() && name.size() <= kLongestName && std::ranges::all_of(name, is_plain)) return;
  throw Error(Error::Kind::kSetting,
              std::string("set ") + setting + " to a name of up to 100 letters, digits, - and _" +
                  (name.empty() ? "" : ", not " + format::excerpt(name)) + '.');
}

std::string unique_name() {
  const Handle<char> name(g_uuid_string_random());
  return name.get();
}

Message::Message(const std::string& subject, std::string_view payload, const std::string& reply) {
  natsMsg* made = nullptr;
  check(natsMsg_Create(&made, subject.c_str(), reply.empty() ? nullptr : reply.c_str(),
                       payload.data(), static_cast<int>(payload.size())),
        "make a message");
  message_.reset(made);
}

Message& Message::with(const char* header, const std::string& value) {
  check(natsMsgHeader_Set(get(), header, value.c_str()), "make a message");
  return *this;
}

std::string_view Message::header(const char* name) const {
  const char* value = nullptr;
  return natsMsgHeader_Get(get(), name, &value) == NATS_OK && value != nullptr ? value : "";
}

std::string_view Message::payload() const {
  return {natsMsg_GetData(get()), static_cast<std::size_t>(natsMsg_GetDataLength(get()))};
}

std::string Message::reply() const {
  const char* subject = natsMsg_GetReply(get());
  return subject != nullptr ? subject : "";
}

std::optional<Message> Subscription::next(Time timeout) {
  natsMsg* message = nullptr;
  const natsStatus status =
      natsSubscription_NextMsg(&message, subscription_.get(), milliseconds(timeout));
  if (status == NATS_TIMEOUT) return std::nullopt;
  check(status, "receive from NATS");
  return Message(message);
}

bool Subscription::has_next() const {
  std::uint64_t count = 0;
  return natsSubscription_QueuedMsgs(subscription_.get(), &count) == NATS_OK && count > 0;
}

Connection::Connection(ServerOptions options)
    : options_(std::move(options)), servers_(servers_of(options_.uri)) {
  for (std::size_t left = servers_.size(); !connection_; --left) {
    try {
      connect();
    } catch (const Outage&) {
      if (left == 1) throw;
      move_on();
    }
  }
}

natsConnection* Connection::get() {
  if (!connection_) connect();
  return connection_.get();
}

jsCtx* Connection::jetstream() {
  get();
  return jetstream_.get();
}

void Connection::move_on() {
  if (connection_) learn_of_other_servers();
  jetstream_.reset();
  connection_.reset();
  std::rotate(servers_.begin(), servers_.begin() + 1, servers_.end());
}

void Connection::connect() {
  const http::Url url = http::Url::parse(servers_.front());
  const std::string doing = "connect to NATS at " + address_of(url);
  natsOptions* made = nullptr;
  check(natsOptions_Create(&made), doing);
  const Handle<natsOptions> options(made);
  check(natsOptions_SetURL(made, ("nats://" + address_of(url)).c_str()), doing);
  natsOptions_SetName(made, PACKAGE);
  natsOptions_SetAllowReconnect(made, false);
  natsOptions_SetTimeout(made, milliseconds(kTimeout));
  natsOptions_SetWriteDeadline(made, milliseconds(kTimeout));
  natsOptions_SetPingInterval(made, milliseconds(kTimeout));
  natsOptions_SetMaxPingsOut(made, 3);
  natsOptions_SetSendAsap(made, true);
  // The library would print these, and the call that failed reports them too.
  natsOptions_SetErrorHandler(
      made, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  if (!url.login.password.empty()) {
    natsOptions_SetUserInfo(made, url.login.user.c_str(), url.login.password.c_str());
  } else if (!url.login.user.empty()) {
    natsOptions_SetToken(made, url.login.user.c_str());
  }
  secure(made, options_, url.scheme == "tls");
  if (const auto name = certificate_names_.find(address_of(url));
      name != certificate_names_.end()) {
    check(natsOptions_SetExpectedHostname(made, name->second.c_str()), doing);
  }
  std::optional<Credentials> credentials;
  if (!options_.credentials.empty()) credentials.emplace(options_.credentials).lend_to(made);

  natsConnection* connection = nullptr;
  check(natsConnection_Connect(&connection, made), doing);
  Handle<natsConnection> connected(connection);
  jsOptions timing;
  jsOptions_Init(&timing);
  timing.Wait = milliseconds(kTimeout);
  jsCtx* context = nullptr;
  check(natsConnection_JetStream(&context, connection, &timing), doing);
  jetstream_.reset(context);
  connection_ = std::move(connected);
}

// A cluster tells of its other nodes. They take the same login. It mostly gives only their IP
// addresses, and their certificates must then bear the name by which we reached the cluster.
void Connection::learn_of_other_servers() {
  char** found = nullptr;
  int count = 0;
  if (natsConnection_GetDiscoveredServers(connection_.get(), &found, &count) != NATS_OK) return;
  const http::Url own = http::Url::parse(servers_.front());
  const std::string login = own.login.empty() ? ""
                                              : http::percent_encode(own.login.user) + ':' +
                                                    http::percent_encode(own.login.password) + '@';
  const auto inherited = certificate_names_.find(address_of(own));
  const std::string name = inherited != certificate_names_.end() ? inherited->second : own.host;
  for (int i = 0; i < count; ++i) {
    const http::Url other = http::Url::parse(found[i]);
    const std::string address = address_of(other);
    std::free(found[i]);
    const auto is_it = [&](const auto& known) {
      return address_of(http::Url::parse(known)) == address;
    };
    if (std::ranges::none_of(servers_, is_it)) {
      servers_.push_back(std::string(own.scheme).append("://").append(login).append(address));
      if (is_ip_address(other.host) && !is_ip_address(name)) certificate_names_[address] = name;
    }
  }
  std::free(found);
}

void Connection::publish(const Message& message) {
  check(natsConnection_PublishMsg(get(), message.get()), "send to NATS");
}

Subscription Connection::subscribe(const std::string& subject) {
  natsSubscription* subscription = nullptr;
  check(natsConnection_SubscribeSync(&subscription, get(), subject.c_str()), "subscribe");
  natsSubscription_SetPendingLimits(subscription, 1 << 16, 1 << 29);
  return Subscription(subscription);
}

std::size_t Connection::largest_payload() {
  const auto limit = static_cast<std::size_t>(natsConnection_GetMaxPayload(get()));
  return std::clamp<std::size_t>(limit, 2 * kRoomForHeaders, 1 << 20) - kRoomForHeaders;
}

}  // namespace ldv::cluster
