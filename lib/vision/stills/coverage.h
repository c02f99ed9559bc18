// From where the vehicles and the road are to one number, on one scale for all cameras.
#pragma once

#include "vision/image/grid.h"

namespace ldv::vision {

// The share of `road` on which there is `presence`. A road of fewer than `least_cells` is taken to
// have more that no vehicle has shown yet.
float coverage(const CellMap& presence, const CellMap& road, float least_cells);

// The same for the busiest half of the road's width, as far as that is clearly the busiest.
float busier_side_coverage(const CellMap& presence, const CellMap& road, float least_cells);

// From 0 to 1.
double congestion_of(float coverage);

}  // namespace ldv::vision
