#include "vision/video/motion_kernels.h"

#include <hwy/targets.h>

#include <algorithm>
#include <random>
#include <vector>

#include "tests/support/test.h"

namespace ldv::vision {
namespace {

constexpr std::size_t kSize = 512;

struct Frames {
  // Narrow ranges make ties, and wide ones reach both ends of a byte.
  Frames(std::mt19937& random, std::size_t count) : pixels(count) {
    const unsigned range = random() % 2 == 0 ? 256 : 4;
    for (auto& frame : pixels) {
      frame.resize(kSize);
      for (std::uint8_t& pixel : frame) pixel = 255 - random() % range;
      stack.push_back(frame.data());
    }
  }

  std::vector<std::vector<std::uint8_t>> pixels;
  std::vector<const std::uint8_t*> stack;
};

// Calls `check` with random frames, on every instruction set that this processor has.
void for_all_frames(const std::function<void(const Frames&, const Frames&)>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const unsigned count : {1, 2, 3, 10, 25, 255}) {
      test::set_context(std::string(hwy::TargetName(target)) + ", " + std::to_string(count));
      std::mt19937 random(count);
      const Frames first(random, count);
      check(first, Frames(random, count));
    }
  }
}

TEST(the_median_is_that_of_sorting) {
  for_all_frames([](const Frames& frames, const Frames&) {
    std::vector<std::uint8_t> median(kSize);
    temporal_median(frames.stack, median);
    for (std::size_t i = 0; i < kSize; ++i) {
      std::vector<int> column;
      column.reserve(frames.pixels.size());
      for (const auto& frame : frames.pixels) column.push_back(frame[i]);
      std::ranges::sort(column);
      EXPECT_EQ(int{median[i]}, column[column.size() / 2]);
    }
  });
}

TEST(the_sums_are_those_of_plain_loops) {
  for_all_frames([](const Frames& first, const Frames& second) {
    std::vector<float> sums(kSize);
    std::vector<float> squares(kSize);
    std::vector<std::uint16_t> clipped(kSize);
    sum_distances(first.stack, second.stack, sums, squares);
    sum_clipped_distances(first.stack, second.stack, 2, 90, clipped);
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < kSize; ++i) {
      std::array<int, 3> plain{};
      for (std::size_t t = 0; t < first.stack.size(); ++t) {
        const int distance = std::abs(first.pixels[t][i] - second.pixels[t][i]);
        plain[0] += distance;
        plain[1] += distance * distance;
        plain[2] += std::clamp(distance - 2, 0, 90);
      }
      EXPECT_EQ((std::array<int, 3>{int(sums[i]), int(squares[i]), clipped[i]}), plain);
      total += std::abs(first.pixels[0][i] - second.pixels[0][i]);
    }
    EXPECT_EQ(total_change(first.pixels[0], second.stack[0]), total);
  });
}

}  // namespace
}  // namespace ldv::vision
