// What each address answers. docs/openapi.yaml describes the same.
#pragma once

#include <string>

#include "server/access.h"
#include "server/exchange.h"
#include "server/hub.h"
#include "server/metrics.h"
#include "server/overrides_file.h"

namespace ldv::server {

class Routes {
 public:
  // Throws as Access does.
  Routes(const Options& options, bool on_loopback, Hub& hub, Tally& tally);

  // Every failure is an answer. `clients` is how many event streams are open.
  Response answer(Request request, std::size_t clients);

 private:
  Response route(Request& request);
  Response read(const Request& request, Query& query, const std::string& token);
  Response page(const Request& request, const std::string& token) const;
  Response view(Query& query);
  Response events(Query& query);
  Response source(const std::string& id) const;
  Response picture(const std::string& id) const;
  Response about(bool may_change) const;

  Options options_;
  Access access_;
  OverridesFile overrides_;
  Hub& hub_;
  Tally& tally_;
  Traffic traffic_;
};

}  // namespace ldv::server
