// The elements of the Live Data View model.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_window(GstPlugin* plugin);
bool register_f1(GstPlugin* plugin);
bool register_f2(GstPlugin* plugin);
bool register_delta(GstPlugin* plugin);
bool register_join(GstPlugin* plugin);
bool register_merge(GstPlugin* plugin);
bool register_notify_sink(GstPlugin* plugin);
bool register_test_src(GstPlugin* plugin);

}  // namespace ldv::gst
