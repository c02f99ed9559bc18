// Folders and files, read as fast as they are wanted and merged in time order.
#pragma once

#include <memory>
#include <vector>

#include "camera/entry.h"
#include "camera/video.h"

namespace ldv::camera {

// Frames at the same time come in the order of the entries.
class Replay {
 public:
  // `interval` is for the entries that have none.
  Replay(const std::vector<Entry>& entries, Time interval, VideoBackend& video);
  ~Replay();

  // Empty at the end.
  FrameBatch take();

 private:
  class Track;
  using Turn = std::pair<Time, std::size_t>;  // When, and which track.

  std::vector<std::unique_ptr<Track>> tracks_;
  std::vector<Turn> turns_;  // A heap, earliest first.
};

}  // namespace ldv::camera
