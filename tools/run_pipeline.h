// Runs pipelines as gst-launch-1.0 -q -e does, and as a service should.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "elements/base/handles.h"
#include "tools/launch_line.h"

namespace ldv::tools {

// Also finds our plugins beside the command.
void init_gstreamer();

// From here on SIGINT, SIGTERM and SIGHUP are only counted. A SIGHUP that is ignored, as under
// nohup, stays so.
void catch_stop_signals();
int stop_signals();

struct BusNews {
  bool ended = false;
  std::optional<std::string> error;
};
// Takes the messages that wait, up to the first error. Our elements print their own warnings.
BusNews read_bus(GstElement* pipeline);

// Calls `is_over` many times a second until it is true. At the first stop signal it calls
// `end_streams`, which returns whether an end is on its way. It waits 20 s for that end, or until
// a second signal.
void supervise(const std::function<bool()>& is_over, const std::function<bool()>& end_streams);

// Supervises one pipeline, and throws its first error. If a stop signal has not brought it down
// within 30 s, or a second one within 10 s, the process exits with status 1.
struct PipelineHooks {
  std::function<void(GstBin*)> before_start;
  std::function<void(GstBin*)> after_start;  // Of every element.
  std::function<bool(GstBin*)> should_stop;  // Called many times a second.
};
void run_pipeline(const LaunchLine& line, const PipelineHooks& hooks);

}  // namespace ldv::tools
