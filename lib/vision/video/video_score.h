// Turns what moves and what stands in a stretch of road into a congestion value.
#pragma once

#include "vision/image/luma.h"
#include "vision/video/motion_map.h"
#include "vision/video/road_memory.h"

namespace ldv::vision {

// The part of the view that one source covers. Its busier half decides.
struct Region {
  LumaPlane cells;      // kMotionColumns by kMotionRows; non-zero inside.
  bool marked = false;  // The user says that all of it is road.
};

struct VideoScore {
  double value = 0;
  double occupancy = 0;
  double motion = 0;
  // From 0 to 1: how much of the region's road movement has shown so far. At 0, an empty road and
  // a standstill look the same.
  double confidence = 0;
};

// `memory` has been updated with `map`, which was measured on `shot`.
VideoScore score_region(const Region& region, const Shot& shot, const MotionMap& map,
                        const RoadMemory& memory);

}  // namespace ldv::vision
