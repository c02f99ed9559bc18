#include "vision/video/motion_map.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "vision/video/motion_kernels.h"

namespace ldv::vision {
namespace {

// A pixel is active if it varies by more than each of these.
constexpr float kLeastSpread = 1.5F;    // Grey levels.
constexpr float kOverNoise = 3.5F;      // Times the noise.
constexpr float kOfContrast = 0.35F;    // Of the vehicles' usual contrast.
constexpr float kOfFixedDetail = 0.5F;  // Of the detail that stays: shake, leaves, codec blocks.

constexpr float kIgnoredChange = 0.4F;  // Of the vehicles' contrast.
constexpr float kFullChange = 0.75F;
constexpr double kLongLag = 1.4;  // Seconds.

// Each pixel's distances over a number of pairs of frames.
struct Distances {
  std::vector<float> sums = std::vector<float>(kMotionPixels);
  std::vector<float> squares = std::vector<float>(kMotionPixels);
  float pairs = 0;

  void measure(FrameStack first, FrameStack second) {
    sum_distances(first, second, sums, squares);
    pairs = static_cast<float>(first.size());
  }
  float variance(std::size_t i) const { return squares[i] / pairs; }
  // A signal that is on for this share of the time, and else zero, has this ratio of its squared
  // mean to its mean square, whatever its height.
  float duty(std::size_t i) const { return sums[i] * sums[i] / std::max(pairs * squares[i], 1.0F); }
};

// Each pixel's mean change over a lag, clipped so that a white lorry counts no more than a car.
struct Changes {
  std::vector<std::uint16_t> sums = std::vector<std::uint16_t>(kMotionPixels);
  float pairs = 0;

  void measure(FrameStack frames, std::size_t lag, std::uint8_t ignored, std::uint8_t full) {
    sum_clipped_distances(frames.subspan(lag), frames, ignored, full, sums);
    pairs = static_cast<float>(frames.size() - lag);
  }
  float mean(std::size_t i) const { return static_cast<float>(sums[i]) / pairs; }
};

struct ShotPixels {
  std::vector<std::uint8_t> background = std::vector<std::uint8_t>(kMotionPixels);
  cv::Mat fixed_detail;
  Distances from_background;
  Distances over_long_lag;
  Changes quick;
  Changes slow;
};

struct Levels {
  float noise = 0;
  float contrast = 0;
};

std::uint8_t grey_levels(float amount) { return cv::saturate_cast<std::uint8_t>(amount); }

void find_background(const Shot& shot, ShotPixels& pixels) {
  thread_local cv::Mat detail;
  temporal_median(shot.frames, pixels.background);
  cv::absdiff(cv::Mat(kMotionHeight, kMotionWidth, CV_8U, pixels.background.data()), kNoDetail,
              detail);
  cv::boxFilter(detail, pixels.fixed_detail, CV_32F, {3, 3});
  pixels.from_background.measure(
      shot.frames, std::vector<const std::uint8_t*>(shot.frames.size(), pixels.background.data()));
}

// Noise is the spread of a quiet pixel, not counting those that never change, as in a burned-out
// sky or a black border. Contrast is the spread weighted by itself, which the vehicles dominate.
Levels find_levels(const Distances& from_background) {
  thread_local std::vector<float> changing;
  changing.clear();
  double variances = 0;
  double weighted = 0;
  for (std::size_t i = 0; i < kMotionPixels; ++i) {
    const float variance = from_background.variance(i);
    variances += variance;
    weighted += variance * variance;
    if (variance > 0 && i % 7 == 0) changing.push_back(variance);
  }
  if (changing.empty()) {
    return {};
  }
  const auto quiet = changing.begin() + std::ssize(changing) / 8;
  std::ranges::nth_element(changing, quiet);
  return {.noise = std::sqrt(*quiet),
          .contrast = 0.8F * static_cast<float>(std::sqrt(weighted / variances))};
}

void difference(const Shot& shot, Levels levels, ShotPixels& pixels) {
  const FrameStack frames = shot.frames;
  const std::size_t lag = std::clamp<std::size_t>(std::lround(kLongLag / shot.step), 2,
                                                  std::max<std::size_t>(frames.size() / 2, 2));
  const std::uint8_t ignored =
      grey_levels(std::max(kIgnoredChange * levels.contrast, 2 * levels.noise));
  const std::uint8_t full = grey_levels(std::max(kFullChange * levels.contrast, 1.0F));
  pixels.over_long_lag.measure(frames.subspan(lag), frames);
  pixels.quick.measure(frames, 1, ignored, full);
  pixels.slow.measure(frames, lag, ignored, full);
}

float least_texture(const Shot& shot, std::size_t first) {
  int least = std::numeric_limits<int>::max();
  for (const std::uint8_t* frame : shot.frames) {
    int sum = 0;
    for (std::size_t y = 0; y < kMotionCellSize; ++y) {
      for (std::size_t x = 0; x < kMotionCellSize; ++x) {
        sum += std::abs(frame[first + y * kMotionWidth + x] - kNoDetail);
      }
    }
    least = std::min(least, sum);
  }
  return static_cast<float>(least) / (kMotionCellSize * kMotionCellSize);
}

MotionCell measure_cell(const Shot& shot, const ShotPixels& pixels, float threshold,
                        std::size_t first) {
  const auto* fixed_detail = pixels.fixed_detail.ptr<float>();
  MotionCell cell;
  for (std::size_t y = 0; y < kMotionCellSize; ++y) {
    for (std::size_t x = 0; x < kMotionCellSize; ++x) {
      const std::size_t i = first + y * kMotionWidth + x;
      cell.texture += fixed_detail[i];
      const float excess = std::sqrt(pixels.from_background.variance(i)) /
                           std::max(threshold, kOfFixedDetail * fixed_detail[i]);
      const float weight = std::min(2 * excess - 1.5F, 1.0F);
      if (weight <= 0 || pixels.slow.sums[i] == 0) continue;
      cell.activity += weight;
      cell.duty += weight * (pixels.from_background.duty(i) + pixels.over_long_lag.duty(i)) / 2;
      cell.lag_ratio += weight * std::min(pixels.quick.mean(i) / pixels.slow.mean(i), 1.2F);
    }
  }
  if (cell.activity > 0) {
    cell.duty /= cell.activity;
    cell.lag_ratio /= cell.activity;
  }
  cell.activity /= kMotionCellSize * kMotionCellSize;
  cell.texture /= kMotionCellSize * kMotionCellSize;
  cell.least_texture = cell.activity > 0 ? least_texture(shot, first) : cell.texture;
  return cell;
}

}  // namespace

MotionMap measure_motion(const Shot& shot) {
  thread_local ShotPixels pixels;
  find_background(shot, pixels);
  const Levels levels = find_levels(pixels.from_background);
  float threshold = std::numeric_limits<float>::infinity();
  if (shot.frames.size() > 2) {
    difference(shot, levels, pixels);
    threshold = std::max({kLeastSpread, kOverNoise * levels.noise, kOfContrast * levels.contrast});
  }
  MotionMap map;
  for (std::size_t i = 0; i < kMotionCells; ++i) {
    const std::size_t first =
        (i / kMotionColumns * kMotionWidth + i % kMotionColumns) * kMotionCellSize;
    map.at(i) = measure_cell(shot, pixels, threshold, first);
  }
  return map;
}

}  // namespace ldv::vision
