// A socket as a stream whose end is an error to its reader.
#pragma once

#include "core/gio.h"

namespace ldv::http {

// An HTTP request says where it ends, so one whose reader meets the end was cut short. libsoup
// takes that end for the last chunk of a chunked body, and would pass on a part as the whole.
Handle<GIOStream> request_stream(GSocket* socket);

}  // namespace ldv::http
