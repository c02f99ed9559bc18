#include "vision/stills/pose.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "vision/image/kernels.h"

namespace ldv::vision {
namespace {

// Along one side of `size` pixels, from a place in the view to the same place in the picture.
struct Axis {
  Axis(int pixels, int offset, int zoom)
      : size(static_cast<float>(pixels)),
        shift(static_cast<float>(offset)),
        scale(std::pow(1.02F, static_cast<float>(zoom))) {}

  float to_picture(float place) const { return (place + shift - size / 2) * scale + size / 2; }
  float to_view(float place) const { return (place - size / 2) / scale + size / 2 - shift; }

  // The two pixels that a pixel of the view lies between, and the weight of the second, of 256.
  struct Between {
    int first;
    unsigned weight;
  };
  Between source_of(int pixel) const {
    const float place =
        std::clamp(to_picture(static_cast<float>(pixel) + 0.5F) - 0.5F, 0.0F, size - 1);
    const float first = std::min(std::floor(place), size - 2);
    return {static_cast<int>(first), static_cast<unsigned>(std::lround(256 * (place - first)))};
  }

  // Whether a cell and the pixel on each side of it lie in the picture, where the view has them.
  bool sees(int cell) const {
    const auto start = static_cast<float>(2 * cell);
    return to_picture(std::max(start - 1, 0.0F)) >= 0 &&
           to_picture(std::min(start + 3, size)) <= size;
  }

  float size;
  float shift;
  float scale;
};

Axis across(Pose pose) { return {kGridWidth, pose.shift.x, pose.zoom}; }
Axis down(Pose pose) { return {kGridHeight, pose.shift.y, pose.zoom}; }

// Takes each cell from the one at which `place` puts it.
CellMap move_cells(const CellMap& cells, Pose pose, float (Axis::*place)(float) const) {
  const auto source = [&](const Axis& axis, int cell) {
    const float pixel = (axis.*place)(static_cast<float>(2 * cell + 1));
    return static_cast<int>(std::clamp(pixel, 0.0F, axis.size - 1)) / 2;
  };
  const Axis horizontal = across(pose);
  const Axis vertical = down(pose);
  std::array<int, kCellColumns> columns{};
  for (int x = 0; x < kCellColumns; ++x) columns[x] = source(horizontal, x);
  CellMap out;
  for (int y = 0; y < kCellRows; ++y) {
    const float* row = &cells[cell_at(0, source(vertical, y))];
    std::ranges::transform(columns, &out[cell_at(0, y)], [&](int x) { return row[x]; });
  }
  return out;
}

}  // namespace

Pixels undo_pose(const Pixels& picture, Pose pose) {
  if (pose.zoom == 0 && pose.shift.x == 0 && pose.shift.y == 0) return picture;
  const Axis horizontal = across(pose);
  const Axis vertical = down(pose);
  std::array<Axis::Between, kGridWidth> columns{};
  for (int x = 0; x < kGridWidth; ++x) columns[x] = horizontal.source_of(x);
  Pixels out;
  std::array<std::uint8_t, kGridWidth> row{};
  for (int y = 0; y < kGridHeight; ++y) {
    const Axis::Between rows = vertical.source_of(y);
    const std::uint8_t* upper = &picture[pixel_at(0, rows.first)];
    mix_bytes(upper, upper + kGridWidth, rows.weight, 128, row);
    std::ranges::transform(columns, &out[pixel_at(0, y)], [&](Axis::Between at) {
      return (row[at.first] * (256 - at.weight) + row[at.first + 1] * at.weight + 128) >> 8U;
    });
  }
  return out;
}

void clear_unseen(CellMap& cells, Pose pose) {
  const Axis horizontal = across(pose);
  const Axis vertical = down(pose);
  for (int y = 0; y < kCellRows; ++y) {
    if (!vertical.sees(y)) std::fill_n(&cells[cell_at(0, y)], kCellColumns, 0.0F);
  }
  for (int x = 0; x < kCellColumns; ++x) {
    if (horizontal.sees(x)) continue;
    for (int y = 0; y < kCellRows; ++y) cells[cell_at(x, y)] = 0;
  }
}

CellMap undo_pose(const CellMap& cells, Pose pose) {
  return move_cells(cells, pose, &Axis::to_picture);
}

CellMap apply_pose(const CellMap& cells, Pose pose) {
  return move_cells(cells, pose, &Axis::to_view);
}

}  // namespace ldv::vision
