// Arrays indexed by slot, and the giving out of slots.
#pragma once

#include <vector>

#include "view/view_batch.h"

namespace ldv {

// The entry for `slot`, after growing `table` to hold it.
template <typename T>
T& at_slot(std::vector<T>& table, Slot slot) {
  if (slot >= table.size()) table.resize(std::size_t{slot} + 1);
  return table[slot];
}

class SlotPool {
 public:
  Slot take() {
    if (free_.empty()) return size_++;
    const Slot slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void give_back(Slot slot) { free_.push_back(slot); }

 private:
  std::vector<Slot> free_;
  Slot size_ = 0;
};

}  // namespace ldv
