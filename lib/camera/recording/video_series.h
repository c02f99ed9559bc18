// One camera's video files, played as one recording.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <vector>

#include "camera/recording/dating.h"
#include "camera/video.h"
#include "core/tally.h"

namespace ldv::camera {

// A file that has no time follows the one before it. Where two overlap, the later one loses its
// beginning, so that no moment is counted twice.
class VideoSeries {
 public:
  // `files` are in name order. What is odd about their times is told to `tally`.
  VideoSeries(const std::vector<std::filesystem::path>& files, const Dating& dating,
              VideoBackend& video, Tally& tally);

  // The frames have no camera. Each file ends with a ClipEnd, or with a Fault if it is damaged.
  std::optional<Frame> next();
  // From 0 to 1.
  double progress() const;

 private:
  struct File {
    std::filesystem::path path;
    std::uintmax_t size = 0;
    std::optional<Time> start;
    Time order = 0;  // Its start, or else that of the last file before it that has one.
  };

  std::optional<Time> time_in_container(const std::filesystem::path& path) const;
  void open(const File& file);
  Frame::Content read();

  VideoBackend& video_;
  Tally& tally_;
  std::deque<File> files_;  // From the one that is being read.
  double total_size_ = 0;
  double finished_size_ = 0;
  std::unique_ptr<VideoReader> reader_;
  Time start_;         // Of that file.
  Time duration_ = 0;  // Likewise, if it is known.
  Time time_;          // Of the last frame.
  Time step_ = 0;      // From the frame before it.
};

}  // namespace ldv::camera
