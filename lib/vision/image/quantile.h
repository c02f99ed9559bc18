// A quick quantile of a smooth map.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "vision/image/grid.h"

namespace ldv::vision {

// The value that `share` of the cells lie below, to about 3 %. No cell may be negative.
inline float quantile(const CellMap& cells, float share) {
  // A float's leading bits are a logarithmic scale: here 32 bins to the octave, from 2^-16 to 2^16.
  constexpr unsigned kShift = 18;
  constexpr std::uint32_t kFirst = std::bit_cast<std::uint32_t>(0x1p-16F) >> kShift;
  constexpr std::size_t kStep = 3;
  std::array<std::uint16_t, 1024> counts{};
  for (std::size_t i = 1; i < kCellCount; i += kStep) {
    const std::uint32_t bin = std::bit_cast<std::uint32_t>(cells[i]) >> kShift;
    ++counts[std::clamp<std::uint32_t>(bin, kFirst, kFirst + counts.size() - 1) - kFirst];
  }
  constexpr std::size_t kLastRank = kCellCount / kStep - 1;
  auto rank = static_cast<int>(share * kLastRank);
  std::uint32_t bin = 0;
  for (; rank >= counts[bin]; ++bin) rank -= counts[bin];
  return std::bit_cast<float>((kFirst + bin) << kShift);
}

}  // namespace ldv::vision
