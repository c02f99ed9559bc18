// The elements of the plugin ldvmqtt.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_mqtt_sink(GstPlugin* plugin);
bool register_mqtt_src(GstPlugin* plugin);

}  // namespace ldv::gst
