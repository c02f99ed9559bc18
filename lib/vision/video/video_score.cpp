#include "vision/video/video_score.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "vision/image/grid.h"

namespace ldv::vision {
namespace {

// Pixels that never show their background have a duty of 2/pi, and vehicles that stand get more.
constexpr double kStandingDuty = 0.75;
// A shot overstates the duty of the pixels that it finds active if it is short or has few frames:
// by these, over its seconds and over its frames.
constexpr double kShortShotBias = 0.28;
constexpr double kFewFramesBias = 0.4;
// Duty also counts the blur round a vehicle and both ends of a lag. This times its cube is near the
// share of the road that is covered.
constexpr double kCoverage = 1.5;
// The least road that a view is taken to hold: of a marked region, and of any other.
constexpr double kLeastOfMarked = 0.4;
constexpr double kLeastOfView = 0.06;
// The most of an unmarked view: in time, rain and headlights pass over all of it.
constexpr double kMostOfView = 0.25;

// Cells with vehicles in them, and their sums by weight.
struct Traffic {
  double weight = 0;
  double duty = 0;
  double lag_ratio = 0;
  double standing = 0;

  void add(const Traffic& other, double share = 1) {
    weight += share * other.weight;
    duty += share * other.duty;
    lag_ratio += share * other.lag_ratio;
    standing += share * other.standing;
  }
};

struct Placed {
  int x = 0;
  int y = 0;
  Traffic traffic;
};

// Where slow vehicles still move, their movement speaks for the whole cell.
Traffic traffic_in(const MotionCell& cell, float road, bool standing) {
  const double stands = standing ? std::max(road - 3 * cell.activity, 0.0F) : 0;
  return {.weight = cell.activity + stands,
          .duty = cell.activity * cell.duty + stands * kStandingDuty,
          .lag_ratio = cell.activity * cell.lag_ratio,
          .standing = stands};
}

// It is zero for five seconds at 2.5 frames a second or more.
double duty_bias(const Shot& shot) {
  const auto frames = static_cast<double>(shot.frames.size());
  return kShortShotBias * (1 / std::clamp(frames * shot.step, 2.5, 5.0) - 1 / 5.0) +
         kFewFramesBias * (1 / std::clamp(frames, 5.0, 13.0) - 1 / 13.0);
}

VideoScore score_traffic(const Traffic& traffic, const Shot& shot) {
  double duty = std::max(traffic.duty / traffic.weight - duty_bias(shot), 0.0);

  // Frames too far apart show no speed. It is then taken to fall with density, as it does on roads.
  const double measured = std::pow(std::min(1.25 * kSampleStep / shot.step, 1.0), 3);
  const double usual = (1.4 - 1.6 * duty) * (1 - traffic.standing / traffic.weight);
  const double motion =
      std::clamp(std::lerp(usual, traffic.lag_ratio / traffic.weight, measured), 0.0, 1.0);
  // A lane carries only so many vehicles a second, so what is this fast and this dense is not
  // traffic in a jam: it is rain, water, flicker, or lanes that hide each other.
  duty = std::min(duty, 0.4 + 0.75 * (1 - motion));

  const double occupancy = kCoverage * duty * duty * duty;
  // A logistic regression on the clips of the Seattle set.
  const double odds = -2.175 + 8.740 * occupancy - 0.654 * motion;
  return {.value = 1 / (1 + std::exp(-odds)), .occupancy = occupancy, .motion = motion};
}

// The half of the traffic that lies furthest back along the direction (dx, dy).
Traffic half_of(const std::vector<Placed>& cells, double weight, int dx, int dy) {
  constexpr int kReach = kMotionColumns + kMotionRows;
  std::array<Traffic, 2 * kReach + 1> lines{};
  for (const Placed& cell : cells) {
    const int line = kReach + dx * cell.x + dy * cell.y;
    lines.at(static_cast<std::size_t>(line)).add(cell.traffic);
  }
  Traffic half;
  for (const Traffic& line : lines) {
    if (line.weight > 0) {
      half.add(line, std::clamp((weight / 2 - half.weight) / line.weight, 0.0, 1.0));
    }
  }
  return half;
}

// Carriageways lie side by side in some direction, so one of these halves is mostly the busier.
VideoScore busiest_half(const std::vector<Placed>& cells, double weight, const Shot& shot) {
  VideoScore busiest;
  for (int dx = -1; dx <= 1; ++dx) {
    for (int dy = -1; dy <= 1; ++dy) {
      if (dx == 0 && dy == 0) {
        continue;
      }
      const VideoScore score = score_traffic(half_of(cells, weight, dx, dy), shot);
      if (score.value > busiest.value) {
        busiest = score;
      }
    }
  }
  return busiest;
}

}  // namespace

VideoScore score_region(const Region& region, const Shot& shot, const MotionMap& map,
                        const RoadMemory& memory) {
  std::vector<Placed> cells;
  double weight = 0;
  double road = 0;
  double area = 0;
  for (std::size_t i = 0; i < kMotionCells; ++i) {
    const int x = static_cast<int>(i) % kMotionColumns;
    const int y = static_cast<int>(i) / kMotionColumns;
    if (region.cells.row(y)[x] != 0) {
      cells.push_back({x, y, traffic_in(map.at(i), memory.road(i), memory.standing(i))});
      weight += cells.back().traffic.weight;
      road += memory.road(i);
      ++area;
    }
  }
  const double least_road = std::max(area * (region.marked ? kLeastOfMarked : kLeastOfView), 1.0);
  if (!region.marked) road = std::min(road, area * kMostOfView);
  // One slow vehicle, or someone walking, is no jam on a road that is otherwise empty.
  const double presence = ramp(weight / std::max(road, least_road), 0.05F, 0.3F);
  VideoScore score = presence > 0 ? busiest_half(cells, weight, shot) : VideoScore{};
  score.value *= presence;
  score.occupancy *= presence;
  score.confidence = ramp(road / least_road, 0.1F, 0.3F);
  return score;
}

}  // namespace ldv::vision
