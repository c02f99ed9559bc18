// Live frames that wait for the pipeline to take them.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "camera/frame.h"
#include "core/blocking_queue.h"

namespace ldv::camera {

// Safe to use from any thread.
class FrameQueue {
 public:
  // `limit` is in bytes.
  explicit FrameQueue(std::size_t limit) : limit_(limit) {}

  // When full it refuses video. Stills and notices are bounded by not polling for more.
  bool put(Frame frame);
  // Waits for a frame, unless interrupted: then the batch is empty.
  FrameBatch take();
  void set_interrupted(bool interrupted) { queue_.set_interrupted(interrupted); }

  // Half full, so that the polls under way still find room.
  bool is_crowded() const {
    return queue_.read([&](const Waiting& waiting) { return waiting.bytes >= limit_ / 2; });
  }
  bool holds(const std::string& camera) const {
    return queue_.read([&](const Waiting& waiting) { return waiting.counts.contains(camera); });
  }

 private:
  struct Waiting {
    std::deque<Frame> frames;
    std::unordered_map<std::string, std::size_t> counts;  // By camera.
    std::size_t bytes = 0;
  };

  const std::size_t limit_;
  BlockingQueue<Waiting> queue_;
};

}  // namespace ldv::camera
