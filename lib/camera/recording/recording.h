// Frames saved as a folder that replays to the same frames: a catalogue, and a folder per camera
// with a file per frame, named by its time.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "camera/frame.h"
#include "camera/recording/pruner.h"

namespace ldv::camera {

inline constexpr const char* kRecordedCatalog = "cameras.json";

// A frame's name without its ending. `repeats` counts the earlier frames at that time.
std::string time_name(Time time, int repeats);
// Whether a name is that of a recorded frame which is no plain still.
bool is_recorded_name(std::string_view name);
Frame::Content read_recorded(const std::filesystem::path& path, std::string bytes);

// It adds to a recording that is already there. Every failure is an ldv::Error.
class Recorder {
 public:
  // A `retention` of 0 keeps everything.
  explicit Recorder(std::filesystem::path folder, Time retention = 0);

  // `correction` takes the frame's time to the wall clock.
  void write(const Frame& frame, Time correction = 0);
  // Brings the catalogue up to date. write() does so now and then; call it at the end.
  void flush();

 private:
  struct Track {
    std::shared_ptr<const Camera> camera;
    Time last_time = kNoTime;
    int repeats = 0;  // Earlier frames at that time.
  };

  void prune(Time now, Time correction);

  std::filesystem::path folder_;
  std::optional<Pruner> pruner_;
  std::map<std::string, Track> tracks_;
  bool changed_ = false;
  Time flush_due_ = kNoTime;
};

}  // namespace ldv::camera
