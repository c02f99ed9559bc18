// A folder of stills: their order and their times.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "camera/frame.h"

namespace ldv::camera {

struct Still {
  std::string name;
  Time time = 0;
};

// "2.jpg" comes before "10.jpg".
bool natural_less(std::string_view a, std::string_view b);

// The time in a name that holds a full date, hour and minute. It is UTC unless the name says.
std::optional<Time> time_in_name(std::string_view name);

// In time order: at the times in their names if all have one, else `interval` apart from 0. Throws
// CameraError if there are none.
std::vector<Still> list_stills(const std::filesystem::path& folder, Time interval);

// A picture, what a recording has in its place, or the reason why the file cannot be read.
Frame::Content read_still(const std::filesystem::path& path);

// Whether a file is to be read as a video and not as a still.
bool is_video_file(const std::filesystem::path& path);

}  // namespace ldv::camera
