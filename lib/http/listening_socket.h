// Opens the port of a server.
#pragma once

#include <string>

#include "core/gio.h"

namespace ldv::http {

// The socket does not block. Port 0 is any that is free. Throws.
Handle<GSocket> listen_on(const std::string& host, int port);

}  // namespace ldv::http
