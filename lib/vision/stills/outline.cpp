#include "vision/stills/outline.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>

#include "vision/image/kernels.h"

namespace ldv::vision {
namespace {

// Captions, logos and frames stay in place when the camera turns.
void clear_margins(CellMap& cells) {
  constexpr int kTopRows = 6;
  constexpr int kBottomRows = 5;
  constexpr int kSideColumns = 3;
  std::fill_n(cells.begin(), cell_at(0, kTopRows), 0.0F);
  std::fill_n(cells.rbegin(), cell_at(0, kBottomRows), 0.0F);
  for (int y = kTopRows; y <= kCellRows - kBottomRows; ++y) {
    std::fill_n(&cells[cell_at(0, y) - kSideColumns], 2 * kSideColumns, 0.0F);
  }
}

// Where a parabola through three samples peaks, in half steps from the middle one.
int half_steps(float before, float middle, float after) {
  const float bend = 2 * middle - before - after;
  if (bend <= 0) return 0;
  return static_cast<int>(std::lround(std::clamp((after - before) / bend, -1.0F, 1.0F)));
}

}  // namespace

Outline::Outline(const Look& look) {
  constexpr float kFaintEnergy = 4;
  constexpr std::size_t kRow = kCellColumns;
  const CellMap luma = cell_means(look.pixels(), look.gain() / 8);
  CellMap energy = filled(kFaintEnergy);
  for (std::size_t i = kRow + 1; i < kCellCount - kRow - 1; ++i) {
    const float falling = luma[i + kRow + 1] - luma[i - kRow - 1];
    const float rising = luma[i - kRow + 1] - luma[i + kRow - 1];
    x_[i] = falling + rising + 2 * (luma[i + 1] - luma[i - 1]);
    y_[i] = falling - rising + 2 * (luma[i + kRow] - luma[i - kRow]);
    energy[i] += x_[i] * x_[i] + y_[i] * y_[i];
  }
  const CellMap strength = square_roots(energy);
  for (CellMap* part : {&x_, &y_}) {
    // Broad slopes come from the light, and any two roads share them.
    const CellMap direction = divide(*part, strength);
    *part = add_scaled(direction, -1, box_blur(direction, 3));
    clear_margins(*part);
  }
  length_ = std::sqrt(dot(x_, x_) + dot(y_, y_) + 1);
}

float Outline::likeness(const Outline& reference, int columns, int rows) const {
  // Rows are taken end to end: what wraps round meets the cleared margins.
  const int offset = rows * kCellColumns + columns;
  const auto own = static_cast<std::size_t>(std::max(offset, 0));
  const auto other = static_cast<std::size_t>(std::max(-offset, 0));
  const std::size_t count = kCellCount - own - other;
  const auto overlap = [&](const CellMap& a, const CellMap& b) {
    return dot(std::span(a).subspan(own, count), std::span(b).subspan(other, count));
  };
  return (overlap(x_, reference.x_) + overlap(y_, reference.y_)) / (length_ * reference.length_);
}

Match Outline::refine(const Outline& reference, int columns, int rows) const {
  const float peak = likeness(reference, columns, rows);
  const float left = likeness(reference, columns - 1, rows);
  const float right = likeness(reference, columns + 1, rows);
  const float above = likeness(reference, columns, rows - 1);
  const float below = likeness(reference, columns, rows + 1);
  if (std::max({left, right, above, below}) > peak) return {};
  return {peak,
          {2 * columns + half_steps(left, peak, right), 2 * rows + half_steps(above, peak, below)}};
}

Match Outline::match_near(const Outline& reference, Shift guess) const {
  return refine(reference, guess.x / 2, guess.y / 2);
}

Match Outline::match(const Outline& reference, Reach reach) const {
  float best = -1;
  Shift cells;
  for (int rows = -reach.rows; rows <= reach.rows; ++rows) {
    for (int columns = -reach.columns; columns <= reach.columns; ++columns) {
      if (const float here = likeness(reference, columns, rows); here > best) {
        best = here;
        cells = {columns, rows};
      }
    }
  }
  return refine(reference, cells.x, cells.y);
}

}  // namespace ldv::vision
