#include "camera/polling/frame_queue.h"

namespace ldv::camera {

bool FrameQueue::put(Frame frame) {
  const auto* picture = std::get_if<Picture>(&frame.content);
  const bool is_video =
      picture != nullptr ? picture->streamed : std::holds_alternative<VideoFrame>(frame.content);
  const auto queue = queue_.lock();
  if (is_video && queue->bytes >= limit_) return false;
  queue->bytes += size_of(frame);
  ++queue->counts[frame.camera->id];
  queue->frames.push_back(std::move(frame));
  return true;
}

FrameBatch FrameQueue::take() {
  auto queue = queue_.lock();
  FrameBatch batch;
  if (!queue.wait([&] { return !queue->frames.empty(); })) return batch;
  std::size_t bytes = 0;
  while (!queue->frames.empty() && batch.frames.size() < kBatchFrames && bytes < kBatchBytes) {
    const Frame& frame = batch.frames.emplace_back(std::move(queue->frames.front()));
    queue->frames.pop_front();
    bytes += size_of(frame);
    if (--queue->counts[frame.camera->id] == 0) queue->counts.erase(frame.camera->id);
  }
  queue->bytes -= bytes;
  return batch;
}

}  // namespace ldv::camera
