// Removes the old frames of a recording, in the background.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/background_job.h"
#include "core/retention_clock.h"

namespace ldv::camera {

// It goes by the times in the names that a Recorder gives, and leaves every other file alone.
class Pruner {
 public:
  using Folders = std::vector<std::filesystem::path>;

  explicit Pruner(Time retention) : retention_(retention) {}

  // `now` and `correction` are as for a RetentionClock. A folder that is left empty goes too.
  bool is_due(Time now) const { return now >= due_ && !job_.is_running(); }
  void start(Folders folders, Time now, Time correction);

 private:
  void prune(const Folders& folders, Time now, Time correction, const std::stop_token& stop);

  Time retention_;
  Time due_ = kNoTime;
  std::optional<RetentionClock> clock_;  // For the job.
  BackgroundJob job_;
};

}  // namespace ldv::camera
