#include "vision/stills/clutter.h"

#include <algorithm>
#include <cmath>

#include "vision/image/kernels.h"
#include "vision/image/quantile.h"
#include "vision/stills/look.h"

namespace ldv::vision {
namespace {

constexpr float kLeastCorner = 6.4F;  // Grey levels a pixel, at the usual exposure.
constexpr float kOverMedian = 2.5F;
constexpr float kDarkest = 60;  // Darker pictures are not brightened further: lamps have corners.

// A patch is 30 % of the picture each way. Captions live above and below these rows.
constexpr int kPatchColumns = 24;
constexpr int kPatchRows = 18;
constexpr int kFirstRow = 9;
constexpr int kEndRow = 53;

// Of a patch. About one picture of a clear road in a hundred reaches the second.
constexpr float kSomeClutter = 0.55F;
constexpr float kFullClutter = 0.68F;

float patch_sum(const CellMap& cells, int left, int top) {
  float total = 0;
  for (int y = top; y < top + kPatchRows; ++y)
    total += sum({&cells[cell_at(left, y)], kPatchColumns});
  return total;
}

}  // namespace

CellMap find_clutter(const Pixels& pixels) {
  const float gain = gain_for(std::max(brightness_of(thumbnail_of<10>(pixels)), kDarkest)) / 8;
  const Edges edges = sobel(pixels);
  const CellMap xx = box_blur(cell_products(edges.x, edges.x, gain * gain), 1);
  const CellMap xy = box_blur(cell_products(edges.x, edges.y, gain * gain), 1);
  const CellMap yy = box_blur(cell_products(edges.y, edges.y, gain * gain), 1);
  CellMap corners;  // The structure tensor's smaller eigenvalue.
  for (std::size_t i = 0; i < kCellCount; ++i) {
    corners[i] = (xx[i] + yy[i]) / 2 - std::hypot((xx[i] - yy[i]) / 2, xy[i]);
  }
  corners = square_roots(corners);
  const float least = std::max(kLeastCorner, kOverMedian * quantile(corners, 0.5F));
  return ramps(corners, 0.95F * least, 1.05F * least);
}

double chance_of_queue(const CellMap& clutter, LumaView region) {
  CellMap inside{};
  for (int y = kFirstRow; y < kEndRow; ++y) {
    const std::uint8_t* row = region.row(y * region.height / kCellRows);
    for (int x = 0; x < kCellColumns; ++x) {
      inside[cell_at(x, y)] = row[x * region.width / kCellColumns] != 0 ? 1 : 0;
    }
  }
  const CellMap within = multiply(clutter, inside);
  const float least_area = std::clamp(sum(inside) / 2, 1.0F, kPatchColumns * kPatchRows / 2.0F);
  float most = 0;
  for (int top = kFirstRow; top + kPatchRows <= kEndRow; top += 2) {
    for (int left = 0; left + kPatchColumns <= kCellColumns; left += 2) {
      const float area = std::max(patch_sum(inside, left, top), least_area);
      most = std::max(most, patch_sum(within, left, top) / area);
    }
  }
  return ramp(most, kSomeClutter, kFullClutter);
}

}  // namespace ldv::vision
