#include "view/window/window_replica.h"

#include "view/slots.h"

namespace ldv {

[[gnu::noinline]] void WindowReplica::touch_lapsed(Cursors before) {
  const auto [low, high] = std::minmax(before.lapsed, cursors_.lapsed);
  for (Position at = std::max(low, cursors_.expired); at < std::min(high, before.arrived); ++at) {
    if (sources_[log_[at].slot].newest == at) touch(log_[at].slot);
  }
}

[[gnu::noinline]] void WindowReplica::add_sources_and_chunks(const WindowBatch& batch,
                                                             std::size_t index,
                                                             Observer& observer) {
  const WindowBatch::Instant& instant = batch.instants[index];
  const WindowBatch::Instant earlier =
      index > 0 ? batch.instants[index - 1] : WindowBatch::Instant();
  for (auto i = earlier.chunks_end; i < instant.chunks_end; ++i) log_.append(batch.chunks[i]);
  for (auto i = earlier.births_end; i < instant.births_end; ++i) {
    at_slot(sources_, batch.births[i].slot) = {.name = batch.births[i].source};
  }
  observer.reserve(slot_limit());
}

void WindowReplica::replay(Observer& observer) {
  observer.reserve(slot_limit());
  arrive(cursors_.expired, cursors_.arrived, observer);
}

void WindowReplica::clear(Observer& observer) {
  expire(cursors_.expired, cursors_.arrived, observer);
  *this = {};
}

}  // namespace ldv
