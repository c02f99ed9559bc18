#include "view/window_replica.h"

#include <utility>

#include "view/slots.h"

namespace ldv {

void WindowReplica::apply(const WindowBatch& batch, std::size_t index, Observer& observer,
                          bool watch_current) {
  const WindowBatch::Instant& instant = batch.instants[index];
  const WindowBatch::Instant earlier =
      index > 0 ? batch.instants[index - 1] : WindowBatch::Instant();
  const Cursors before = std::exchange(cursors_, instant.cursors);

  expire(before.expired, std::min(cursors_.expired, before.arrived), observer);
  if (log_.begin() + Chunk::kSize <= cursors_.expired) log_.drop_before(cursors_.expired);

  if (watch_current) {
    const auto [low, high] = std::minmax(before.lapsed, cursors_.lapsed);
    for (Position at = std::max(low, cursors_.expired); at < std::min(high, before.arrived); ++at) {
      if (sources_[log_[at].slot].newest == at) touch(log_[at].slot);
    }
  }

  for (auto i = earlier.chunks_end; i < instant.chunks_end; ++i) log_.append(batch.chunks[i]);
  for (auto i = earlier.births_end; i < instant.births_end; ++i) {
    at_slot(sources_, batch.births[i].slot) = {.name = batch.births[i].source};
  }
  arrive(std::max(before.arrived, cursors_.expired), observer);
}

void WindowReplica::replay(Observer& observer) { arrive(cursors_.expired, observer); }

void WindowReplica::clear(Observer& observer) {
  expire(cursors_.expired, cursors_.arrived, observer);
  *this = {};
}

void WindowReplica::expire(Position begin, Position end, Observer& observer) {
  for (Position at = begin; at < end;) {
    const auto entries = log_.run(at, end);
    for (const Entry& entry : entries) {
      log_.prefetch(at++);
      touch(entry.slot);
    }
    observer.expire(entries);
  }
}

void WindowReplica::arrive(Position begin, Observer& observer) {
  for (Position at = begin; at < cursors_.arrived;) {
    const auto entries = log_.run(at, cursors_.arrived);
    for (const Entry& entry : entries) {
      sources_[entry.slot].newest = at++;
      touch(entry.slot);
    }
    observer.arrive(entries);
  }
}

}  // namespace ldv
