// The files that are built into the server: the dashboard, its libraries, the API's description.
#pragma once

#include <optional>
#include <string>

#include "http/exchange.h"

namespace ldv::server {

// The file `name` of assets.gresource.xml, or kNotModified if the client has it already.
std::optional<http::ServerResponse> asset(const std::string& name,
                                          const http::ServerRequest& request);

}  // namespace ldv::server
