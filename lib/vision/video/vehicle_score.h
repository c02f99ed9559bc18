// Scores a shot by its vehicles: how many there are, how close together, and how slow.
#pragma once

#include "vision/image/grid.h"
#include "vision/image/model.h"
#include "vision/video/video_score.h"

namespace ldv::vision {

class ShotVehicles {
 public:
  // `memory` has been updated with `map`, which was measured on `shot`.
  ShotVehicles(const Model& model, const Shot& shot, const MotionMap& map,
               const RoadMemory& memory);

  // Replaces the value and the occupancy that differences alone gave the region.
  VideoScore score(const Region& region, VideoScore by_differences) const;
  // The value of some cells of the motion grid, if they are road although nothing has crossed them.
  double score_as_road(const LumaPlane& cells) const;

 private:
  double value_of(const CellMap& inside, const CellMap& crossed) const;

  const Model& model_;
  float step_;
  CellMap road_;  // Where something has been seen to move.
  // Means over the frames that are looked at.
  CellMap chance_{};
  CellMap slow_count_{};
  CellMap dense_{};
  CellMap dense_and_slow_{};
  CellMap crawling_{};
  CellMap packed_{};
};

}  // namespace ldv::vision
