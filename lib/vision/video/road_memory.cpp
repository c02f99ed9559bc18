#include "vision/video/road_memory.h"

#include <algorithm>
#include <cmath>

namespace ldv::vision {
namespace {

constexpr float kMoving = 0.25F;     // The activity from which something moves in a cell.
constexpr float kFlowing = 0.45F;    // The lag ratio from which the median shows the road.
constexpr float kArrivalTime = 12;   // Seconds after its last movement that a vehicle is found.
constexpr float kArrived = 1.5F;     // Times the bare texture, and
constexpr float kArrivedMargin = 2;  // this many grey levels more. It has left at half of both.
constexpr float kRelearnTime = 20;   // Seconds for the bare texture to follow the light.
constexpr float kForgetTime = 1800;  // Seconds of traffic elsewhere for an unused cell to fade.
constexpr float kBusyCells = 8;      // The activity in a whole map that counts as traffic.
constexpr float kOtherView = 0.45F;  // The share of the verges' texture that has changed.

}  // namespace

bool RoadMemory::is_verge(const MotionMap& map, std::size_t cell) const {
  return std::max(cells_.at(cell).road, map.at(cell).activity) < kMoving;
}

// Dusk and haze scale all texture alike, and what is not road shows by how much.
float RoadMemory::verge_texture(const MotionMap& map) const {
  float sum = 0;
  float count = 1;
  for (std::size_t i = 0; i < kMotionCells; ++i) {
    if (is_verge(map, i)) {
      sum += map.at(i).texture;
      ++count;
    }
  }
  return sum / count + 1;
}

bool RoadMemory::fits(const MotionMap& map) const {
  if (std::ranges::max(cells_, {}, &Cell::bare).bare == 0) return true;  // It knows nothing yet.
  const float verges = verge_texture(map);
  float change = 0;
  float texture = 0;
  for (std::size_t i = 0; i < kMotionCells; ++i) {
    if (!is_verge(map, i)) continue;
    change += std::abs(map.at(i).texture / verges - cells_.at(i).bare);
    texture += std::max(map.at(i).texture / verges, cells_.at(i).bare);
  }
  return change <= kOtherView * texture;
}

void RoadMemory::update_cell(Cell& cell, const MotionCell& seen, float verges, float elapsed) {
  const bool moving = seen.activity >= kMoving;
  const bool flowing = moving && seen.lag_ratio >= kFlowing;
  const bool known = cell.road >= kMoving;
  cell.quiet_for = moving ? 0 : cell.quiet_for + elapsed;
  if (moving) cell.road = std::max(cell.road, seen.activity);  // Or noise would add up to a road.

  const float slack = cell.standing ? 0.5F : 1;
  const float threshold =
      cell.bare * verges * (1 + slack * (kArrived - 1)) + slack * kArrivedMargin;
  cell.standing = known && !flowing && seen.texture > threshold &&
                  (cell.standing || cell.quiet_for <= kArrivalTime);

  const float texture = (moving ? seen.least_texture : seen.texture) / verges;
  if (!known || texture < cell.bare) {
    cell.bare = texture;
  } else if (flowing || (!moving && !cell.standing)) {
    cell.bare += (texture - cell.bare) * std::min(elapsed / kRelearnTime, 1.0F);
  }
}

void RoadMemory::update(const MotionMap& map, double elapsed) {
  const auto seconds = static_cast<float>(elapsed);
  const float verges = verge_texture(map);
  float activity = 0;
  for (const MotionCell& seen : map) {
    activity += seen.activity;
  }
  const float kept = activity >= kBusyCells ? std::exp(-seconds / kForgetTime) : 1;
  for (std::size_t i = 0; i < kMotionCells; ++i) {
    Cell& cell = cells_.at(i);
    if (!cell.standing) {
      cell.road *= kept;
    }
    update_cell(cell, map.at(i), verges, seconds);
  }
}

LumaPlane RoadMemory::picture() const {
  LumaPlane plane(kMotionColumns, kMotionRows);
  std::ranges::transform(cells_, plane.row(0), [](const Cell& cell) {
    return static_cast<std::uint8_t>(std::min(cell.road / (2 * kMoving), 1.0F) * 255);
  });
  return plane;
}

void RoadMemory::save(ArchiveWriter& archive) const {
  for (const Cell& cell : cells_) {
    archive.put(cell.road);
    archive.put(cell.bare);
    archive.put<std::uint8_t>(cell.standing ? 1 : 0);
  }
}

void RoadMemory::load(ArchiveReader& archive) {
  for (Cell& cell : cells_) {
    cell = {.road = archive.get(0.0F, 1.0F),
            .bare = archive.get(0.0F, 255.0F),
            .quiet_for = 2 * kArrivalTime,
            .standing = archive.get<std::uint8_t>() != 0};
  }
}

}  // namespace ldv::vision
