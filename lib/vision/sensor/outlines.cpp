#include "vision/sensor/outlines.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "vision/image/opencv.h"

namespace ldv::vision {

std::vector<Point> outline_round(LumaView cells) {
  // A contour runs through the middles of pixels, so each cell is made several.
  constexpr int kWidth = 160;
  constexpr int kHeight = 120;
  cv::Mat fine;
  cv::resize(as_mat(cells), fine, {kWidth, kHeight}, 0, 0, cv::INTER_NEAREST);
  cv::morphologyEx(fine, fine, cv::MORPH_CLOSE, cv::Mat::ones(9, 9, CV_8U));
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(fine, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  if (contours.empty()) return {};
  std::vector<cv::Point> corners;
  cv::approxPolyDP(
      std::ranges::max(contours, {}, [](const auto& one) { return cv::contourArea(one); }), corners,
      7, true);
  std::vector<Point> outline;
  if (corners.size() < 3) return outline;
  for (const cv::Point& corner : corners) {
    outline.push_back({std::round(1e3 * corner.x / (kWidth - 1)) / 1e3,
                       std::round(1e3 * corner.y / (kHeight - 1)) / 1e3});
  }
  return outline;
}

}  // namespace ldv::vision
