#include "vision/image/resample.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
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

constexpr int kBlock = 16;
using Bytes16 = std::uint8_t __attribute__((vector_size(kBlock)));

// Four perfect shuffles of its rows transpose a block.
void transpose_block(const std::uint8_t* in, std::ptrdiff_t in_stride, std::uint8_t* out,
                     std::ptrdiff_t out_stride) {
  std::array<Bytes16, kBlock> rows;
#pragma GCC unroll 16
  for (int i = 0; i < kBlock; ++i) std::memcpy(&rows[i], in + i * in_stride, kBlock);
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    const auto before = rows;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kBlock / 2; ++i) {
      const Bytes16 a = before[i];
      const Bytes16 b = before[i + kBlock / 2];
      rows[2 * i] =
          __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      rows[2 * i + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29,
                                                14, 30, 15, 31);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kBlock; ++i) std::memcpy(out + i * out_stride, &rows[i], kBlock);
}

void transpose(LumaView source, std::uint8_t* target) {
  if (std::min(source.width, source.height) < kBlock) {
    for (int x = 0; x < source.width; ++x) {
      for (int y = 0; y < source.height; ++y) *target++ = source.row(y)[x];
    }
    return;
  }
  // The last blocks overlap those before them.
  for (int left = 0; left < source.width; left += kBlock) {
    for (int top = 0; top < source.height; top += kBlock) {
      const int x = std::min(left, source.width - kBlock);
      const int y = std::min(top, source.height - kBlock);
      transpose_block(source.row(y) + x, source.stride, target + index_of(y, x, source.height),
                      source.height);
    }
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
