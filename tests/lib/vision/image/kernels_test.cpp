// Each kernel against its plain twin, on random input, in every instruction set that runs here.
#include "vision/image/kernels.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "tests/support/test.h"
#include "vision/image/quantile.h"

namespace ldv::vision {
namespace {

void on_every_target(const std::function<void(std::mt19937&)>& check) {
  std::mt19937 random(7);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    test::set_context(hwy::TargetName(target));
    check(random);
  }
  hwy::SetSupportedTargetsForTest(0);
}

// Many are 0 or 255, where sums would overflow.
Pixels random_pixels(std::mt19937& random) {
  Pixels pixels{};
  for (auto& pixel : pixels) pixel = std::clamp(static_cast<int>(random() % 512) - 128, 0, 255);
  return pixels;
}

CellMap random_cells(std::mt19937& random, float least, float most) {
  CellMap cells{};
  for (float& cell : cells) cell = std::uniform_real_distribution(least, most)(random);
  return cells;
}

void expect_cells(const CellMap& cells, const std::function<double(int)>& twin) {
  for (int i = 0; i < std::ssize(cells); ++i) {
    const double wanted = twin(i);
    EXPECT_NEAR(cells[i], wanted, 1e-4 * (1 + std::abs(wanted)));
  }
}

double cell_mean(int cell, const std::function<double(std::size_t)>& pixel) {
  const std::size_t i = pixel_at(cell % kCellColumns * 2, cell / kCellColumns * 2);
  return (pixel(i) + pixel(i + 1) + pixel(i + kGridWidth) + pixel(i + kGridWidth + 1)) / 4;
}

std::pair<int, int> plain_sobel(const Pixels& pixels, int x, int y) {
  std::pair slope(0, 0);
  if (x == 0 || y == 0 || x == kGridWidth - 1 || y == kGridHeight - 1) return slope;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      slope.first += dx * (2 - std::abs(dy)) * pixels[pixel_at(x + dx, y + dy)];
      slope.second += dy * (2 - std::abs(dx)) * pixels[pixel_at(x + dx, y + dy)];
    }
  }
  return slope;
}

double plain_blur(const CellMap& cells, int cell, int radius) {
  double total = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      total += cells[cell_at(std::clamp(cell % kCellColumns + dx, 0, kCellColumns - 1),
                             std::clamp(cell / kCellColumns + dy, 0, kCellRows - 1))];
    }
  }
  return total / std::pow(2 * radius + 1, 2);
}

TEST(sobel_matches_its_twin) {
  on_every_target([](std::mt19937& random) {
    const Pixels pixels = random_pixels(random);
    const Edges edges = sobel(pixels);
    for (int i = 0; i < std::ssize(pixels); ++i) {
      const std::pair<int, int> slope(edges.x[i], edges.y[i]);
      EXPECT_EQ(slope, plain_sobel(pixels, i % kGridWidth, i / kGridWidth));
    }
  });
}

TEST(pooling_matches_its_twin) {
  on_every_target([](std::mt19937& random) {
    const Pixels pixels = random_pixels(random);
    const Edges a = sobel(pixels);
    const Edges b = sobel(random_pixels(random));
    expect_cells(cell_means(pixels, 3), [&](int cell) {
      return 3 * cell_mean(cell, [&](std::size_t i) { return pixels[i]; });
    });
    expect_cells(cell_products(a.x, b.y, 2), [&](int cell) {
      return 2 * cell_mean(cell, [&](std::size_t i) { return a.x[i] * b.y[i]; });
    });
    expect_cells(cell_products(a, b, 1), [&](int cell) {
      return cell_mean(cell, [&](std::size_t i) { return a.x[i] * b.x[i] + a.y[i] * b.y[i]; });
    });
  });
}

TEST(box_blur_matches_its_twin) {
  on_every_target([](std::mt19937& random) {
    const CellMap cells = random_cells(random, -9, 9);
    for (const int radius : {0, 1, 3, kMaxBlurRadius}) {
      expect_cells(box_blur(cells, radius), [&](int i) { return plain_blur(cells, i, radius); });
    }
  });
}

TEST(residual_matches_its_twin) {
  on_every_target([](std::mt19937& random) {
    const CellMap aa = random_cells(random, 0, 20);
    const CellMap ab = random_cells(random, -20, 20);
    const CellMap bb = random_cells(random, 0, 20);
    const CellMap before = random_cells(random, 0, 20);
    CellMap least = before;
    keep_least_residual(aa, ab, bb, least);
    expect_cells(least, [&](int i) {
      const double ratio = std::clamp<double>(ab[i] / (bb[i] + 1), 0, kMaxContrastRatio);
      return std::min<double>(before[i], aa[i] - 2 * ratio * ab[i] + ratio * ratio * bb[i]);
    });
  });
}

TEST(arithmetic_matches_its_twin) {
  on_every_target([](std::mt19937& random) {
    const CellMap a = random_cells(random, -200, 200);
    const CellMap b = random_cells(random, 0.1F, 50);
    expect_cells(square_roots(a), [&](int i) { return std::sqrt(std::max(a[i], 0.0F)); });
    expect_cells(logarithms(b, 2), [&](int i) { return std::log(2 + b[i]); });
    expect_cells(logistic(a), [&](int i) { return 1 / (1 + std::exp(-a[i])); });
    expect_cells(add_scaled(a, -3, b), [&](int i) { return a[i] - 3 * b[i]; });
    expect_cells(multiply(a, b), [&](int i) { return a[i] * b[i]; });
    expect_cells(divide(a, b), [&](int i) { return a[i] / b[i]; });
    expect_cells(maximum(a, b), [&](int i) { return std::max(a[i], b[i]); });
    expect_cells(ramps(b, 30, 10), [&](int i) { return ramp(b[i], 30, 10); });
  });
}

TEST(sums_and_mixes_match_their_twins_at_any_length) {
  on_every_target([](std::mt19937& random) {
    const CellMap cells = random_cells(random, -1, 1);
    const Pixels pixels = random_pixels(random);
    for (std::size_t size = 0; size < 100; ++size) {
      const auto a = std::span(cells).subspan(1, size);
      const auto b = std::span(cells).last(size);
      EXPECT_NEAR(sum(a), std::accumulate(a.begin(), a.end(), 0.0), 1e-4);
      EXPECT_NEAR(dot(a, b), std::inner_product(a.begin(), a.end(), b.begin(), 0.0), 1e-4);

      const unsigned weight = size % 10 == 0 ? 256 : random() % 257;
      const unsigned rounding = random() % 256;
      std::vector<std::uint8_t> out(size);
      mix_bytes(&pixels[1], &pixels[200], weight, rounding, out);
      for (std::size_t i = 0; i < size; ++i) {
        EXPECT_EQ(unsigned{out[i]},
                  (pixels[1 + i] * (256 - weight) + pixels[200 + i] * weight + rounding) / 256);
      }
    }
  });
}

TEST(quantile_is_close_to_sorting) {
  std::mt19937 random(3);
  for (const float most : {0.01F, 1.0F, 300.0F}) {
    CellMap cells = random_cells(random, 0, most);
    const std::array found = {quantile(cells, 0.5F), quantile(cells, 0.97F)};
    std::ranges::sort(cells);
    EXPECT_NEAR(found[0], cells[kCellCount / 2], 0.05 * most);
    EXPECT_NEAR(found[1], cells[kCellCount * 97 / 100], 0.05 * most);
  }
  EXPECT_NEAR(quantile({}, 1), 0, 1e-4);
}

}  // namespace
}  // namespace ldv::vision
