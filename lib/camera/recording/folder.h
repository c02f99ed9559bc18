// A camera's folder of stills or videos: their order, and the times of the stills.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "camera/frame.h"
#include "camera/recording/dating.h"

namespace ldv::camera {

struct Still {
  std::string name;
  Time time = 0;
};

// "2.jpg" comes before "10.jpg".
bool natural_less(std::string_view a, std::string_view b);

// In time order: at the times in their names if all have one, else `interval` apart. Throws
// CameraError if there are none.
std::vector<Still> list_stills(const std::filesystem::path& folder, Time interval,
                               const Dating& dating = {});
// In name order. None if it holds stills too, or is no folder.
std::vector<std::filesystem::path> list_videos(const std::filesystem::path& folder);

// A picture, what a recording has in its place, or the reason why the file cannot be read.
Frame::Content read_still(const std::filesystem::path& path);

// Whether a file is to be read as a video and not as a still.
bool is_video_file(const std::filesystem::path& path);

}  // namespace ldv::camera
