// The sizes at which every picture is analysed, whatever its own size and shape.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace ldv::vision {

inline constexpr int kGridWidth = 160;
inline constexpr int kGridHeight = 120;
inline constexpr std::size_t kPixelCount = std::size_t{kGridWidth} * kGridHeight;

// The vehicle network looks at a picture in this size.
inline constexpr int kFineWidth = 2 * kGridWidth;
inline constexpr int kFineHeight = 2 * kGridHeight;

// A cell is two pixels by two.
inline constexpr int kCellColumns = kGridWidth / 2;
inline constexpr int kCellRows = kGridHeight / 2;
inline constexpr std::size_t kCellCount = kPixelCount / 4;

using Pixels = std::array<std::uint8_t, kPixelCount>;
using Slopes = std::array<std::int16_t, kPixelCount>;
using CellMap = std::array<float, kCellCount>;

constexpr std::size_t index_of(int x, int y, int width) {
  return static_cast<std::size_t>(y) * static_cast<std::size_t>(width) +
         static_cast<std::size_t>(x);
}
constexpr std::size_t pixel_at(int x, int y) { return index_of(x, y, kGridWidth); }
constexpr std::size_t cell_at(int x, int y) { return index_of(x, y, kCellColumns); }

inline CellMap filled(float value) {
  CellMap cells;
  cells.fill(value);
  return cells;
}

// The means of square blocks of pixels.
template <int Block>
using Thumbnail = std::array<std::uint8_t, kPixelCount / Block / Block>;

template <int Block>
Thumbnail<Block> thumbnail_of(const Pixels& pixels) {
  Thumbnail<Block> thumbnail{};
  auto* out = thumbnail.data();
  for (int top = 0; top < kGridHeight; top += Block) {
    std::array<std::uint16_t, kGridWidth> columns{};
    for (int y = top; y < top + Block; ++y) {
      const std::uint8_t* row = &pixels[pixel_at(0, y)];
      for (std::size_t x = 0; x < columns.size(); ++x) columns[x] += row[x];
    }
    for (std::size_t left = 0; left < columns.size(); left += Block) {
      unsigned sum = Block * Block / 2;
      for (std::size_t x = 0; x < Block; ++x) sum += columns[left + x];
      *out++ = static_cast<std::uint8_t>(sum / (Block * Block));
    }
  }
  return thumbnail;
}

// 0 up to `from`, 1 from `to` on, and a straight line between.
constexpr float ramp(float value, float from, float to) {
  return std::clamp((value - from) / (to - from), 0.0F, 1.0F);
}

}  // namespace ldv::vision
