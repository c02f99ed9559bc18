// Runs a pipeline as gst-launch-1.0 -q -e does, and as a service should.
#pragma once

#include <functional>

#include "elements/base/handles.h"
#include "tools/launch_line.h"

namespace ldv::tools {

// Also finds our plugins beside the command.
void init_gstreamer();

// Returns at the end of the stream, which SIGINT, SIGTERM and SIGHUP bring about; a second signal
// does not wait for it. Throws the first error. `on_start` is called once every element has
// started.
void run_pipeline(const LaunchLine& line, const std::function<void(GstBin*)>& on_start);

}  // namespace ldv::tools
