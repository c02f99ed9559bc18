#include "vision/stills/vehicles.h"

#include <algorithm>
#include <cmath>

#include "vision/image/kernels.h"

namespace ldv::vision {
namespace {

// From 0 at the top to 1 at the bottom. Near vehicles are large, and smooth between their edges.
CellMap nearness() {
  CellMap cells;
  for (int y = 0; y < kCellRows; ++y) {
    std::fill_n(&cells[cell_at(0, y)], kCellColumns, static_cast<float>(y) / (kCellRows - 1));
  }
  return cells;
}

// A vehicle stands above its own shadow.
CellMap with_what_lies_below(const CellMap& cells) {
  CellMap below = cells;
  std::copy(&cells[cell_at(0, 2)], cells.data() + kCellCount, below.begin());
  return add_scaled(cells, 1, below);
}

CellMap presence_of(const Cues& cues) {
  // Novelty counts when it stands out from sensor noise, from what the scene's contrast would give
  // a vehicle, and from what a slight shake leaves of the cell's own edges.
  constexpr float kSensorNoise = 3;
  constexpr float kOfContrast = 0.8F;
  constexpr float kOfOwnEdges = 0.45F;
  const CellMap threshold = maximum(filled(std::max(kSensorNoise, kOfContrast * cues.contrast)),
                                    add_scaled({}, kOfOwnEdges, cues.edges));
  return ramps(divide(cues.novelty, threshold), 0.7F, 1.3F);
}

}  // namespace

// The weights are a logistic regression on the vehicle masks of the Lake County set.
Vehicles find_vehicles(const Cues& cues) {
  // Pictures a moment apart are cleaner than any that the weights were fitted on.
  constexpr float kLeastNoise = 0.7F;
  CellMap odds = filled(-4.044F - 1.814F * std::log1p(std::max(cues.noise, kLeastNoise)) -
                        1.719F * std::log1p(cues.contrast));
  odds = add_scaled(odds, 2.230F, logarithms(cues.novelty, 1));
  odds = add_scaled(odds, 1.613F, logarithms(box_blur(cues.novelty, 3), 1));
  odds = add_scaled(odds, -2.012F, logarithms(cues.edges, 1));
  odds = add_scaled(odds, 0.966F, logarithms(cues.corners, 1));
  odds = add_scaled(odds, 1.215F,
                    logarithms(add_scaled({}, 15, with_what_lies_below(cues.darkening)), 1));
  odds = add_scaled(odds, 1.639F, nearness());
  return {logistic(odds), presence_of(cues)};
}

Vehicles find_vehicles(const Cues& cues, const VehicleMap& found) {
  const CellMap presence = presence_of(cues);
  // A vehicle's smooth middle is not novel, so four of the nine cells round it are enough.
  return {multiply(found.chance, ramps(box_blur(presence, 1), 0, 0.4F)), presence};
}

}  // namespace ldv::vision
