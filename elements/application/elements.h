// The elements that make readings of GstStructures.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_app_src(GstPlugin* plugin);
bool register_bus_src(GstPlugin* plugin);

}  // namespace ldv::gst
