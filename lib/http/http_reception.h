// libsoup as every server here uses it: on connections that someone else has accepted, for one
// request each.
#pragma once

#include <libsoup/soup.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "core/gio.h"
#include "http/exchange.h"

namespace ldv::http {

// It works in the thread-default main context, which must be the same for every call.
class HttpReception {
 public:
  // Sets the response of a whole request. There is no `body` if it was over the limit.
  using Handler = std::function<void(SoupServerMessage*, std::optional<std::string_view> body)>;

  // Says whether so many bytes of a client's body may be held. If not, the body is over the limit.
  using MayHold = std::function<bool(GSocket*, std::size_t bytes)>;

  HttpReception(MayHold may_hold, Handler handler);
  ~HttpReception();

  // libsoup 3.2 never lets go of a connection that ends before the first byte of a request, so that
  // byte must have come.
  void adopt(GSocket* socket);
  SoupServer* soup() const { return soup_.get(); }
  static GSocket* socket_of(SoupServerMessage* message);

 private:
  static void limit_body(SoupServerMessage* message, GBytes* chunk, HttpReception* self);
  void handle(SoupServerMessage* message);

  MayHold may_hold_;
  Handler handler_;
  Handle<SoupServer> soup_;
};

// Sets the status, the headers and the body.
void respond(SoupServerMessage* message, const ServerResponse& response);

}  // namespace ldv::http
