// From places on the fine grid to the cells of the motion grid.
#pragma once

#include <algorithm>

#include "vision/tracking/track.h"
#include "vision/video/motion_map.h"

namespace ldv::vision {

inline constexpr float kCellSide = static_cast<float>(kFineWidth) / kMotionColumns;

// The cell of the motion grid that a place lies in, or the nearest.
inline std::size_t motion_cell_at(Vector place) {
  return index_of(std::clamp(static_cast<int>(place.real() / kCellSide), 0, kMotionColumns - 1),
                  std::clamp(static_cast<int>(place.imag() / kCellSide), 0, kMotionRows - 1),
                  kMotionColumns);
}

// Calls `visit` with each cell that lies within `reach` of a place, on both axes.
template <typename Visit>
void for_motion_cells(Vector place, Vector reach, Visit visit) {
  const std::size_t first = motion_cell_at(place - reach);
  const std::size_t last = motion_cell_at(place + reach);
  for (std::size_t row = first; row <= last; row += kMotionColumns) {
    for (std::size_t cell = row; cell <= row + (last - first) % kMotionColumns; ++cell) visit(cell);
  }
}

}  // namespace ldv::vision
