// POSTs the messages of an outbox, one at a time and in order, on a thread of its own.
#pragma once

#include <thread>

#include "alert/webhook_bodies.h"
#include "core/blocking_queue.h"
#include "delivery/spool.h"
#include "http/http_client.h"

namespace ldv::alert {

class Webhook {
 public:
  // `request` is all but the body. Throws if its URL is no HTTP address.
  // With `file`, what has not been delivered is kept there for the next run.
  Webhook(http::Request request, Preset preset, http::TlsOptions tls, std::optional<StateFile> file,
          delivery::Outbox& outbox, Tally& tally);
  // Closes the outbox.
  ~Webhook();

 private:
  void run();
  // These three give false, or nothing, if it is stopped first.
  bool deliver(const delivery::Message& message);
  bool pause(Time duration, const delivery::Message& message);
  std::optional<http::Response> post(http::Request request, const delivery::Message& message);

  http::Request request_;
  Preset preset_;
  std::string server_;  // All that is ever shown: the path of a webhook is its password.
  delivery::Outbox& outbox_;
  Tally& tally_;
  std::optional<delivery::Spool> spool_;
  BlockingQueue<std::optional<http::Response>> answer_;  // Interrupted when stopping.
  http::HttpClient client_;
  std::thread thread_;
};

}  // namespace ldv::alert
