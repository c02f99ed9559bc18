// The elements that turn bytes into our streams, and back.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_parse(GstPlugin* plugin);
bool register_enc(GstPlugin* plugin);

}  // namespace ldv::gst
