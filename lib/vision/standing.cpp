#include "vision/standing.h"

#include <cmath>
#include <limits>

#include "vision/kernels.h"

namespace ldv::vision {

void StandingVehicles::recall(const CellMap& change, double time, Vehicles& vehicles) const {
  constexpr double kParkedSeconds = 120;
  const double elapsed = std::abs(time - time_);
  const auto kept = congested_ ? 1.0F : static_cast<float>(std::exp(-elapsed / kParkedSeconds));
  constexpr float kUnchanged = 0.12F;
  constexpr float kChanged = 0.2F;
  const CellMap unchanged = ramps(change, kChanged, kUnchanged);
  const auto still_there = [&](const Bytes& bytes) {
    CellMap cells;
    for (std::size_t i = 0; i < kCellCount; ++i) {
      cells[i] = static_cast<float>(bytes[i]) * (kept / 255) * unchanged[i];
    }
    return cells;
  };
  vehicles.bodies = maximum(vehicles.bodies, still_there(bodies_));
  vehicles.presence = maximum(vehicles.presence, still_there(presence_));
}

void StandingVehicles::remember(const Vehicles& vehicles, double time, bool congested) {
  const auto pack = [](const CellMap& cells) {
    Bytes bytes;
    // Rounds nearly all the way down, so that what fades reaches 0 and what stays, stays.
    for (std::size_t i = 0; i < kCellCount; ++i) {
      bytes[i] = static_cast<std::uint8_t>(cells[i] * 255 + 0.001F);
    }
    return bytes;
  };
  bodies_ = pack(vehicles.bodies);
  presence_ = pack(vehicles.presence);
  time_ = time;
  congested_ = congested;
}

void StandingVehicles::save(ArchiveWriter& archive) const {
  archive.put(bodies_);
  archive.put(presence_);
  archive.put(time_);
  archive.put<std::uint8_t>(congested_ ? 1 : 0);
}

void StandingVehicles::load(ArchiveReader& archive) {
  bodies_ = archive.get<Bytes>();
  presence_ = archive.get<Bytes>();
  time_ = archive.get(std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max());
  congested_ = archive.get<std::uint8_t>(0, 1) == 1;
}

}  // namespace ldv::vision
