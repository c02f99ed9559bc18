#include "vision/video/vehicle_speeds.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>
#include <vector>

#include "vision/image/kernels.h"
#include "vision/image/opencv.h"
#include "vision/image/resample.h"
#include "vision/stills/cues.h"

namespace ldv::vision {
namespace {

cv::Mat as_mat(Pixels& pixels) { return {kGridHeight, kGridWidth, CV_8U, pixels.data()}; }

// For each pixel, where it has gone.
cv::Mat_<cv::Vec2f> optical_flow(Pixels& from, Pixels& to) {
  // At full size, since many vehicles are no larger than its patches of 8 pixels.
  const auto method = cv::DISOpticalFlow::create(cv::DISOpticalFlow::PRESET_ULTRAFAST);
  method->setFinestScale(0);
  cv::Mat flow;
  on_this_thread([&] { method->calc(as_mat(from), as_mat(to), flow); });
  return flow;
}

// What is left of the change between two frames once the flow is undone.
CellMap unexplained_change(const Pixels& from, Pixels& to, cv::Mat_<cv::Vec2f> places) {
  for (int y = 0; y < kGridHeight; ++y) {
    for (int x = 0; x < kGridWidth; ++x) places(y, x) += cv::Vec2f(x, y);
  }
  Pixels moved_back{};
  cv::remap(as_mat(to), as_mat(moved_back), places, {}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return change_between(Look(from), Look(moved_back));
}

// The median flow of the scenery, as of a camera that sways or is held in the hand.
cv::Vec2f camera_motion(const cv::Mat_<cv::Vec2f>& flow, const CellMap& chance) {
  cv::Vec2f motion;
  for (const int axis : {0, 1}) {
    std::vector<float> scenery = {0};
    for (int cell = 0; cell < std::ssize(chance); ++cell) {
      if (chance[cell] < 0.2F) scenery.push_back(flow(cell)[axis]);
    }
    const auto middle = scenery.begin() + std::ssize(scenery) / 2;
    std::ranges::nth_element(scenery, middle);
    motion[axis] = *middle;
  }
  return motion;
}

// The mean over the vehicles within two cells, leaving out the road between them.
CellMap over_vehicles(const CellMap& cells, const CellMap& chance) {
  return divide(box_blur(multiply(cells, chance), 2),
                add_scaled(filled(0.02F), 1, box_blur(chance, 2)));
}

}  // namespace

CellMap vehicle_speeds(const VehicleMap& vehicles, LumaView frame, LumaView next, double step) {
  Pixels from{};
  Pixels to{};
  resample(frame, kGridWidth, from);
  resample(next, kGridWidth, to);
  const cv::Mat_<cv::Vec2f> flow = optical_flow(from, to);
  cv::Mat_<cv::Vec2f> cell_flow;
  cv::resize(flow, cell_flow, {kCellColumns, kCellRows}, 0, 0, cv::INTER_AREA);
  const cv::Vec2f sway = camera_motion(cell_flow, vehicles.chance);
  CellMap speeds;
  for (int cell = 0; cell < std::ssize(speeds); ++cell) {
    const cv::Vec2f moved = cell_flow(cell) - sway;
    speeds[cell] = std::hypot(moved[0] / std::exp(vehicles.log_width[cell]),
                              moved[1] / std::exp(vehicles.log_height[cell])) /
                   static_cast<float>(step);
  }
  // The flow loses a vehicle that moves by much of its length, so one that it lost was fast.
  constexpr float kLostSpeed = 2;
  const CellMap lost = over_vehicles(unexplained_change(from, to, flow), vehicles.chance);
  return add_scaled(over_vehicles(speeds, vehicles.chance), kLostSpeed, ramps(lost, 0.2F, 0.6F));
}

}  // namespace ldv::vision
