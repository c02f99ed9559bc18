// Where a video has shown traffic, and what the road looks like there without any. That tells a
// standstill, which has no frame differences at all, from an empty road.
#pragma once

#include <array>
#include <cstddef>

#include "core/archive.h"
#include "vision/video/motion_map.h"

namespace ldv::vision {

class RoadMemory {
 public:
  // False if `map` shows other scenery, which would be taken for vehicles that stand on the road.
  bool fits(const MotionMap& map) const;
  // `elapsed` is the time since the last map, in seconds.
  void update(const MotionMap& map, double elapsed);

  // The share of the cell that traffic is known to cross.
  float road(std::size_t cell) const { return cells_.at(cell).road; }
  // Whether something arrived in the cell and has stayed.
  bool standing(std::size_t cell) const { return cells_.at(cell).standing; }

  // A pixel for each cell: 255 where it is surely road.
  LumaPlane picture() const;

  void save(ArchiveWriter& archive) const;
  void load(ArchiveReader& archive);

 private:
  struct Cell {
    float road = 0;
    float bare = 0;       // Its texture without vehicles, relative to the verges'.
    float quiet_for = 0;  // Seconds since something moved in it.
    bool standing = false;
  };

  float verge_texture(const MotionMap& map) const;
  bool is_verge(const MotionMap& map, std::size_t cell) const;
  static void update_cell(Cell& cell, const MotionCell& seen, float verges, float elapsed);

  std::array<Cell, kMotionCells> cells_{};
};

}  // namespace ldv::vision
