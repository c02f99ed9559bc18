#include "vision/image/vehicle_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "vision/image/kernels.h"
#include "vision/image/resample.h"

namespace ldv::vision {
namespace {

// Each cell's 16 pixels are its channels, at one exposure. See training/vehicle_network.py.
void fill_input(const LumaPlane& picture, std::vector<float>& input) {
  std::array<std::uint8_t, kVehicleInput.size()> cells;
  std::uint8_t* out = cells.data();
  for (int y = 0; y < kFineHeight; y += 4) {
    const std::uint8_t* top = picture.row(y);
    for (int x = 0; x < kFineWidth; x += 4) {
      for (int row = 0; row < 4; ++row, out += 4) std::memcpy(out, top + row * kFineWidth + x, 4);
    }
  }
  std::ranges::copy(cells, input.begin());
  // In grey levels. It keeps the noise of a flat picture from being amplified.
  constexpr float kNoise = 10;
  const auto count = static_cast<float>(input.size());
  const float mean = sum(input) / count;
  const float variance = std::max(dot(input, input) / count - mean * mean, 0.0F);
  const float gain = 1 / (std::sqrt(variance) + kNoise);
  for (float& pixel : input) pixel = (pixel - mean) * gain;
}

}  // namespace

CellMap surely_vehicles(const VehicleMap& vehicles) { return ramps(vehicles.chance, 0.8F, 0.97F); }

float enlargement_of(const CellMap& region) {
  constexpr float kMost = 6;  // Or one lorry in a tiny zone would be a queue.
  return std::clamp(kCellCount / 3.0F / (sum(region) + 1), 1.0F, kMost);
}

VehicleMap map_vehicles(const Network& network, LumaView picture) {
  thread_local LumaPlane fine;
  thread_local std::vector<float> input(kVehicleInput.size());
  resample(picture, kFineWidth, kFineHeight, fine);
  fill_input(fine, input);
  const std::vector<float> output = network.run(input);

  // One output covers two cells by two, and has the odds of each. Then come the count, the width,
  // the height and the crowding for all four.
  constexpr float kLogUsualSide = 2.0794F;  // Its sides are relative to 8 pixels of the grid.
  VehicleMap map;
  for (int y = 0; y < kCellRows; ++y) {
    for (int x = 0; x < kCellColumns; ++x) {
      const float* found = &output[index_of(x / 2, y / 2, kCellColumns / 2) * 8];
      const std::size_t cell = cell_at(x, y);
      map.chance[cell] = found[y % 2 * 2 + x % 2];
      map.count[cell] = found[4];
      map.log_width[cell] = found[5] + kLogUsualSide;
      map.log_height[cell] = found[6] + kLogUsualSide;
      map.crowding[cell] = found[7];
    }
  }
  map.chance = logistic(map.chance);
  // The output is a logarithm. Its logistic is near its exponential, and bounded.
  map.count = add_scaled({}, 0.25F, logistic(map.count));
  map.crowding = logistic(map.crowding);
  return map;
}

}  // namespace ldv::vision
