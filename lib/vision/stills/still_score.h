// Turns what one picture shows into a congestion value for each part of the view.
#pragma once

#include <cstdint>
#include <optional>

#include "vision/image/model.h"
#include "vision/stills/cues.h"
#include "vision/stills/vehicles.h"

namespace ldv::vision {

struct Score {
  double value = 0;      // Congestion, from 0 to 1.
  double occupancy = 0;  // The share of the road that vehicles cover.
  std::optional<double> vehicles;
};

// What one picture shows of its preset's traffic.
struct Sighting {
  Vehicles vehicles;
  CellMap past_traffic;   // How often each cell has held a vehicle before this picture,
  CellMap traffic;        // and with it.
  float youth = 0;        // Of the road map.
  float disturbance = 0;  // The share of what is not road that new light or rain made look busy.
};

enum class RegionKind : std::uint8_t { kView, kMask, kZone, kSide };

// By the share of the road that has novel edges on it. This is the score of model=none.
Score score_by_edges(const CellMap& region, RegionKind kind, const Sighting& sighting);

// Corrects that score by the vehicles that the model has `found`, which are lined up as the rest.
Score score_by_model(const Model& model, const VehicleMap& found, const Cues& cues,
                     const Sighting& sighting, const CellMap& region, Score by_edges);

}  // namespace ldv::vision
