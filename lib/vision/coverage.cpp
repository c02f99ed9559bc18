#include "vision/coverage.h"

#include <algorithm>
#include <array>

#include "vision/kernels.h"

namespace ldv::vision {
namespace {

// How much road each row and each column of cells holds.
struct Profile {
  explicit Profile(const CellMap& road) {
    for (int y = 0; y < kCellRows; ++y) {
      const auto row = std::span(road).subspan(cell_at(0, y), kCellColumns);
      rows[y] = sum(row);
      for (int x = 0; x < kCellColumns; ++x) columns[x] += row[x];
    }
  }

  // Only a road that runs almost level across the picture is crossed by columns.
  bool runs_level() const { return dot(rows, rows) > 2.5F * dot(columns, columns); }

  std::array<float, kCellRows> rows{};
  std::array<float, kCellColumns> columns{};
};

// The first half of the road along each line that crosses it. Both halves then reach equally far
// into the distance, so perspective favours neither.
CellMap first_side(const CellMap& road) {
  Profile left = Profile(road);
  const bool level = left.runs_level();
  CellMap side;
  for (int x = 0; x < kCellColumns; ++x) {
    for (int y = 0; y < kCellRows; ++y) {
      float& rest = level ? left.columns[x] : left.rows[y];
      side[cell_at(x, y)] = std::max(std::min(road[cell_at(x, y)], rest / 2), 0.0F);
      rest -= 2 * road[cell_at(x, y)];
    }
  }
  return side;
}

}  // namespace

float coverage(const CellMap& presence, const CellMap& road, float least_cells) {
  return dot(presence, road) / std::max({sum(road), least_cells, 1.0F});
}

float busier_side_coverage(const CellMap& presence, const CellMap& road, float least_cells) {
  const float whole = coverage(presence, road, least_cells);
  const float lead = std::abs(coverage(presence, first_side(road), least_cells / 2) - whole);
  // The lanes of one carriageway differ a little by chance.
  constexpr float kChanceLead = 0.08F;
  constexpr float kClearLead = 0.18F;
  return whole + lead * ramp(lead, kChanceLead, kClearLead);
}

double congestion_of(float coverage) {
  constexpr float kSlowing = 0.53F;
  constexpr float kCrawling = 0.72F;
  return kSlowingValue * ramp(coverage, 0, kSlowing) +
         (kCrawlingValue - kSlowingValue) * ramp(coverage, kSlowing, kCrawling) +
         (1 - kCrawlingValue) * ramp(coverage, kCrawling, 1);
}

}  // namespace ldv::vision
