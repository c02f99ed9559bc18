// The names met so far among a record's fields. Few are the rule, and cost no allocation.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <unordered_set>

namespace ldv {

// The names are stored elsewhere.
class NameSet {
 public:
  bool contains(std::string_view name) const {
    const auto first = std::span(first_).first(first_count_);
    return std::ranges::find(first, name) != first.end() || others_.contains(name);
  }

  // False if it was there already.
  bool insert(std::string_view name) {
    if (contains(name)) return false;
    if (first_count_ < first_.size()) {
      first_.at(first_count_++) = name;
    } else {
      others_.insert(name);
    }
    return true;
  }

 private:
  std::array<std::string_view, 24> first_;
  std::size_t first_count_ = 0;
  std::unordered_set<std::string_view> others_;
};

}  // namespace ldv
