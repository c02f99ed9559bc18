// Tells a snapshot, in which each source has one reading, from a series.
#pragma once

#include <string_view>
#include <unordered_set>

namespace ldv {

// It keeps nothing once a source has come again.
class RepeatFinder {
 public:
  void add(std::string_view source) {
    if (repeats_ || hashes_.insert(std::hash<std::string_view>()(source)).second) return;
    repeats_ = true;
    hashes_ = std::unordered_set<std::size_t>();
  }

  bool all_differ() const { return !repeats_; }
  // Of the sources, while they all differ.
  std::size_t count() const { return hashes_.size(); }

 private:
  std::unordered_set<std::size_t> hashes_;
  bool repeats_ = false;
};

}  // namespace ldv
