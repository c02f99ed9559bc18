#include "vision/image/kernels.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "vision/image/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/image/kernels.cpp"
#include <hwy/foreach_target.h>
// The rest of Highway has to follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ldv::vision::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// With these caps a row of cells or of pixels is a whole number of vectors.
using Floats = hn::CappedTag<float, 16>;
using Shorts = hn::CappedTag<std::int16_t, 32>;
using FloatVector = hn::Vec<Floats>;

HWY_INLINE FloatVector load(const CellMap& cells, std::size_t i) {
  return hn::LoadU(Floats(), &cells[i]);
}
HWY_INLINE FloatVector all(float value) { return hn::Set(Floats(), value); }

template <typename Formula>
HWY_INLINE CellMap each_cell(const Formula& formula) {
  CellMap out;
  for (std::size_t i = 0; i < kCellCount; i += hn::Lanes(Floats())) {
    hn::StoreU(formula(i), Floats(), &out[i]);
  }
  return out;
}

Edges sobel(const Pixels& pixels) {
  const Shorts d;
  const auto at = [&](std::size_t i) {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, Shorts>(), &pixels[i]));
  };
  Edges edges;
  constexpr std::size_t kRow = kGridWidth;
  const std::size_t last = kPixelCount - kRow - 1 - hn::Lanes(d);
  for (std::size_t next = kRow + 1; next < last + hn::Lanes(d); next += hn::Lanes(d)) {
    const std::size_t i = std::min(next, last);
    const auto falling = at(i + kRow + 1) - at(i - kRow - 1);
    const auto rising = at(i - kRow + 1) - at(i + kRow - 1);
    hn::StoreU(falling + rising + hn::ShiftLeft<1>(at(i + 1) - at(i - 1)), d, &edges.x[i]);
    hn::StoreU(falling - rising + hn::ShiftLeft<1>(at(i + kRow) - at(i - kRow)), d, &edges.y[i]);
  }
  for (Slopes* slopes : {&edges.x, &edges.y}) {
    std::fill_n(slopes->begin(), kRow, 0);
    std::fill_n(slopes->rbegin(), kRow, 0);
    for (std::size_t i = kRow; i < kPixelCount; i += kRow) (*slopes)[i - 1] = (*slopes)[i] = 0;
  }
  return edges;
}

// `formula` gives a vector of pixels' values.
template <typename Formula>
HWY_INLINE CellMap pool(const Formula& formula, float scale) {
  const Floats d;
  CellMap out;
  for (int y = 0; y < kCellRows; ++y) {
    std::array<float, kGridWidth> row;
    for (std::size_t x = 0; x < kGridWidth; x += hn::Lanes(d)) {
      const std::size_t i = pixel_at(0, 2 * y) + x;
      hn::StoreU(hn::ConvertTo(d, formula(i) + formula(i + kGridWidth)), d, &row[x]);
    }
    for (std::size_t x = 0; x < kCellColumns; x += hn::Lanes(d)) {
      FloatVector left;
      FloatVector right;
      hn::LoadInterleaved2(d, &row[2 * x], left, right);
      hn::StoreU((left + right) * all(scale / 4), d, &out[cell_at(0, y) + x]);
    }
  }
  return out;
}

template <typename T>
HWY_INLINE auto widen(const std::array<T, kPixelCount>& values, std::size_t i) {
  return hn::PromoteTo(hn::Rebind<std::int32_t, Floats>(),
                       hn::LoadU(hn::Rebind<T, Floats>(), &values[i]));
}

CellMap slope_products(const Slopes& a, const Slopes& b, float scale) {
  return pool([&](std::size_t i) { return widen(a, i) * widen(b, i); }, scale);
}

CellMap edge_products(const Edges& a, const Edges& b, float scale) {
  return pool(
      [&](std::size_t i) { return widen(a.x, i) * widen(b.x, i) + widen(a.y, i) * widen(b.y, i); },
      scale);
}

CellMap cell_means(const Pixels& pixels, float scale) {
  return pool([&](std::size_t i) { return widen(pixels, i); }, scale);
}

CellMap box_blur(const CellMap& cells, int radius) {
  const Floats d;
  constexpr int kPadded = kCellColumns + 2 * kMaxBlurRadius;
  std::array<float, std::size_t{kPadded} * kCellRows> tall;
  for (int y = 0; y < kCellRows; ++y) {
    float* row = &tall[index_of(kMaxBlurRadius, y, kPadded)];
    for (std::size_t x = 0; x < kCellColumns; x += hn::Lanes(d)) {
      auto total = hn::Zero(d);
      for (int near = y - radius; near <= y + radius; ++near) {
        total += load(cells, cell_at(0, std::clamp(near, 0, kCellRows - 1)) + x);
      }
      hn::StoreU(total, d, row + x);
    }
    std::fill_n(row - kMaxBlurRadius, kMaxBlurRadius, row[0]);
    std::fill_n(row + kCellColumns, kMaxBlurRadius, row[kCellColumns - 1]);
  }
  const auto share = all(1.0F / static_cast<float>((2 * radius + 1) * (2 * radius + 1)));
  CellMap out;
  for (int y = 0; y < kCellRows; ++y) {
    const float* row = &tall[index_of(kMaxBlurRadius, y, kPadded)];
    for (std::size_t x = 0; x < kCellColumns; x += hn::Lanes(d)) {
      auto total = hn::Zero(d);
      for (int near = -radius; near <= radius; ++near) total += hn::LoadU(d, row + x + near);
      hn::StoreU(total * share, d, &out[cell_at(0, y) + x]);
    }
  }
  return out;
}

void keep_least_residual(const CellMap& aa, const CellMap& ab, const CellMap& bb, CellMap& least) {
  least = each_cell([&](std::size_t i) {
    const auto shared = hn::Max(load(ab, i), all(0));
    const auto ratio = hn::Min(shared / (load(bb, i) + all(1)), all(kMaxContrastRatio));
    return hn::Min(load(least, i), load(aa, i) + ratio * (ratio * load(bb, i) - shared - shared));
  });
}

CellMap square_roots(const CellMap& cells) {
  return each_cell([&](std::size_t i) { return hn::Sqrt(hn::Max(load(cells, i), all(0))); });
}

CellMap logarithms(const CellMap& cells, float offset) {
  return each_cell([&](std::size_t i) { return hn::Log(Floats(), load(cells, i) + all(offset)); });
}

CellMap logistic(const CellMap& cells) {
  return each_cell([&](std::size_t i) {
    return all(1) / (all(1) + hn::Exp(Floats(), hn::Min(hn::Neg(load(cells, i)), all(30))));
  });
}

CellMap add_scaled(const CellMap& base, float weight, const CellMap& cells) {
  return each_cell([&](std::size_t i) { return load(base, i) + all(weight) * load(cells, i); });
}

CellMap multiply(const CellMap& a, const CellMap& b) {
  return each_cell([&](std::size_t i) { return load(a, i) * load(b, i); });
}

CellMap divide(const CellMap& a, const CellMap& b) {
  return each_cell([&](std::size_t i) { return load(a, i) / load(b, i); });
}

CellMap maximum(const CellMap& a, const CellMap& b) {
  return each_cell([&](std::size_t i) { return hn::Max(load(a, i), load(b, i)); });
}

CellMap ramps(const CellMap& cells, float from, float to) {
  return each_cell([&](std::size_t i) {
    return hn::Min(hn::Max((load(cells, i) - all(from)) * all(1 / (to - from)), all(0)), all(1));
  });
}

float dot(std::span<const float> a, std::span<const float> b) {
  const Floats d;
  auto totals = hn::Zero(d);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= a.size(); i += hn::Lanes(d)) {
    totals += hn::LoadU(d, &a[i]) * hn::LoadU(d, &b[i]);
  }
  float total = hn::GetLane(hn::SumOfLanes(d, totals));
  for (; i < a.size(); ++i) total += a[i] * b[i];
  return total;
}

float sum(std::span<const float> values) {
  const Floats d;
  auto totals = hn::Zero(d);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) totals += hn::LoadU(d, &values[i]);
  float total = hn::GetLane(hn::SumOfLanes(d, totals));
  for (; i < values.size(); ++i) total += values[i];
  return total;
}

void mix_bytes(const std::uint8_t* a, const std::uint8_t* b, unsigned weight, unsigned rounding,
               std::span<std::uint8_t> out) {
  const hn::RebindToUnsigned<Shorts> d;
  const hn::Rebind<std::uint8_t, Shorts> bytes;
  const auto each = [&](unsigned value) { return hn::Set(d, static_cast<std::uint16_t>(value)); };
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= out.size(); i += hn::Lanes(d)) {
    const auto total = hn::PromoteTo(d, hn::LoadU(bytes, a + i)) * each(256 - weight) +
                       hn::PromoteTo(d, hn::LoadU(bytes, b + i)) * each(weight) + each(rounding);
    hn::StoreU(hn::DemoteTo(bytes, hn::BitCast(Shorts(), hn::ShiftRight<8>(total))), bytes,
               &out[i]);
  }
  for (; i < out.size(); ++i) {
    out[i] = static_cast<std::uint8_t>((a[i] * (256 - weight) + b[i] * weight + rounding) >> 8U);
  }
}

}  // namespace ldv::vision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ldv::vision {

HWY_EXPORT(sobel);
Edges sobel(const Pixels& pixels) { return HWY_DYNAMIC_DISPATCH(sobel)(pixels); }
HWY_EXPORT(slope_products);
CellMap cell_products(const Slopes& a, const Slopes& b, float scale) {
  return HWY_DYNAMIC_DISPATCH(slope_products)(a, b, scale);
}
HWY_EXPORT(edge_products);
CellMap cell_products(const Edges& a, const Edges& b, float scale) {
  return HWY_DYNAMIC_DISPATCH(edge_products)(a, b, scale);
}
HWY_EXPORT(cell_means);
CellMap cell_means(const Pixels& pixels, float scale) {
  return HWY_DYNAMIC_DISPATCH(cell_means)(pixels, scale);
}
HWY_EXPORT(box_blur);
CellMap box_blur(const CellMap& cells, int radius) {
  return HWY_DYNAMIC_DISPATCH(box_blur)(cells, radius);
}
HWY_EXPORT(keep_least_residual);
void keep_least_residual(const CellMap& aa, const CellMap& ab, const CellMap& bb, CellMap& least) {
  HWY_DYNAMIC_DISPATCH(keep_least_residual)(aa, ab, bb, least);
}
HWY_EXPORT(square_roots);
CellMap square_roots(const CellMap& cells) { return HWY_DYNAMIC_DISPATCH(square_roots)(cells); }
HWY_EXPORT(logarithms);
CellMap logarithms(const CellMap& cells, float offset) {
  return HWY_DYNAMIC_DISPATCH(logarithms)(cells, offset);
}
HWY_EXPORT(logistic);
CellMap logistic(const CellMap& cells) { return HWY_DYNAMIC_DISPATCH(logistic)(cells); }
HWY_EXPORT(add_scaled);
CellMap add_scaled(const CellMap& base, float weight, const CellMap& cells) {
  return HWY_DYNAMIC_DISPATCH(add_scaled)(base, weight, cells);
}
HWY_EXPORT(multiply);
CellMap multiply(const CellMap& a, const CellMap& b) {
  return HWY_DYNAMIC_DISPATCH(multiply)(a, b);
}
HWY_EXPORT(divide);
CellMap divide(const CellMap& a, const CellMap& b) { return HWY_DYNAMIC_DISPATCH(divide)(a, b); }
HWY_EXPORT(maximum);
CellMap maximum(const CellMap& a, const CellMap& b) { return HWY_DYNAMIC_DISPATCH(maximum)(a, b); }
HWY_EXPORT(ramps);
CellMap ramps(const CellMap& cells, float from, float to) {
  return HWY_DYNAMIC_DISPATCH(ramps)(cells, from, to);
}
HWY_EXPORT(dot);
float dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(dot)(a, b);
}
HWY_EXPORT(sum);
float sum(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(sum)(values); }
HWY_EXPORT(mix_bytes);
void mix_bytes(const std::uint8_t* a, const std::uint8_t* b, unsigned weight, unsigned rounding,
               std::span<std::uint8_t> out) {
  HWY_DYNAMIC_DISPATCH(mix_bytes)(a, b, weight, rounding, out);
}

}  // namespace ldv::vision
#endif
