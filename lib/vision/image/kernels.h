// The inner loops of picture analysis, in the widest SIMD that the processor has.
#pragma once

#include <cstdint>
#include <span>

#include "vision/image/grid.h"

namespace ldv::vision {

// Sobel's operator: eight times the slope. Zero on the outermost pixels.
struct Edges {
  Slopes x;
  Slopes y;
};
Edges sobel(const Pixels& pixels);

// `scale` times the mean of a * b over each cell.
CellMap cell_products(const Slopes& a, const Slopes& b, float scale);
// The same for the dot product of two gradients.
CellMap cell_products(const Edges& a, const Edges& b, float scale);
// `scale` times the mean of each cell.
CellMap cell_means(const Pixels& pixels, float scale);

// The mean of the square that reaches `radius` cells each way, with the border repeated.
inline constexpr int kMaxBlurRadius = 8;
CellMap box_blur(const CellMap& cells, int radius);

// Lowers `least` to the energy that is left of edges a when the best multiple of edges b, from 0
// to kMaxContrastRatio, is taken away. The other arguments are their local products.
inline constexpr float kMaxContrastRatio = 3;
void keep_least_residual(const CellMap& aa, const CellMap& ab, const CellMap& bb, CellMap& least);

// Negative cells count as 0.
CellMap square_roots(const CellMap& cells);
// ln(offset + cell), which must be positive.
CellMap logarithms(const CellMap& cells, float offset);
// 1 / (1 + exp(-cell)).
CellMap logistic(const CellMap& cells);
// base + weight * cells.
CellMap add_scaled(const CellMap& base, float weight, const CellMap& cells);
CellMap multiply(const CellMap& a, const CellMap& b);
// ramp(cell, from, to).
CellMap ramps(const CellMap& cells, float from, float to);
CellMap divide(const CellMap& a, const CellMap& b);
CellMap maximum(const CellMap& a, const CellMap& b);

// The spans are equally long.
float dot(std::span<const float> a, std::span<const float> b);
float sum(std::span<const float> values);

// out = (a * (256 - weight) + b * weight + rounding) / 256. `out` may be `a`.
void mix_bytes(const std::uint8_t* a, const std::uint8_t* b, unsigned weight, unsigned rounding,
               std::span<std::uint8_t> out);

}  // namespace ldv::vision
