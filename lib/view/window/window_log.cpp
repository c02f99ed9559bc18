#include "view/window/window_log.h"

#include <algorithm>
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

[[gnu::noinline]] void WindowLog::drop_first() {
  ring_[index_of(begin_)].reset();
  begin_ += Chunk::kSize;
}

}  // namespace ldv
