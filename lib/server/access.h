// Who may read, and who may change.
#pragma once

#include <string>

#include "http/exchange.h"
#include "server/options.h"

namespace ldv::server {

// Without a token or `is_public`, all that guards the server is that it is on loopback. A web page
// could still reach it through the user's browser, so Host and Origin are checked.
class Access {
 public:
  // Throws for options that would leave the server open by accident.
  Access(const Options& options, bool on_loopback);

  // These throw a Refusal. `token` is from the URL, where a browser has to put it.
  void check_site(const http::ServerRequest& request) const;
  void check_reading(const http::ServerRequest& request, const std::string& token) const;
  void check_changing(const http::ServerRequest& request, const std::string& token) const;

  bool may_read(const http::ServerRequest& request, const std::string& token) const;
  bool may_change(const http::ServerRequest& request, const std::string& token) const;
  // The headers that tell a browser what other sites may do with an answer, and it with them.
  void protect(http::ServerResponse& response) const;

 private:
  bool is_unguarded() const { return token_.empty() && !is_public_; }

  std::string token_;
  bool is_public_;
  std::string own_host_;
  std::string policy_;
};

}  // namespace ldv::server
