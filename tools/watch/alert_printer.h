// The standard output of --alerts, written so that a reader who has stopped hangs nothing.
#pragma once

#include <gst/gst.h>

namespace ldv::tools::watch {

// fdsink may block where nothing can wake it, so this takes its buffers and writes them itself. It
// does nothing if the pipeline prints no alerts.
void take_over_printing(GstBin* pipeline);

}  // namespace ldv::tools::watch
