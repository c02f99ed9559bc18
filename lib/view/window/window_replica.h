// A consumer's picture of a window. It shares the window's readings, and copies none.
#pragma once

#include <algorithm>
#include <vector>

#include "view/window/window_batch.h"

namespace ldv {

class WindowReplica {
 public:
  struct Source {
    Position newest = kNoPosition;
    SharedText name;
    bool touched = false;
    bool reported = false;  // For the consumer's own use. It is false for a new source.
  };

  // Is told of entries, oldest first. Those that came and went within a step are left out.
  class Observer {
   public:
    virtual ~Observer() = default;
    // Comes before the entries of new sources. Every slot is below `limit`.
    virtual void reserve(Slot /*limit*/) {}
    virtual void expire(const Entry& entry) = 0;
    virtual void arrive(const Entry& entry) = 0;
  };

  // Moves on to the batch's instant number `index`. Sources whose readings arrived or expired are
  // touched; with `watch_current`, so are those whose newest reading lapsed or is current again.
  // If `Told` is a final Observer, it is called directly.
  template <typename Told>
  void apply(const WindowBatch& batch, std::size_t index, Told& observer, bool watch_current) {
    const Cursors before = cursors_;
    const Cursors after = batch.instants[index].cursors;
    cursors_ = after;
    expire(before.expired, std::min(after.expired, before.arrived), observer);
    log_.drop_before(after.expired);
    if (watch_current) touch_lapsed(before);
    if (batch.adds_sources_or_chunks(index)) add_sources_and_chunks(batch, index, observer);
    arrive(std::max(before.arrived, after.expired), after.arrived, observer);
  }
  // Tells `observer` of all that the window holds as arrivals, and touches every source.
  void replay(Observer& observer);
  // Tells `observer` that everything has expired, and starts again with no sources.
  void clear(Observer& observer);

  // Calls `visit(slot)` for each touched source, and then forgets those that are gone.
  template <typename Visit>
  void settle(Visit&& visit) {
    for (const Slot slot : touched_) {
      visit(slot);
      sources_[slot].touched = false;
      if (!is_present(slot)) sources_[slot] = {};
    }
    touched_.clear();
  }
  std::size_t touched_count() const { return touched_.size(); }

  Source& operator[](Slot slot) { return sources_[slot]; }
  const Source& operator[](Slot slot) const { return sources_[slot]; }
  Slot slot_limit() const { return static_cast<Slot>(sources_.size()); }
  const Cursors& cursors() const { return cursors_; }
  bool is_present(Slot slot) const { return sources_[slot].newest >= cursors_.expired; }
  bool is_current(Slot slot) const { return sources_[slot].newest >= cursors_.lapsed; }
  const Entry& newest(Slot slot) const { return log_[sources_[slot].newest]; }

  // Calls `visit(entry)` for each of a present source's readings, newest first.
  template <typename Visit>
  void for_each_reading(Slot slot, Visit&& visit) const {
    for (Position at = sources_[slot].newest; at >= cursors_.expired;) {
      const Entry& entry = log_[at];
      visit(entry);
      if (entry.back() == 0) return;
      at -= entry.back();
    }
  }

 private:
  void touch(Slot slot) {
    if (sources_[slot].touched) return;
    sources_[slot].touched = true;
    touched_.push_back(slot);
  }
  void touch_lapsed(Cursors before);
  void add_sources_and_chunks(const WindowBatch& batch, std::size_t index, Observer& observer);

  void arrive(Position begin, Position end, auto& observer) {
    for (Position at = begin; at < end; ++at) {
      const Entry& entry = log_[at];
      sources_[entry.slot].newest = at;
      touch(entry.slot);
      observer.arrive(entry);
    }
  }

  void expire(Position begin, Position end, auto& observer) {
    for (Position at = begin; at < end; ++at) {
      const Entry& entry = log_[at];
      touch(entry.slot);
      observer.expire(entry);
    }
  }

  WindowLog log_;
  Cursors cursors_;
  std::vector<Source> sources_;
  std::vector<Slot> touched_;
};

}  // namespace ldv
