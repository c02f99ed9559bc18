#include "vision/stills/still_score.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "vision/image/kernels.h"
#include "vision/stills/coverage.h"
#include "vision/stills/road_map.h"

namespace ldv::vision {

Score score_by_edges(const CellMap& region, RegionKind kind, const Sighting& sighting) {
  const CellMap road = road_within(sighting.traffic, region);
  constexpr float kUnseen = 3;  // A young road map has seen about a quarter of its road.
  const float least = least_road_in(region);
  const float likely = std::min(least * (1 + kUnseen * sighting.youth), sum(region));

  const CellMap& presence = sighting.vehicles.presence;
  const bool is_one_way = kind == RegionKind::kZone || kind == RegionKind::kSide;
  const bool is_drawn = kind == RegionKind::kZone || kind == RegionKind::kMask;
  const float covered =
      is_one_way ? coverage(presence, road, likely) : busier_side_coverage(presence, road, likely);
  // The road is smoother than its surroundings, so it has less of the same disturbance.
  constexpr float kDisturbanceOnRoad = 0.7F;
  return {congestion_of(ramp(covered, kDisturbanceOnRoad * sighting.disturbance, 1)),
          coverage(sighting.vehicles.bodies, is_drawn ? region : road, least)};
}

Score score_by_model(const Model& model, const VehicleMap& found, const Cues& cues,
                     const Sighting& sighting, const CellMap& region, Score by_edges) {
  const float scale = enlargement_of(region);
  const auto cells = [&](const CellMap& a, const CellMap& b) { return scale * dot(a, b); };
  const CellMap road = road_within(sighting.traffic, region);
  // A vehicle counts by its crowding, so that a queue outweighs any lorry close to the camera.
  const CellMap crowded = multiply(multiply(found.chance, found.crowding), region);
  const CellMap novel = multiply(crowded, sighting.vehicles.presence);

  // What is added under each logarithm is about what a clear road has, so that less counts little.
  const std::array<float, term_count(ScoreKind::kStill)> terms = {
      // How much of the road they cover.
      std::log(cells(novel, road) / (cells(road, road) + 0.1F * kCellCount) + 0.012F),
      // How many of them are on it.
      std::log(cells(multiply(novel, found.count), road) + 2),
      // How many have changed since the last picture, as parked ones in a new light have not.
      std::log(cells(multiply(crowded, found.count), cues.change) + 2),
      // How far they lie where vehicles have been before, as glare and foliage do not.
      std::log(cells(novel, sighting.past_traffic) + 5),
      static_cast<float>(3 * by_edges.value),
  };
  // While nothing has moved, the road is either empty or at a standstill. Only its looks can tell.
  const CellMap sure = multiply(crowded, surely_vehicles(found));
  const std::array<float, term_count(ScoreKind::kFirstLook)> first_look = {
      std::log(cells(sure, region) + 10), std::log(cells(sure, found.count) + 1)};
  const double guess =
      ramp(sighting.youth, 0.4F, 0.7F) * model.score(ScoreKind::kFirstLook, first_look);
  const double value = std::max(model.score(ScoreKind::kStill, terms), guess);
  return {value * ramp(cells(found.chance, region), 0, kFewestVehicleCells), by_edges.occupancy};
}

}  // namespace ldv::vision
