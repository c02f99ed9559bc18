#include "vision/tracking/flow.h"

#include <algorithm>
#include <opencv2/video/tracking.hpp>

#include "vision/image/opencv.h"

namespace ldv::vision {
namespace {

// Pixels across, at the level where a vehicle is about that large. OpenCV takes eight at a time.
constexpr int kWindow = 8;
constexpr int kLevels = 4;  // Above the frame itself.
// Grey levels between a window and its match. Another vehicle, or the bare road, differs by more.
constexpr float kWorstMatch = 22;

int level_for(const Box& box) {
  const float side = std::min(box.size(), 1.3F * std::min(box.width, box.height));
  return std::clamp(static_cast<int>(std::log2(side / kWindow)), 0, kLevels - 1);
}

float median_of(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

struct FramePair::Pyramids {
  // Lucas and Kanade's method, at `level` and the one above it. `to` holds the guesses.
  std::vector<bool> match(int level, std::vector<cv::Point2f> from,
                          std::vector<cv::Point2f>& to) const {
    if (from.empty()) return {};
    const auto two_levels = [&](const std::vector<cv::Mat>& pyramid) {
      const auto first = pyramid.begin() + std::ptrdiff_t{2} * level;  // Each has its slopes too.
      return std::vector(first, first + 4);
    };
    const auto scale = static_cast<float>(1 << level);
    for (auto* points : {&from, &to}) {
      for (cv::Point2f& point : *points) point /= scale;
    }
    std::vector<std::uint8_t> found;
    std::vector<float> errors;
    on_this_thread([&] {
      cv::calcOpticalFlowPyrLK(two_levels(older), two_levels(newer), from, to, found, errors,
                               {kWindow, kWindow}, 1,
                               {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 10, 0.04},
                               cv::OPTFLOW_USE_INITIAL_FLOW);
    });
    std::vector<bool> matched;
    for (std::size_t i = 0; i < to.size(); ++i) {
      to[i] *= scale;
      matched.push_back(found[i] != 0 && errors[i] < kWorstMatch);
    }
    return matched;
  }

  std::vector<cv::Mat> older;
  std::vector<cv::Mat> newer;
};

FramePair::FramePair() : pyramids_(std::make_unique<Pyramids>()) {}
FramePair::FramePair(FramePair&& other) noexcept = default;
FramePair& FramePair::operator=(FramePair&& other) noexcept = default;
FramePair::~FramePair() = default;

void FramePair::add(LumaView frame) {
  std::swap(pyramids_->older, pyramids_->newer);
  on_this_thread([&] {
    cv::buildOpticalFlowPyramid(as_mat(frame), pyramids_->newer, {kWindow, kWindow}, kLevels);
  });
}

std::vector<std::optional<Vector>> FramePair::follow(std::span<const Box> boxes,
                                                     std::span<const Vector> guesses) const {
  std::vector<std::optional<Vector>> moves(boxes.size());
  for (int level = 0; level < kLevels; ++level) {
    std::vector<std::size_t> places;
    std::vector<cv::Point2f> from;
    std::vector<cv::Point2f> to;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      if (level_for(boxes[i]) != level) continue;
      places.push_back(i);
      from.emplace_back(boxes[i].x, boxes[i].y);
      to.push_back(from.back() + cv::Point2f(guesses[i].real(), guesses[i].imag()));
    }
    const std::vector<bool> matched = pyramids_->match(level, from, to);
    for (std::size_t k = 0; k < places.size(); ++k) {
      if (matched[k]) moves[places[k]] = Vector(to[k].x - from[k].x, to[k].y - from[k].y);
    }
  }
  return moves;
}

Vector FramePair::sway(std::span<const Box> vehicles) const {
  constexpr int kSpacing = 48;
  constexpr std::size_t kFewestPoints = 8;
  constexpr float kNoise = 0.1F;  // Pixels. Less would only add up to a drift.
  std::vector<cv::Point2f> from;
  for (int y = kSpacing / 2; y < kFineHeight; y += kSpacing) {
    for (int x = kSpacing / 3; x < kFineWidth; x += kSpacing) {
      const Box window{static_cast<float>(x), static_cast<float>(y), 2 * kWindow, 2 * kWindow};
      const auto covers = [&](const Box& box) { return shared_area(box, window) > 0; };
      if (std::ranges::none_of(vehicles, covers)) from.emplace_back(window.x, window.y);
    }
  }
  std::vector<cv::Point2f> to = from;
  const std::vector<bool> matched = pyramids_->match(1, from, to);
  std::vector<float> right;
  std::vector<float> down;
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (!matched[i]) continue;
    right.push_back(to[i].x - from[i].x);
    down.push_back(to[i].y - from[i].y);
  }
  if (right.size() < kFewestPoints) return {};
  const Vector sway(median_of(right), median_of(down));
  return std::abs(sway) > kNoise ? sway : Vector();
}

}  // namespace ldv::vision
