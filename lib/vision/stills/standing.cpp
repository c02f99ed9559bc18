#include "vision/stills/standing.h"

#include <cmath>
#include <limits>
#include <utility>

#include "vision/image/kernels.h"

namespace ldv::vision {

namespace {

using CellBytes = std::array<std::uint8_t, kCellCount>;

// Rounds nearly all the way down, so that what fades reaches 0 and what stays, stays.
CellBytes pack(const CellMap& cells) {
  CellBytes bytes;
  for (std::size_t i = 0; i < kCellCount; ++i) {
    bytes[i] = static_cast<std::uint8_t>(cells[i] * 255 + 0.001F);
  }
  return bytes;
}

CellMap unpack(const CellBytes& bytes, float scale) {
  CellMap cells;
  for (std::size_t i = 0; i < kCellCount; ++i)
    cells[i] = static_cast<float>(bytes[i]) * (scale / 255);
  return cells;
}

// A shadow can fade too slowly to show as change, so a cell must also keep some edges.
CellMap undisturbed(const Cues& cues) {
  constexpr float kUnchanged = 0.12F;
  constexpr float kChanged = 0.2F;
  return multiply(ramps(cues.change, kChanged, kUnchanged), ramps(cues.edges, 1.5F, 2));
}

}  // namespace

void StandingVehicles::update(const Cues& cues, double time, bool trusted, Vehicles& vehicles) {
  constexpr double kParkedSeconds = 120;
  constexpr double kLongestStandstill = 4 * 3600;

  const double elapsed = std::abs(time - std::exchange(time_, time));
  const bool in_jam = congested_ && still_seconds_ + elapsed < kLongestStandstill;
  const auto kept = in_jam ? 1.0F : static_cast<float>(std::exp(-elapsed / kParkedSeconds));
  const CellMap still = undisturbed(cues);
  const Vehicles standing{multiply(unpack(bodies_, kept), still),
                          multiply(unpack(presence_, kept), still)};
  const bool most_stand = sum(standing.presence) > 2 * sum(vehicles.presence);
  still_seconds_ = most_stand ? still_seconds_ + elapsed : 0;

  vehicles = {maximum(vehicles.bodies, standing.bodies),
              maximum(vehicles.presence, standing.presence)};
  const Vehicles& remembered = trusted ? vehicles : standing;
  bodies_ = pack(remembered.bodies);
  presence_ = pack(remembered.presence);
}

void StandingVehicles::save(ArchiveWriter& archive) const {
  archive.put(bodies_);
  archive.put(presence_);
  archive.put(time_);
  archive.put(still_seconds_);
  archive.put<std::uint8_t>(congested_ ? 1 : 0);
}

void StandingVehicles::load(ArchiveReader& archive) {
  bodies_ = archive.get<CellBytes>();
  presence_ = archive.get<CellBytes>();
  time_ = archive.get(std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max());
  still_seconds_ = archive.get(0.0, std::numeric_limits<double>::max());
  congested_ = archive.get<std::uint8_t>(0, 1) == 1;
}

}  // namespace ldv::vision
