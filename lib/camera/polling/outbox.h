// Live frames that wait for the pipeline to take them.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

#include "camera/frame.h"

namespace ldv::camera {

// Safe to use from any thread.
class Outbox {
 public:
  // `limit` is in bytes.
  explicit Outbox(std::size_t limit) : limit_(limit) {}

  // When full it refuses video. Stills and notices are bounded by not polling for more.
  bool put(Frame frame);
  // Waits for a frame, unless interrupted: then the batch is empty.
  FrameBatch take();
  void set_interrupted(bool interrupted);

  // Half full, so that the polls under way still find room.
  bool is_crowded() const;
  bool holds(const std::string& camera) const;

 private:
  const std::size_t limit_;
  mutable std::mutex mutex_;  // Guards all below.
  std::condition_variable changed_;
  std::deque<Frame> frames_;
  std::unordered_map<std::string, std::size_t> counts_;  // By camera.
  std::size_t bytes_ = 0;
  bool interrupted_ = false;
};

}  // namespace ldv::camera
