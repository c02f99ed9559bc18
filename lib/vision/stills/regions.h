// The parts of a view that are scored: each zone within the mask, or the mask, or all of it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "vision/image/grid.h"
#include "vision/image/luma.h"
#include "vision/image/zones.h"

namespace ldv::vision {

class Regions {
 public:
  Regions(const std::vector<Zone>& zones, LumaView mask);

  std::size_t size() const { return bits_.size(); }
  bool drawn() const { return drawn_; }  // By the user, as zones or a mask.
  bool are_zones() const { return are_zones_; }

  // 1 inside and 0 outside.
  CellMap cells(std::size_t index) const;
  // Changes when they are drawn anew.
  std::uint32_t checksum() const;

 private:
  using Bits = std::array<std::uint8_t, kCellCount / 8>;

  std::vector<Bits> bits_;
  bool are_zones_;
  bool drawn_;
};

}  // namespace ldv::vision
