#include "vision/tracking/perspective.h"

#include <opencv2/core.hpp>

namespace ldv::vision {

void Perspective::add(const Box& box) {
  const std::array<double, 4> terms = {1, box.x, box.y, box.size()};
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_.at(i) += terms.at(i / 4) * terms.at(i % 4);
}

void Perspective::fade(float kept) {
  for (double& sum : sums_) sum *= kept;
}

Vector Perspective::nearer() const {
  constexpr double kLeastSpread = 8;    // Pixels. One lane says nothing of sizes to its sides.
  constexpr float kLeastGrowth = 0.4F;  // Of the mean size, over the picture's height.
  const cv::Matx34d sums(sums_.data());
  const double count = sums(0, 0);
  if (count < 1) return {};
  const double ridge = count * kLeastSpread * kLeastSpread;
  const cv::Matx31d plane = (sums.get_minor<3, 3>(0, 0) + cv::Matx33d::diag({0, ridge, ridge}))
                                .solve(sums.col(3), cv::DECOMP_LU);
  const Vector growth(static_cast<float>(plane(1)), static_cast<float>(plane(2)));
  return std::abs(growth) * kFineHeight * count > kLeastGrowth * sums(0, 3) ? growth : Vector();
}

void Perspective::load(ArchiveReader& archive) {
  for (double& sum : sums_) sum = archive.get(-1e18, 1e18);
}

}  // namespace ldv::vision
