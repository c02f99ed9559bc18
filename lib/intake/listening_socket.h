// Opens the port of a server.
#pragma once

#include <string>

#include "intake/gio_handles.h"

namespace ldv::intake {

// The socket does not block. Port 0 is any that is free. Throws.
Handle<GSocket> listen_on(const std::string& host, int port);

}  // namespace ldv::intake
