#include "vision/tracking/ground.h"

#include <numbers>
#include <opencv2/imgproc.hpp>

namespace ldv::vision {

Ground::Ground(const Zone& zone) {
  const auto side = [&](std::size_t i) { return zone.distances.at(i % 4); };
  std::vector<cv::Point2f> picture;
  std::vector<cv::Point2f> road;
  std::complex<double> corner;
  double heading = 0;
  for (std::size_t i = 0; i < 4; ++i) {
    picture.emplace_back(zone.polygon.at(i).x * kFineWidth, zone.polygon.at(i).y * kFineHeight);
    road.emplace_back(corner.real(), corner.imag());
    const auto [a, b, c, d] = std::array{side(i), side(i + 1), side(i + 2), side(i + 3)};
    corner += std::polar(a, heading);
    // The law of cosines, for corners that lie on a circle.
    heading +=
        std::numbers::pi - std::acos((a * a + b * b - c * c - d * d) / (2 * (a * b + c * d)));
  }
  cv::getPerspectiveTransform(picture, road).copyTo(cv::Mat(3, 3, CV_64F, homography_.data()));
}

// A point that is some way above a place on the road comes nearer to the horizon in proportion.
Vector Ground::velocity(const Track::Step& step) const {
  constexpr float kMoment = 0.02F;  // Seconds.
  const auto from_horizon = [&](Vector place) {
    return homography_[6] * place.real() + homography_[7] * place.imag() + homography_[8];
  };
  const Vector foot = foot_of(step.box);
  const auto share = static_cast<float>(from_horizon(centre_of(step.box)) / from_horizon(foot));
  const Vector move = step.velocity * kMoment / std::clamp(share, 0.7F, 1.0F);
  return (locate(foot + move) - locate(foot)) / kMoment;
}

Vector Ground::locate(Vector place) const {
  const cv::Vec3d found =
      cv::Matx33d(homography_.data()) * cv::Vec3d(place.real(), place.imag(), 1);
  return {static_cast<float>(found[0] / found[2]), static_cast<float>(found[1] / found[2])};
}

}  // namespace ldv::vision
