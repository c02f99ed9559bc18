// The items of RSS and Atom feeds, as records.
#pragma once

#include <cstddef>
#include <unordered_set>

#include "format/document.h"

namespace ldv::format {

bool is_feed(const Node& root);

class FeedReader {
 public:
  // Hands over the items that it has not seen before, oldest first. The `source` of one that names
  // none is the feed's title.
  void read(const Node& root, const OnRecord& on_item);

 private:
  bool is_new(std::size_t item);

  // Hashes of the items seen lately, and before that.
  std::unordered_set<std::size_t> recent_;
  std::unordered_set<std::size_t> older_;
};

}  // namespace ldv::format
