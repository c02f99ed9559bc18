// Folders and files, read as fast as they are wanted and merged in time order.
#pragma once

#include <memory>
#include <vector>

#include "camera/entry.h"
#include "camera/recording/dating.h"
#include "camera/video.h"
#include "core/tally.h"

namespace ldv::camera {

// Frames at the same time come in the order of the entries.
class Replay {
 public:
  // `interval` is for the entries that have none. What is odd about times is told to `tally`.
  Replay(const std::vector<Entry>& entries, Time interval, VideoBackend& video, Tally& tally,
         const Dating& dating = {});
  ~Replay();

  // Empty at the end.
  FrameBatch take();
  // How much has been taken, from 0 to 1. Each camera counts the same.
  double progress() const;

 private:
  class Track;
  using Turn = std::pair<Time, std::size_t>;  // When, and which track.

  std::vector<std::unique_ptr<Track>> tracks_;
  std::vector<Turn> turns_;  // A heap, earliest first.
};

}  // namespace ldv::camera
