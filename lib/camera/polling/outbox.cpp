#include "camera/polling/outbox.h"

namespace ldv::camera {

bool Outbox::put(Frame frame) {
  const auto* picture = std::get_if<Picture>(&frame.content);
  const bool is_video =
      picture != nullptr ? picture->streamed : std::holds_alternative<VideoFrame>(frame.content);
  {
    const std::scoped_lock lock(mutex_);
    if (is_video && bytes_ >= limit_) return false;
    bytes_ += size_of(frame);
    ++counts_[frame.camera->id];
    frames_.push_back(std::move(frame));
  }
  changed_.notify_one();
  return true;
}

FrameBatch Outbox::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return interrupted_ || !frames_.empty(); });
  FrameBatch batch;
  std::size_t bytes = 0;
  while (!interrupted_ && !frames_.empty() && batch.frames.size() < kBatchFrames &&
         bytes < kBatchBytes) {
    const Frame& frame = batch.frames.emplace_back(std::move(frames_.front()));
    frames_.pop_front();
    bytes += size_of(frame);
    if (--counts_[frame.camera->id] == 0) counts_.erase(frame.camera->id);
  }
  bytes_ -= bytes;
  return batch;
}

void Outbox::set_interrupted(bool interrupted) {
  const std::scoped_lock lock(mutex_);
  interrupted_ = interrupted;
  changed_.notify_all();
}

bool Outbox::is_crowded() const {
  const std::scoped_lock lock(mutex_);
  return bytes_ >= limit_ / 2;
}

bool Outbox::holds(const std::string& camera) const {
  const std::scoped_lock lock(mutex_);
  return counts_.contains(camera);
}

}  // namespace ldv::camera
