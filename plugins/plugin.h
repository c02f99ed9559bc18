// The definition that every plugin of ours shares.
#pragma once

#include <gst/gst.h>

// `init` is a `gboolean (GstPlugin*)` that registers the plugin's elements.
#define LDV_PLUGIN(name, description, init)                                                     \
  GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, name, description, init, LDV_VERSION, \
                    "LGPL", PACKAGE, LDV_ORIGIN)
