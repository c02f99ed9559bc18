// What a window remembers of each source, and the way from a batch's source ids to slots.
#pragma once

#include <memory>
#include <vector>

#include "view/readings.h"
#include "view/slots.h"
#include "view/window/window_log.h"

namespace ldv {

class WindowSources {
 public:
  static constexpr Slot kUnknown = ~Slot{0};

  struct Source {
    Position newest = kNoPosition;
    Time stamp = kNoTime;        // Of the newest reading.
    std::int64_t seq = kNoSeq;   // The last one admitted.
    Time latest_time = kNoTime;  // The latest `time` admitted.
    Attributes attributes;       // Of the newest reading.
    SharedText name;
    std::uint32_t generation = 1;  // Tells the sources that have had this slot apart.
  };

  WindowSources();
  ~WindowSources();

  // The ids given to the calls below are from this table.
  void use(const std::shared_ptr<const SourceNames>& names);
  Slot find(SourceId id) {
    if (id < cache_->size()) {
      const Cached cached = (*cache_)[id];
      if (cached.generation != 0 && sources_[cached.slot].generation == cached.generation) {
        return cached.slot;
      }
    }
    return find_by_name(id);
  }
  Slot add(SourceId id);
  void remove(Slot slot);

  // Two stages of warming the processor's cache for a find() that is some way off.
  void prefetch_slot(SourceId id) const {
    if (id < cache_->size()) __builtin_prefetch(&(*cache_)[id]);
  }
  void prefetch_source(SourceId id) const {
    if (id < cache_->size()) __builtin_prefetch(sources_.data() + (*cache_)[id].slot);
  }

  Source& operator[](Slot slot) { return sources_[slot]; }
  const Source& operator[](Slot slot) const { return sources_[slot]; }
  // Every slot is below this.
  Slot slot_limit() const { return static_cast<Slot>(sources_.size()); }
  std::size_t size() const { return size_; }
  // Roughly, what they take up here and in one chain of operators.
  std::size_t bytes() const { return bytes_; }

 private:
  struct Cached {
    Slot slot = 0;
    std::uint32_t generation = 0;
  };
  struct Index;

  Slot find_by_name(SourceId id);

  std::vector<Source> sources_;
  SlotPool pool_;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
  std::unique_ptr<Index> index_;
  const SourceNames* names_ = nullptr;
  std::vector<Cached>* cache_ = nullptr;  // For `names_`, by id.
};

}  // namespace ldv
