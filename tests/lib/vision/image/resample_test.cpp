#include "vision/image/resample.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "tests/support/test.h"

namespace ldv::vision {
namespace {

double overlap(int pixel, double from, double to) {
  return std::max(0.0, std::min(pixel + 1.0, to) - std::max<double>(pixel, from)) / (to - from);
}

double plain_area_mean(LumaView source, int x, int y, int width, int height) {
  const double across = static_cast<double>(source.width) / width;
  const double down = static_cast<double>(source.height) / height;
  double mean = 0;
  for (auto row = static_cast<int>(y * down); row < std::min<double>((y + 1) * down, source.height);
       ++row) {
    for (int column = 0; column < source.width; ++column) {
      mean += source.row(row)[column] * overlap(column, x * across, (x + 1) * across) *
              overlap(row, y * down, (y + 1) * down);
    }
  }
  return mean;
}

TEST(resampling_gives_area_means_at_any_size_and_stride) {
  std::mt19937 random(5);
  const auto up_to = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
  LumaPlane out;
  for (int round = 0; round < 60; ++round) {
    test::set_context("round " + std::to_string(round));
    LumaView source{.width = up_to(150), .height = up_to(100)};
    source.stride = source.width + up_to(9) - 1;
    std::vector<std::uint8_t> bytes(source.stride * (source.height - 1) + source.width);
    std::ranges::generate(bytes, std::ref(random));
    source.data = bytes.data();
    const int width = round % 5 == 0 ? source.width : up_to(70);
    const int height = up_to(40);
    resample(source, width, height, out);
    for (int i = 0; i < width * height; ++i) {
      EXPECT_NEAR(out.row(0)[i], plain_area_mean(source, i % width, i / width, width, height), 5);
    }
  }
}

}  // namespace
}  // namespace ldv::vision
