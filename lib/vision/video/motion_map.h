// What frame differencing finds in each small cell of a shot.
#pragma once

#include <array>
#include <cstddef>

#include "vision/video/frame_history.h"

namespace ldv::vision {

inline constexpr int kMotionCellSize = 4;
inline constexpr int kMotionColumns = kMotionWidth / kMotionCellSize;
inline constexpr int kMotionRows = kMotionHeight / kMotionCellSize;
inline constexpr std::size_t kMotionCells = std::size_t{kMotionColumns} * kMotionRows;

// `duty` and `lag_ratio` are ratios of a pixel's differences to each other, so neither depends on
// contrast, nor on how large perspective makes a vehicle.
struct MotionCell {
  float activity = 0;       // The share of its pixels that something moved across.
  float duty = 0;           // The share of the time for which those differed from their background.
  float lag_ratio = 0;      // Their change in one step, over that in 1.4 s: 1 is fast, 0.2 a crawl.
  float texture = 0;        // Detail that stayed in place, in grey levels.
  float least_texture = 0;  // The least detail that it had in any frame.
};

using MotionMap = std::array<MotionCell, kMotionCells>;

// A shot of fewer than three frames has texture alone. It must have one.
MotionMap measure_motion(const Shot& shot);

}  // namespace ldv::vision
