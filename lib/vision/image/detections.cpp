#include "vision/image/detections.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ldv::vision {
namespace {

constexpr float kFaintestVote = 0.3F;
constexpr float kSameVehicle = 0.3F;  // The overlap of two votes.
constexpr float kLeastOfVehicle = 0.35F;

// Finds the centre of gravity of the vehicles' cells in any box, by tables of sums.
class Gravity {
 public:
  explicit Gravity(const CellMap& chance) : sums_(index_of(0, kCellRows + 1, kStride)) {
    for (int y = 0; y < kCellRows; ++y) {
      Sums row{};
      for (int x = 0; x < kCellColumns; ++x) {
        const double weight = chance[cell_at(x, y)] * chance[cell_at(x, y)];
        row = {row[0] + weight, row[1] + weight * (4 * x + 2), row[2] + weight * (4 * y + 2)};
        const Sums& above = sums_[index_of(x + 1, y, kStride)];
        sums_[index_of(x + 1, y + 1, kStride)] = {above[0] + row[0], above[1] + row[1],
                                                  above[2] + row[2]};
      }
    }
  }

  // The box must hold some weight.
  Box centred(Box box) const {
    const auto edge = [](float pixels, int cells) {
      return std::clamp(static_cast<int>(pixels + 2) / 4, 0, cells);
    };
    const int left = edge(box.x - box.width / 2 - 2, kCellColumns);
    const int right = edge(box.x + box.width / 2 + 2, kCellColumns);
    const int top = edge(box.y - box.height / 2 - 2, kCellRows);
    const int bottom = edge(box.y + box.height / 2 + 2, kCellRows);
    const auto inside = [&](std::size_t part) {
      const auto at = [&](int x, int y) { return sums_[index_of(x, y, kStride)][part]; };
      return at(right, bottom) - at(left, bottom) - at(right, top) + at(left, top);
    };
    box.x = static_cast<float>(inside(1) / inside(0));
    box.y = static_cast<float>(inside(2) / inside(0));
    return box;
  }

 private:
  using Sums = std::array<double, 3>;  // The weight, and its moments.
  static constexpr int kStride = kCellColumns + 1;
  std::vector<Sums> sums_;
};

// What two cells by two, which is one output of the network, say of the vehicle that they lie on.
struct Vote {
  Detection detection;
  float count = 0;  // The share of that vehicle that they hold.
  float rank = 0;   // Cells near a vehicle's centre know it best.
};

std::vector<Vote> votes_in(const VehicleMap& map) {
  const Gravity gravity(map.chance);
  std::vector<Vote> votes;
  for (int y = 0; y < kCellRows; y += 2) {
    for (int x = 0; x < kCellColumns; x += 2) {
      const std::size_t cell = cell_at(x, y);
      const float chance =
          std::max({map.chance[cell], map.chance[cell + 1], map.chance[cell + kCellColumns],
                    map.chance[cell + kCellColumns + 1]});
      if (!(chance > kFaintestVote)) continue;
      const auto side = [](float logarithm) {
        return 2 * std::exp(logarithm > 0.5F ? std::min(logarithm, 5.0F) : 0.5F);
      };
      const Box here{4 * static_cast<float>(x + 1), 4 * static_cast<float>(y + 1),
                     side(map.log_width[cell]), side(map.log_height[cell])};
      const Box box = gravity.centred(here);
      const float off_centre =
          std::abs(box.x - here.x) / (box.width + 8) + std::abs(box.y - here.y) / (box.height + 8);
      votes.push_back({{box, chance}, 4 * map.count[cell], chance - 0.6F * off_centre});
    }
  }
  return votes;
}

}  // namespace

// Votes for much the same box are one vehicle, if together they hold enough of one.
std::vector<Detection> detect(const VehicleMap& map) {
  std::vector<Vote> votes = votes_in(map);
  std::ranges::sort(votes, std::greater(), &Vote::rank);
  std::vector<Vote> groups;  // The rank of each is the sum of its votes' chances.
  for (const Vote& vote : votes) {
    const Detection& own = vote.detection;
    Vote* group = nullptr;
    float best = kSameVehicle;
    for (Vote& other : groups) {
      const float agreement = overlap(other.detection.box, own.box);
      if (agreement <= best) continue;
      best = agreement;
      group = &other;
    }
    if (group == nullptr) {
      groups.push_back({own, vote.count, own.chance});
      continue;
    }
    group->count += vote.count;
    group->rank += own.chance;
    group->detection = {between(group->detection.box, own.box, own.chance / group->rank),
                        std::max(group->detection.chance, own.chance)};
  }
  std::vector<Detection> found;
  for (const Vote& group : groups) {
    if (group.count >= kLeastOfVehicle) found.push_back(group.detection);
  }
  return found;
}

}  // namespace ldv::vision
