#include "vision/stills/road_map.h"

#include <algorithm>

#include "vision/image/kernels.h"
#include "vision/image/quantile.h"

namespace ldv::vision {
namespace {

constexpr float kMemory = 64;  // Pictures.
constexpr float kFull = 65535;
constexpr int kColumns = kCellColumns / 2;

}  // namespace

void RoadMap::learn(const Vehicles& vehicles) {
  const CellMap& bodies = vehicles.bodies;
  constexpr float kSomeTraffic = 0.002F;  // Of the picture: about one car in the distance.
  const float weight = std::min(dot(bodies, vehicles.presence) / kCellCount / kSomeTraffic, 1.0F);
  evidence_ = std::min(evidence_ + weight, kMemory);
  const float rate = weight / std::max(evidence_, 1.0F);
  for (int y = 0; y < kCellRows / 2; ++y) {
    for (int x = 0; x < kColumns; ++x) {
      const std::size_t i = cell_at(2 * x, 2 * y);
      const float now =
          (bodies[i] + bodies[i + 1] + bodies[i + kCellColumns] + bodies[i + kCellColumns + 1]) *
          (kFull / 4);
      std::uint16_t& known = traffic_[index_of(x, y, kColumns)];
      const auto before = static_cast<float>(known);
      known = static_cast<std::uint16_t>(before + rate * (now - before) + 0.49F);
    }
  }
}

CellMap RoadMap::traffic() const {
  CellMap cells;
  for (int y = 0; y < kCellRows; ++y) {
    for (int x = 0; x < kColumns; ++x) {
      cells[cell_at(2 * x, y)] = cells[cell_at(2 * x + 1, y)] =
          static_cast<float>(traffic_[index_of(x, y / 2, kColumns)]) * (1 / kFull);
    }
  }
  return box_blur(cells, 1);
}

CellMap RoadMap::traffic_with(const Vehicles& vehicles) const {
  constexpr float kLeastShare = 0.15F;  // So that a jam on a carriageway that was quiet shows soon.
  const float share = std::max(youth(), kLeastShare);
  return add_scaled(add_scaled({}, 1 - share, traffic()), share, box_blur(vehicles.bodies, 7));
}

void RoadMap::save(ArchiveWriter& archive) const {
  archive.put(traffic_);
  archive.put(evidence_);
}

void RoadMap::load(ArchiveReader& archive) {
  traffic_ = archive.get<decltype(traffic_)>();
  evidence_ = archive.get(0.0F, kMemory);
}

float least_road_in(const CellMap& region) {
  constexpr float kLeastOfRegion = 0.4F;
  constexpr float kLeastOfPicture = 0.12F;
  return std::clamp(kLeastOfRegion * sum(region), 1.0F, kLeastOfPicture * kCellCount);
}

CellMap road_within(const CellMap& traffic, const CellMap& region) {
  constexpr float kFaintest = 0.002F;
  const CellMap inside = multiply(traffic, region);
  constexpr float kBusiestShare = 0.03F;  // Of the region.
  const float busiest = kBusiestShare * sum(region) / kCellCount;
  const float busy = std::max(quantile(inside, 1 - busiest), kFaintest);
  constexpr float kVerge = 0.25F;
  constexpr float kLane = 0.45F;
  return ramps(inside, kVerge * busy, kLane * busy);
}

}  // namespace ldv::vision
