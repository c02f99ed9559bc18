#include "vision/video/frame_history.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "vision/image/grid.h"
#include "vision/image/resample.h"
#include "vision/video/motion_kernels.h"

namespace ldv::vision {
namespace {

constexpr double kEarliestStep = 0.85 * kSampleStep;  // Frame times are rounded, and jitter.
constexpr std::size_t kLeastKept = 10;                // However slow the video is.
constexpr int kSurroundings = 9;                      // Pixels across.
constexpr double kCutFactor = 3;                      // Times the usual change between samples,
constexpr double kCutMargin = 2;                      // and this many grey levels more.
constexpr double kRepeatFactor = 0.15;
constexpr int kPaddedJumps = 4;  // Changes after a repeat, from which a stream counts as padded.

// Each pixel less the mean around it, so that exposure, clouds and glare change little.
void keep_detail(LumaView picture, std::vector<std::uint8_t>& detail) {
  thread_local LumaPlane small;
  thread_local cv::Mat surroundings;
  resample(picture, kMotionWidth, kMotionHeight, small);
  const cv::Mat pixels(kMotionHeight, kMotionWidth, CV_8U, small.row(0));
  cv::blur(pixels, surroundings, {kSurroundings, kSurroundings});
  detail.resize(kMotionPixels);
  cv::Mat result(kMotionHeight, kMotionWidth, CV_8U, detail.data());
  cv::addWeighted(pixels, 1, surroundings, -1, kNoDetail, result);
}

}  // namespace

bool FrameHistory::wants(double time) const {
  return samples_.empty() || time - samples_.back().time >= kEarliestStep;
}

void FrameHistory::add(LumaView picture, double time) {
  Sample sample;
  while (samples_.size() >= kLeastKept && time - samples_.front().time > kHistorySpan) {
    sample = std::move(samples_.front());
    samples_.pop_front();
  }
  // A small picture stays small, so that it is not taken for a blurred one.
  resample(picture, std::min(picture.width, kFineWidth), std::min(picture.height, kFineHeight),
           sample.picture);
  keep_detail(sample.picture.view(), sample.detail);
  sample.vehicles.reset();
  sample.time = time;
  sample.change = 0;
  if (!samples_.empty()) {
    const std::uint64_t total = total_change(sample.detail, samples_.back().detail.data());
    sample.change = static_cast<double>(total) / kMotionPixels;
  }
  samples_.push_back(std::move(sample));
}

double FrameHistory::span() const {
  return samples_.empty() ? 0 : samples_.back().time - samples_.front().time;
}

// A high quantile, because most samples of a padded stream are repeats.
double FrameHistory::usual_change() const {
  std::vector<double> changes;
  changes.reserve(samples_.size());
  for (const Sample& sample : samples_) {
    changes.push_back(sample.change);
  }
  std::ranges::sort(changes);
  return changes[(changes.size() - 1) * 7 / 8];
}

// A quiet road also repeats itself, but not between every two changes.
bool FrameHistory::is_padded(double least_change) const {
  int jumps = 0;
  for (std::size_t i = 1; i < samples_.size(); ++i) {
    if (samples_[i - 1].change < least_change && samples_[i].change >= least_change) ++jumps;
  }
  return jumps >= kPaddedJumps;
}

Shot FrameHistory::shot() const {
  if (samples_.empty()) {
    return {};
  }
  const double usual = usual_change();
  const double least_change = is_padded(kRepeatFactor * usual) ? kRepeatFactor * usual : 0;
  std::vector<const Sample*> longest;
  std::vector<const Sample*> current;
  for (const Sample& sample : samples_) {
    if (sample.change > kCutFactor * usual + kCutMargin) {
      current.clear();
    }
    if (current.empty() || sample.change >= least_change) {
      current.push_back(&sample);
    }
    if (current.size() >= longest.size()) {
      longest = current;
    }
  }
  Shot shot;
  for (const Sample* sample : longest) {
    shot.frames.push_back(sample->detail.data());
    shot.pictures.push_back(sample->picture.view());
    shot.vehicles.push_back(sample->vehicles.get());
  }
  if (longest.size() > 1) {
    shot.step =
        (longest.back()->time - longest.front()->time) / static_cast<double>(longest.size() - 1);
  }
  return shot;
}

}  // namespace ldv::vision
