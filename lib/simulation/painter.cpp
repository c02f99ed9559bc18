#include "simulation/painter.h"

#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace ldv::simulation {
namespace {

constexpr int kFractionBits = 4;  // Slow vehicles move by parts of a pixel.
constexpr double kVisibility = 1100;
constexpr double kNearest = 2;

cv::Point fixed_point(cv::Point2d point) { return point * (1 << kFractionBits); }

cv::Scalar through_haze(const cv::Scalar& colour, double distance) {
  const double clear = std::exp(-distance / kVisibility);
  return colour * clear + kHaze * (1 - clear);
}

}  // namespace

Viewpoint::Viewpoint(std::uint64_t seed) {
  cv::RNG random(seed * 0x9E3779B97F4A7C15 + 1);
  x = random.uniform(-6.0, 6.0);
  height = random.uniform(13.0, 17.0);
  zoom = random.uniform(1.35, 1.6);
  pitch = std::atan(random.uniform(0.32, 0.4) / zoom);
  yaw = -x / 70;
  bend = random.uniform(-3e-4, 3e-4);
}

double Painter::depth(cv::Point3d point) const {
  const double ahead = point.z * std::cos(eye_.yaw) + (point.x - eye_.x) * std::sin(eye_.yaw);
  return ahead * std::cos(eye_.pitch) + (eye_.height - point.y) * std::sin(eye_.pitch);
}

cv::Point2d Painter::project(cv::Point3d point) const {
  point.x += eye_.bend * point.z * point.z;
  const double across = point.x - eye_.x;
  const double right = across * std::cos(eye_.yaw) - point.z * std::sin(eye_.yaw);
  const double ahead = point.z * std::cos(eye_.yaw) + across * std::sin(eye_.yaw);
  const double down = (eye_.height - point.y) * std::cos(eye_.pitch) - ahead * std::sin(eye_.pitch);
  const double scale = eye_.zoom * picture_.rows / std::max(depth(point), kNearest);
  return {picture_.cols / 2.0 + right * scale, picture_.rows / 2.0 + down * scale};
}

void Painter::face(std::initializer_list<cv::Point3d> corners, const cv::Scalar& colour) {
  std::array<cv::Point, 8> points;
  int count = 0;
  for (const cv::Point3d& corner : corners) points.at(count++) = fixed_point(project(corner));
  cv::fillConvexPoly(picture_, points.data(), count, through_haze(colour, corners.begin()->z),
                     cv::LINE_AA, kFractionBits);
}

void Painter::ball(cv::Point3d centre, double radius, const cv::Scalar& colour) {
  const double pixels = radius * eye_.zoom * picture_.rows / std::max(depth(centre), kNearest);
  cv::circle(picture_, fixed_point(project(centre)), cvRound(pixels * (1 << kFractionBits)),
             through_haze(colour, centre.z), cv::FILLED, cv::LINE_AA, kFractionBits);
}

}  // namespace ldv::simulation
