#include "vision/stills/vehicles.h"

#include <algorithm>
#include <cmath>

#include "vision/image/kernels.h"
#include "vision/stills/vehicle_weights.h"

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

void for_each_term(const Cues& cues, const std::function<void(const CellMap&)>& use) {
  // Pictures a moment apart are cleaner than any that the weights were fitted on.
  constexpr float kLeastNoise = 0.7F;
  use(filled(1));
  use(logarithms(cues.novelty, 1));
  use(logarithms(box_blur(cues.novelty, 3), 1));
  use(logarithms(cues.edges, 1));
  use(logarithms(cues.corners, 1));
  use(logarithms(add_scaled({}, 15, with_what_lies_below(cues.darkening)), 1));
  use(nearness());
  use(filled(std::log1p(std::max(cues.noise, kLeastNoise))));
  use(filled(std::log1p(cues.contrast)));
}

Vehicles find_vehicles(const Cues& cues) {
  struct {
    CellMap odds{};
    std::size_t terms = 0;
  } model;
  for_each_term(cues, [&model](const CellMap& term) {
    model.odds = add_scaled(model.odds, kVehicleWeights.at(model.terms++), term);
  });
  return {logistic(model.odds), presence_of(cues)};
}

}  // namespace ldv::vision
