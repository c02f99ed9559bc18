// Learns where the road is from where vehicles have been.
#pragma once

#include <array>
#include <cstdint>

#include "core/archive.h"
#include "vision/image/grid.h"
#include "vision/stills/vehicles.h"

namespace ldv::vision {

class RoadMap {
 public:
  // An empty road teaches nothing, so a quiet night erases nothing.
  void learn(const Vehicles& vehicles);

  // How often each cell has held a vehicle of late.
  CellMap traffic() const;
  // The same with a word for the picture being scored. Vehicles always lie on a road that is drawn
  // round them, so that picture may say only roughly where the road is.
  CellMap traffic_with(const Vehicles& vehicles) const;
  // 1 for a map that has seen no traffic, and towards 0 as it sees more.
  float youth() const { return 1 / (evidence_ + 1); }

  void save(ArchiveWriter& archive) const;
  void load(ArchiveReader& archive);

 private:
  std::array<std::uint16_t, kCellCount / 4> traffic_{};  // For each two cells by two.
  float evidence_ = 0;  // How many pictures with traffic it rests on, up to a limit.
};

// The fewest cells of road that a region is taken to hold. A few vehicles have shown only part of
// the road, and would seem to fill it.
float least_road_in(const CellMap& region);

// From 0 to 1: the cells whose `traffic` is comparable with that of the busiest in `region`.
CellMap road_within(const CellMap& traffic, const CellMap& region);

}  // namespace ldv::vision
