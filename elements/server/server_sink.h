// The element of the plugin ldvserver.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_server_sink(GstPlugin* plugin);

}  // namespace ldv::gst
