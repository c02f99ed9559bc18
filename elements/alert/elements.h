// The elements of the plugin ldvalerts.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_alert(GstPlugin* plugin);
bool register_baseline(GstPlugin* plugin);
bool register_webhook_sink(GstPlugin* plugin);

}  // namespace ldv::gst
