// Tells the two carriageways of a road apart in stills, by the strip between them that no traffic
// crosses.
#pragma once

#include <optional>
#include <string_view>

#include "vision/image/grid.h"

namespace ldv::vision {

// A straight line across the picture. It goes from the top to the bottom, where `from` and `to` are
// its columns, or if it `is_level` from the left to the right, where they are its rows.
struct Median {
  bool is_level = false;
  int from = 0;
  int to = 0;

  // Of side 0 or 1.
  std::string_view name(std::size_t side) const;
  // 1 on that side, and 0 on the other.
  CellMap cells(std::size_t side) const;
};

// `traffic` is how often each cell has held a vehicle. One that is `known` stays until the traffic
// plainly crosses it, so that a carriageway that is empty for a night keeps its name.
std::optional<Median> find_median(const CellMap& traffic, std::optional<Median> known);

}  // namespace ldv::vision
