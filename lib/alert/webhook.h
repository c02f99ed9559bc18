// POSTs the messages of an outbox, one at a time and in order, on a thread of its own.
#pragma once

#include <thread>

#include "alert/spool.h"
#include "net/http_client.h"

namespace ldv::alert {

class Webhook {
 public:
  // `request` is all but the body. Throws if its URL is no HTTP address.
  // With `file`, what has not been delivered is kept there for the next run.
  Webhook(net::Request request, net::TlsOptions tls, std::optional<StateFile> file, Outbox& outbox,
          Tally& tally);
  Webhook(const Webhook&) = delete;
  Webhook& operator=(const Webhook&) = delete;
  // Closes the outbox.
  ~Webhook();

 private:
  void run();
  // These three give false, or nothing, if it is stopped first.
  bool deliver(const Message& message);
  bool pause(Time duration, const Message& message);
  std::optional<net::Response> post(const Message& message);

  net::Request request_;
  std::string server_;  // All that is ever shown: the path of a webhook is its password.
  Outbox& outbox_;
  Tally& tally_;
  std::optional<Spool> spool_;
  std::mutex mutex_;  // Guards the three below.
  std::condition_variable changed_;
  std::optional<net::Response> response_;
  bool stopping_ = false;
  net::HttpClient client_;
  std::thread thread_;
};

}  // namespace ldv::alert
