#include "view/window/window_replica.h"

#include <utility>

#include "view/slots.h"

namespace ldv {

[[gnu::flatten]] void WindowReplica::apply(const WindowBatch& batch, std::size_t index,
                                           Observer& observer, bool watch_current) {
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
  if (earlier.births_end < instant.births_end) {
    add_sources(std::span(batch.births).first(instant.births_end).subspan(earlier.births_end),
                observer);
  }
  arrive(std::max(before.arrived, cursors_.expired), observer);
}

[[gnu::noinline]] void WindowReplica::add_sources(std::span<const WindowBatch::Birth> births,
                                                  Observer& observer) {
  for (const WindowBatch::Birth& birth : births)
    at_slot(sources_, birth.slot) = {.name = birth.source};
  observer.reserve(slot_limit());
}

void WindowReplica::replay(Observer& observer) {
  observer.reserve(slot_limit());
  arrive(cursors_.expired, observer);
}

void WindowReplica::clear(Observer& observer) {
  expire(cursors_.expired, cursors_.arrived, observer);
  *this = {};
}

void WindowReplica::expire(Position begin, Position end, Observer& observer) {
  for (Position at = begin; at < end;) {
    const auto entries = log_.run(at, end);
    for (const Entry& entry : entries) touch(entry.slot);
    at += std::ssize(entries);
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
