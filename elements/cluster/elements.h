// The elements for several machines, and Linear Road's.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_nats_sink(GstPlugin* plugin);
bool register_nats_src(GstPlugin* plugin);
bool register_autoscale(GstPlugin* plugin);
bool register_toll(GstPlugin* plugin);

}  // namespace ldv::gst
