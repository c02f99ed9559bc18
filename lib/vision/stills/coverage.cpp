#include "vision/stills/coverage.h"

#include <algorithm>
#include <array>

#include "vision/image/kernels.h"
#include "vision/image/model.h"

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

// The road cut lengthwise into equal strips. Each reaches equally far into the distance, so
// perspective favours none of them.
constexpr std::size_t kStrips = 12;
struct Strips {
  Strips(const CellMap& presence, const CellMap& road) {
    const Profile whole(road);
    const bool level = whole.runs_level();
    std::array<float, kCellColumns> crossed{};  // So far, on each line across the road.
    for (int x = 0; x < kCellColumns; ++x) {
      for (int y = 0; y < kCellRows; ++y) {
        const float share = road[cell_at(x, y)];
        if (share <= 0) continue;
        float& before = crossed[level ? x : y];
        const float place = (before + share / 2) / (level ? whole.columns[x] : whole.rows[y]);
        const auto strip = std::min(static_cast<std::size_t>(place * kStrips), kStrips - 1);
        area[strip] += share;
        covered[strip] += share * presence[cell_at(x, y)];
        before += share;
      }
    }
  }

  std::array<float, kStrips> area{};
  std::array<float, kStrips> covered{};
};

}  // namespace

float coverage(const CellMap& presence, const CellMap& road, float least_cells) {
  return dot(presence, road) / std::max({sum(road), least_cells, 1.0F});
}

float busier_side_coverage(const CellMap& presence, const CellMap& road, float least_cells) {
  const float whole = coverage(presence, road, least_cells);
  const Strips strips(presence, road);
  constexpr std::size_t kHalf = kStrips / 2;
  float lead = 0;
  for (std::size_t first = 0; first + kHalf <= kStrips; ++first) {
    const float area = sum(std::span(strips.area).subspan(first, kHalf));
    const float covered = sum(std::span(strips.covered).subspan(first, kHalf));
    lead = std::max(lead, covered / std::max({area, least_cells / 2, 1.0F}) - whole);
  }
  // The lanes of one carriageway differ a little by chance.
  constexpr float kChanceLead = 0.05F;
  constexpr float kClearLead = 0.2F;
  return whole + lead * ramp(lead, kChanceLead, kClearLead);
}

double congestion_of(float coverage) {
  constexpr float kSlowing = 0.55F;
  constexpr float kCrawling = 0.75F;
  return kSlowingValue * ramp(coverage, 0, kSlowing) +
         (kCrawlingValue - kSlowingValue) * ramp(coverage, kSlowing, kCrawling) +
         (1 - kCrawlingValue) * ramp(coverage, kCrawling, 1);
}

}  // namespace ldv::vision
