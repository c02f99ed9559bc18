#include "vision/video/vehicle_score.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "vision/image/kernels.h"
#include "vision/stills/road_map.h"
#include "vision/video/vehicle_speeds.h"

namespace ldv::vision {
namespace {

constexpr std::size_t kFramesLookedAt = 5;  // Of a shot. Each costs 3 ms, and more add little.

// In vehicle lengths a second. Seattle's `medium` clips go at about the first, and jams at about
// the second.
constexpr float kSlowSpeed = 0.6F;
constexpr float kCrawlingSpeed = 0.3F;

// 1 at rest, a half at the speed `half`, and towards 0 beyond it.
CellMap slower_than(float half, const CellMap& speeds) {
  return divide(filled(1), add_scaled(filled(1), 1 / (half * half), multiply(speeds, speeds)));
}

template <typename Read>
CellMap from_motion_cells(Read read) {
  CellMap cells;
  for (int y = 0; y < kCellRows; ++y) {
    for (int x = 0; x < kCellColumns; ++x) {
      cells[cell_at(x, y)] =
          read(index_of((2 * x + 1) * kMotionColumns / (2 * kCellColumns),
                        (2 * y + 1) * kMotionRows / (2 * kCellRows), kMotionColumns));
    }
  }
  return cells;
}

CellMap region_of(const LumaPlane& cells) {
  return from_motion_cells([&](std::size_t i) { return cells.row(0)[i] != 0 ? 1.0F : 0.0F; });
}

}  // namespace

ShotVehicles::ShotVehicles(const Model& model, const Shot& shot, const MotionMap& map,
                           const RoadMemory& memory)
    : model_(model), step_(static_cast<float>(shot.step)) {
  const auto crossed = [&](std::size_t i) { return std::max(map.at(i).activity, memory.road(i)); };
  road_ = ramps(from_motion_cells(crossed), 0, 0.4F);

  const std::size_t pairs = shot.pictures.size() - 1;
  const std::size_t count = std::min(pairs, kFramesLookedAt);
  const auto add = [&](CellMap& mean, const CellMap& cells) {
    mean = add_scaled(mean, 1 / static_cast<float>(count), cells);
  };
  for (std::size_t k = 0; k < count; ++k) {
    std::size_t i = (2 * k + 1) * pairs / (2 * count);
    // In a long shot, the frame before does as well, if the network has seen that already.
    if (pairs >= 2 * count && shot.vehicles[i] == nullptr && shot.vehicles[i - 1] != nullptr) --i;
    const VehicleMap found =
        shot.vehicles[i] != nullptr ? *shot.vehicles[i] : model.find_vehicles(shot.pictures[i]);
    const CellMap speeds = vehicle_speeds(found, shot.pictures[i], shot.pictures[i + 1], shot.step);
    const CellMap slow = slower_than(kSlowSpeed, speeds);
    const CellMap crowded = multiply(found.chance, found.crowding);
    const CellMap dense = multiply(crowded, crowded);
    // Between number and area, so that neither a distant nor a close queue is favoured.
    const CellMap bulk = multiply(multiply(crowded, found.chance), square_roots(found.count));
    const CellMap crawling = multiply(bulk, slower_than(kCrawlingSpeed, speeds));
    add(chance_, found.chance);
    add(slow_count_, multiply(multiply(crowded, found.count), slow));
    add(dense_, dense);
    add(dense_and_slow_, multiply(dense, slow));
    add(crawling_, crawling);
    // A row of parked cars has a crowding of about 0.3, and a jam of several lanes about 0.6.
    add(packed_,
        multiply(multiply(crawling, surely_vehicles(found)), ramps(found.crowding, 0.3F, 0.6F)));
  }
}

double ShotVehicles::value_of(const CellMap& inside, const CellMap& crossed) const {
  const float scale = enlargement_of(inside);
  const CellMap road = multiply(crossed, inside);
  // What stands right beside moving traffic is as likely to be a stopped lane as to be parked.
  const CellMap beside = multiply(ramps(box_blur(crossed, 2), 0, 0.5F), inside);
  const CellMap likely = add_scaled(add_scaled({}, 0.5F, road), 0.5F, beside);

  const std::array<float, term_count(ScoreKind::kVideo)> terms = {
      // How many slow vehicles are close to others.
      std::log(scale * dot(slow_count_, likely) + 0.5F),
      // Which share of the densest traffic is slow. The busier carriageway outweighs the other.
      std::log(dot(dense_and_slow_, likely) / (dot(dense_, likely) + 1) + 0.05F),
      // How much crawls on the road, or is packed where nothing has been seen to move.
      std::log(scale * (dot(crawling_, road) + dot(packed_, inside) - dot(packed_, road)) + 1),
      // Frames that are far apart make speeds seem higher.
      std::log(step_ / static_cast<float>(kSampleStep)),
  };
  const float presence = ramp(scale * dot(chance_, inside), 0, kFewestVehicleCells);
  return presence * model_.score(ScoreKind::kVideo, terms);
}

double ShotVehicles::score_as_road(const LumaPlane& cells) const {
  return value_of(filled(1), region_of(cells));
}

VideoScore ShotVehicles::score(const Region& region, VideoScore by_differences) const {
  const CellMap inside = region_of(region.cells);
  const CellMap road = multiply(road_, inside);
  by_differences.value = value_of(inside, road_);
  by_differences.occupancy = dot(chance_, road) / std::max(sum(road), least_road_in(inside));
  return by_differences;
}

}  // namespace ldv::vision
