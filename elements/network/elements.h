// The elements that take readings from the network.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_listen_src(GstPlugin* plugin);
bool register_poll_src(GstPlugin* plugin);

}  // namespace ldv::gst
