// The elements of the plugin ldvvision.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_congestion(GstPlugin* plugin);
bool register_overlay(GstPlugin* plugin);
bool register_regions(GstPlugin* plugin);
bool register_road_source(GstPlugin* plugin);

}  // namespace ldv::gst
