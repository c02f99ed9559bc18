// The routes that answer from history. Each reads its parameters, and gives the work to be done.
#pragma once

#include <string>

#include "http/exchange.h"
#include "server/past.h"

namespace ldv::server {

// `default_zone` holds unless the request names one. `now` is Unix time.
Past::Query history_route(http::Query& query, const std::string& default_zone, Time now);
Past::Query jams_route(http::Query& query, const std::string& default_zone, Time now);
Past::Query report_route(http::Query& query, const std::string& default_zone, Time now);
Past::Query jam_picture_route(std::string id);

}  // namespace ldv::server
