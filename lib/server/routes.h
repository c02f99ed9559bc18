// What each address answers. docs/openapi.yaml describes the same.
#pragma once

#include <string>

#include "http/exchange.h"
#include "server/access.h"
#include "server/hub.h"
#include "server/metrics.h"
#include "server/overrides_file.h"
#include "server/past.h"
#include "server/upstream.h"

namespace ldv::server {

class Routes {
 public:
  // Throws as Access does.
  Routes(const Options& options, bool on_loopback, Hub& hub, Past& past,
         std::function<bool()> is_stalled, std::function<Upstream()> upstream, Tally& tally);

  // Every failure is an answer. `clients` is how many event streams are open.
  http::ServerResponse answer(http::ServerRequest request, std::size_t clients);

 private:
  using Answer = std::function<http::ServerResponse()>;
  using ViewAnswer = std::function<http::ServerResponse(const std::shared_ptr<View>&)>;

  http::ServerResponse complete(const Answer& answer);
  http::ServerResponse with_view(const std::shared_ptr<Opening>& opening, Time asked_at,
                                 const ViewAnswer& answer);
  http::ServerResponse route(http::ServerRequest& request);
  http::ServerResponse read(const http::ServerRequest& request, http::Query& query,
                            const std::string& token);
  http::ServerResponse page(const http::ServerRequest& request, const std::string& token) const;
  http::ServerResponse view(http::Query& query);
  http::ServerResponse events(http::Query& query);
  http::ServerResponse source(const std::string& id) const;
  http::ServerResponse sources(http::Query& query) const;
  http::ServerResponse when_ready(const Past::Result& result, const Answer& if_not_found = {});
  http::ServerResponse jam_picture(const std::string& id, http::Query& query);
  http::ServerResponse picture(const std::string& id) const;
  http::ServerResponse cameras(http::Query& query) const;
  http::ServerResponse about(bool may_change) const;

  Options options_;
  Access access_;
  OverridesFile overrides_;
  Hub& hub_;
  Past& past_;
  std::function<bool()> is_stalled_;
  std::function<Upstream()> upstream_;
  Tally& tally_;
  Traffic traffic_;
};

}  // namespace ldv::server
