// Keeps counting vehicles that stand still, although the view's looks have taken them in.
#pragma once

#include <array>
#include <cstdint>

#include "core/archive.h"
#include "vision/stills/vehicles.h"

namespace ldv::vision {

// A vehicle is still there for as long as its cells do not change. In a jam that may be hours.
// On a road that flows, what stands for minutes is parked, or is a shadow.
class StandingVehicles {
 public:
  // Adds those that have not moved since the last picture to `vehicles`, and remembers them all.
  // New ones that are not `trusted`, because they may be a trick of the light, are not remembered.
  void update(const Cues& cues, double time, bool trusted, Vehicles& vehicles);
  // Tells how that picture was scored.
  void set_congested(bool congested) { congested_ = congested; }

  void save(ArchiveWriter& archive) const;
  void load(ArchiveReader& archive);

 private:
  using Bytes = std::array<std::uint8_t, kCellCount>;

  Bytes bodies_{};
  Bytes presence_{};
  double time_ = 0;
  double still_seconds_ = 0;  // Since most of the vehicles last moved.
  bool congested_ = false;
};

}  // namespace ldv::vision
