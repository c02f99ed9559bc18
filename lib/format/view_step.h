// One instant of a view, as it is written to and read from bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "view/view_batch.h"

namespace ldv::format {

struct ViewStep {
  Time time = 0;
  std::uint64_t seq = 0;  // From 1. The first step applies to the empty view.
  bool key = false;       // `set` is the whole view.
  std::vector<Row> set;
  std::vector<SharedText> removed;
};

}  // namespace ldv::format
