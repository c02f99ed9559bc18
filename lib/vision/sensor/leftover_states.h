// Removes the saved states of cameras that are long gone.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "core/background_job.h"
#include "core/departures.h"
#include "core/retention_clock.h"
#include "vision/sensor/state_dir.h"

namespace ldv::vision {

// Others may be using the folder too, so a file that has been written lately by anybody else stays.
class LeftoverStates {
 public:
  using FileNames = std::set<std::string>;

  explicit LeftoverStates(StateDir folder) : folder_(std::move(folder)) {}

  // A camera that had no file when it came has left, and been saved. `present` counts it too.
  void note_departure(const std::string& camera, std::size_t present);
  void note_return(const std::string& camera);
  // Now and then, in the background, removes the files that nobody has written for a month, but for
  // those that `in_use` gives. `now` and `correction` are as for a RetentionClock.
  void sweep(Time now, Time correction, const std::function<FileNames()>& in_use);

 private:
  void remove_old(Time now, Time correction, const FileNames& in_use, const std::stop_token& stop);

  StateDir folder_;
  Departures departures_;
  std::unordered_map<std::string, std::uint64_t> versions_;  // Of their files, as they left them.
  Time sweep_at_ = kNoTime;
  std::optional<RetentionClock> clock_;  // For the job.
  BackgroundJob job_;
};

}  // namespace ldv::vision
