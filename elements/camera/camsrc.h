// The element ldvcamsrc.
#pragma once

#include <gst/gst.h>

namespace ldv::gst {

bool register_camsrc(GstPlugin* plugin);

}  // namespace ldv::gst
