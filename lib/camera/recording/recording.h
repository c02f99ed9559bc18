// Frames saved as a folder that replays to the same frames: a catalogue, and a folder per camera
// with a file per frame, named by its time.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "camera/frame.h"

namespace ldv::camera {

inline constexpr const char* kRecordedCatalog = "cameras.json";

// Whether a name is that of a recorded frame which is no plain still.
bool is_recorded_name(std::string_view name);
Frame::Content read_recorded(const std::filesystem::path& path, std::string bytes);

// It adds to a recording that is already there. Every failure is an ldv::Error.
class Recorder {
 public:
  explicit Recorder(std::filesystem::path folder);

  void write(const Frame& frame);
  // Brings the catalogue up to date. write() does so now and then; call it at the end.
  void flush();

 private:
  struct Track {
    std::shared_ptr<const Camera> camera;
    Time last_time = kNoTime;
    int repeats = 0;  // Earlier frames at that time.
  };

  std::filesystem::path folder_;
  std::map<std::string, Track> tracks_;
  bool changed_ = false;
  Time flush_due_ = kNoTime;
};

}  // namespace ldv::camera
