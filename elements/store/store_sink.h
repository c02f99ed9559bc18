// The element of the plugin ldvstore.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_store_sink(GstPlugin* plugin);

}  // namespace ldv::gst
