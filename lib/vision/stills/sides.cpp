#include "vision/stills/sides.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace ldv::vision {
namespace {

// The share of the road's length along which the strip is empty, for a new median and a known one.
constexpr float kClearMedian = 0.55F;
constexpr float kLostMedian = 0.15F;
constexpr int kEvery = 2;  // Cells between the cuts that are looked at, and between lines' ends.

// The road, cut across every few cells.
class Cuts {
 public:
  Cuts(const CellMap& traffic, bool is_level)
      : width_(is_level ? kCellRows : kCellColumns), length_(is_level ? kCellColumns : kCellRows) {
    for (int along = 0; along < length_; along += kEvery) {
      std::vector<float> cells(width_);
      for (int across = 0; across < width_; ++across) {
        cells[across] = traffic[is_level ? cell_at(along, across) : cell_at(across, along)];
      }
      add(along, cells);
    }
  }

  int width() const { return width_; }

  // From 0 to 1: how well the line parts two streams of traffic.
  float clarity(int from, int to) const {
    float total = 0;
    for (const Cut& cut : cuts_) {
      const int across = from + (to - from) * cut.along / length_;
      if (across >= 0 && across < width_) total += cut.gaps[across];
    }
    return total / (weight_ + 1e-6F);
  }

 private:
  struct Cut {
    int along;
    std::vector<float> gaps;  // How far each cell lies below the traffic on both its sides.
  };

  void add(int along, const std::vector<float>& cells) {
    constexpr float kFaintest = 0.02F;
    const float most = std::ranges::max(cells);
    if (most < kFaintest) return;
    std::vector<float> before(width_);
    std::vector<float> after(width_);
    const auto larger = [](float a, float b) { return std::max(a, b); };
    std::inclusive_scan(cells.begin(), cells.end(), before.begin(), larger);
    std::inclusive_scan(cells.rbegin(), cells.rend(), after.rbegin(), larger);
    const float weight = std::sqrt(most);
    Cut& cut = cuts_.emplace_back(Cut{along, std::vector<float>(width_)});
    for (int i = 0; i < width_; ++i) {
      const float lesser = std::min(before[i], after[i]);
      cut.gaps[i] = weight * ramp(lesser / most, 0.03F, 0.15F) *
                    ramp(cells[i] / (lesser + 1e-6F), 0.7F, 0.1F);
    }
    weight_ += weight;
  }

  int width_;
  int length_;
  std::vector<Cut> cuts_;
  float weight_ = 0;
};

}  // namespace

std::string_view Median::name(std::size_t side) const {
  if (is_level) return side == 0 ? "far-side" : "near-side";
  return side == 0 ? "left-side" : "right-side";
}

CellMap Median::cells(std::size_t side) const {
  CellMap cells;
  for (int y = 0; y < kCellRows; ++y) {
    for (int x = 0; x < kCellColumns; ++x) {
      const bool beyond = is_level ? (y - from) * kCellColumns >= (to - from) * x
                                   : (x - from) * kCellRows >= (to - from) * y;
      cells[cell_at(x, y)] = beyond == (side == 1) ? 1 : 0;
    }
  }
  return cells;
}

std::optional<Median> find_median(const CellMap& traffic, std::optional<Median> known) {
  std::optional<Median> best;
  float clearest = kClearMedian;
  if (known) {
    const float clarity = Cuts(traffic, known->is_level).clarity(known->from, known->to);
    if (clarity > kClearMedian) return known;
    if (clarity > kLostMedian) best = known;
  }
  for (const bool is_level : {false, true}) {
    const Cuts cuts(traffic, is_level);
    const int width = cuts.width();
    // A line that is more level than the picture's diagonal is one of the other kind.
    for (int middle = 0; middle < width; middle += kEvery) {
      for (int lean = -width / 2; lean <= width / 2; lean += kEvery) {
        const float clarity = cuts.clarity(middle - lean, middle + lean);
        if (clarity <= clearest) continue;
        clearest = clarity;
        best = Median{is_level, middle - lean, middle + lean};
      }
    }
  }
  return best;
}

}  // namespace ldv::vision
