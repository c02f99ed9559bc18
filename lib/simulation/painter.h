// Paints flat faces in perspective, through haze. For this folder's source files only.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <opencv2/core.hpp>

#include "simulation/traffic.h"

namespace ldv::simulation {

// Where the camera stands, and how the road runs from it.
struct Viewpoint {
  explicit Viewpoint(std::uint64_t seed);

  double x;
  double height;
  double pitch;  // Radians below the horizon.
  double yaw;    // Radians to the right.
  double zoom;   // The focal length, in picture heights.
  double bend;   // Metres to the right, per square metre ahead.
};

inline const cv::Scalar kHaze(206, 214, 222);

// Points are (x, up, z) on a straight road, and colours are red, green and blue.
class Painter {
 public:
  Painter(cv::Mat& picture, const Viewpoint& viewpoint) : picture_(picture), eye_(viewpoint) {}

  const Viewpoint& eye() const { return eye_; }
  cv::Point2d project(cv::Point3d point) const;
  // Convex, with at most eight corners.
  void face(std::initializer_list<cv::Point3d> corners, const cv::Scalar& colour);
  void ball(cv::Point3d centre, double radius, const cv::Scalar& colour);

 private:
  double depth(cv::Point3d point) const;

  cv::Mat& picture_;
  Viewpoint eye_;
};

// All that stands still: sky, hills, verges, trees and the road.
void paint_landscape(cv::Mat& picture, const Viewpoint& viewpoint, std::uint64_t seed);
void paint_vehicle(Painter& painter, const Vehicle& vehicle);

}  // namespace ldv::simulation
