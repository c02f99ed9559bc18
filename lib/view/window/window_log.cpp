#include "view/window/window_log.h"

#include <utility>

namespace ldv {

void WindowLog::append(std::shared_ptr<const Chunk> chunk) {
  if (begin_ == end_) begin_ = end_ = chunk->first();
  if (static_cast<std::size_t>((end_ - begin_) / Chunk::kSize) == ring_.size()) {
    auto chunks = std::move(ring_);
    ring_.assign(std::max<std::size_t>(2 * chunks.size(), 4), nullptr);
    mask_ = ring_.size() - 1;
    for (auto& held : chunks) {
      const std::size_t index = index_of(held->first());
      ring_[index] = std::move(held);
    }
  }
  ring_[index_of(end_)] = std::move(chunk);
  end_ += Chunk::kSize;
}

void WindowLog::drop_before(Position position) {
  for (; begin_ < end_ && begin_ + Chunk::kSize <= position; begin_ += Chunk::kSize) {
    ring_[index_of(begin_)].reset();
  }
}

}  // namespace ldv
