// Shows on a terminal how much of a recording has been analysed.
#pragma once

#include <gst/gst.h>

#include "core/time.h"

namespace ldv::tools::watch {

// It shows nothing if standard error is no terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  // Clears the line.
  ~ProgressBar();

  // Call it often. `pad` is a sink pad downstream of the cameras.
  void update(GstPad* pad);

 private:
  const bool is_wanted_;
  const Time began_;
  Time drawn_at_ = kNoTime;
};

}  // namespace ldv::tools::watch
