// A connection to whichever NATS server of a cluster answers.
#pragma once

#include <nats/nats.h>

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/server_options.h"
#include "core/error.h"
#include "core/handle.h"
#include "core/time.h"

namespace ldv {

LDV_RELEASED_BY(natsConnection, natsConnection_Destroy);
LDV_RELEASED_BY(natsOptions, natsOptions_Destroy);
LDV_RELEASED_BY(natsSubscription, natsSubscription_Destroy);
LDV_RELEASED_BY(natsMsg, natsMsg_Destroy);
LDV_RELEASED_BY(jsCtx, jsCtx_Destroy);
LDV_RELEASED_BY(jsStreamInfo, jsStreamInfo_Destroy);
LDV_RELEASED_BY(jsConsumerInfo, jsConsumerInfo_Destroy);
LDV_RELEASED_BY(jsMsgMetaData, jsMsgMetaData_Destroy);
LDV_RELEASED_BY(kvStore, kvStore_Destroy);
LDV_RELEASED_BY(kvEntry, kvEntry_Destroy);

}  // namespace ldv

namespace ldv::cluster {

// A failure that may pass: a server has gone, or an election is under way.
class Outage : public Error {
 public:
  explicit Outage(const std::string& message, SourceLocation where = SourceLocation::current())
      : Error(Kind::kRead, message, where) {}
};

// Throws unless `status` is NATS_OK: an Outage if trying again may help. `doing` follows "cannot".
void check(natsStatus status, std::string_view doing, jsErrCode code = {});
// Throws unless `name` can be a part of a subject, and of a file's name on the server.
void check_name(const std::string& name, const char* setting);
// Different at each call, on every machine.
std::string unique_name();

class Message {
 public:
  explicit Message(natsMsg* message) : message_(message) {}
  Message(const std::string& subject, std::string_view payload, const std::string& reply = {});

  Message& with(const char* header, const std::string& value);
  // Empty if there is none.
  std::string_view header(const char* name) const;
  std::string_view payload() const;
  std::string reply() const;
  natsMsg* get() const { return message_.get(); }

 private:
  Handle<natsMsg> message_;
};

class Subscription {
 public:
  explicit Subscription(natsSubscription* subscription) : subscription_(subscription) {}
  // Nothing if none comes in time. Throws an Outage if the connection has gone.
  std::optional<Message> next(Time timeout);
  bool has_next() const;

 private:
  Handle<natsSubscription> subscription_;
};

// For one thread at a time. It connects when it is used, and leaves reconnecting to its user,
// because a node that is cut off from its cluster goes on answering pings.
class Connection {
 public:
  static constexpr Time kTimeout = 2 * kSecond;  // Of connecting, and of each request.

  // Throws if no server can be reached, or if the options are wrong.
  explicit Connection(ServerOptions options);

  natsConnection* get();
  jsCtx* jetstream();
  // After an Outage: the next use goes to another server.
  void move_on();

  void publish(const Message& message);
  Subscription subscribe(const std::string& subject);
  // Of a message, with room for our headers.
  std::size_t largest_payload();

 private:
  void connect();
  void learn_of_other_servers();

  ServerOptions options_;
  std::deque<std::string> servers_;  // The one in use, or to be tried next, comes first.
  std::map<std::string, std::string>
      certificate_names_;  // Of those that we were told of, by address.
  Handle<natsConnection> connection_;
  Handle<jsCtx> jetstream_;
};

}  // namespace ldv::cluster
