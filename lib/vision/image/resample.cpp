#include "vision/image/resample.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "vision/image/kernels.h"

namespace ldv::vision {
namespace {

// Makes `count` rows of the source's, mixing in each by its share of those mixed so far.
void scale_rows(LumaView source, int count, std::uint8_t* target) {
  const auto width = static_cast<std::size_t>(source.width);
  for (int y = 0; y < count; ++y) {
    // Positions are in units of 1 / count source rows.
    const std::int64_t top = std::int64_t{y} * source.height;
    const std::int64_t bottom = top + source.height;
    const std::span<std::uint8_t> out(target + index_of(0, y, source.width), width);
    auto row = static_cast<int>(top / count);
    std::copy_n(source.row(row), width, out.begin());
    for (++row; std::int64_t{row} * count < bottom; ++row) {
      const std::int64_t start = std::int64_t{row} * count;
      const std::int64_t end = std::min(start + count, bottom);
      const auto weight = static_cast<unsigned>((512 * (end - start) / (end - top) + 1) / 2);
      // Halves go up and down in turn, so that the rounding does not brighten the picture.
      mix_bytes(out.data(), source.row(row), weight, 127 + static_cast<unsigned>(row % 2), out);
    }
  }
}

void transpose(LumaView source, std::uint8_t* target) {
  for (int x = 0; x < source.width; ++x) {
    const std::uint8_t* in = source.data + x;
#pragma GCC unroll 8
    for (int y = 0; y < source.height; ++y) *target++ = in[y * source.stride];
  }
}

}  // namespace

// Columns are scaled as the rows of the transposed picture, so that both passes are SIMD.
void resample(LumaView source, int width, std::span<std::uint8_t> target) {
  const int height = static_cast<int>(target.size()) / width;
  if (source.width == width) {
    scale_rows(source, height, target.data());
    return;
  }
  thread_local LumaPlane scaled;
  thread_local LumaPlane turned;
  scaled.resize(source.width, height);
  scale_rows(source, height, scaled.row(0));
  turned.resize(height, source.width);
  transpose(scaled.view(), turned.row(0));
  scaled.resize(height, width);
  scale_rows(turned.view(), width, scaled.row(0));
  transpose(scaled.view(), target.data());
}

void resample(LumaView source, int width, int height, LumaPlane& target) {
  target.resize(width, height);
  resample(source, width, {target.row(0), index_of(0, height, width)});
}

}  // namespace ldv::vision
