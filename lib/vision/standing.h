// Keeps counting vehicles that stand still, although the view's looks have taken them in.
#pragma once

#include <array>
#include <cstdint>

#include "vision/archive.h"
#include "vision/vehicles.h"

namespace ldv::vision {

// A vehicle is still there for as long as its cells do not change. In a jam that may be hours.
// On a road that flows, what stands for minutes is parked, or is a shadow.
class StandingVehicles {
 public:
  // Adds those that have not moved to `vehicles`. `change` is since the last call of remember().
  void recall(const CellMap& change, double time, Vehicles& vehicles) const;
  void remember(const Vehicles& vehicles, double time, bool congested);

  void save(ArchiveWriter& archive) const;
  void load(ArchiveReader& archive);

 private:
  using Bytes = std::array<std::uint8_t, kCellCount>;

  Bytes bodies_{};
  Bytes presence_{};
  double time_ = 0;
  bool congested_ = false;
};

}  // namespace ldv::vision
