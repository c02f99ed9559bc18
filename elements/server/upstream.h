// Looks at the elements that feed a server.
#pragma once

#include <gst/gst.h>

#include "server/upstream.h"

namespace ldv::gst {

// `pad` is a sink pad. It never waits for a streaming thread.
server::Upstream upstream_of(GstPad* pad);

}  // namespace ldv::gst
