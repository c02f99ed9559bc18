// Any number of HTTP requests at once, on one thread and a shared pool of connections.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "http/request.h"

namespace ldv::http {

struct TlsOptions {
  bool verify = true;
  std::string ca_file;  // In place of the system's authorities.
};

// Safe to use from any thread, and from its own callbacks. It honours the usual proxy variables.
class HttpClient {
 public:
  using Ticket = std::uint64_t;
  // Runs on the client's thread, with no lock held. It must neither block nor throw.
  using Done = std::function<void(Response)>;

  // Throws if the CA file cannot be read.
  explicit HttpClient(TlsOptions tls = {});
  ~HttpClient();

  // Starts at once: the caller limits how many run together. `done` is called once, unless the
  // client stops first.
  Ticket fetch(Request request, Done done);
  // Waits for the answer. Not for use in a callback.
  Response fetch(Request request);
  // Ends a request, if it is still running, with the error "cancelled".
  void cancel(Ticket ticket);
  // Drops every request at once. When it returns, no callback is running and none will.
  void stop();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace ldv::http
