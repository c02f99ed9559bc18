#include <cmath>
#include <opencv2/imgproc.hpp>

#include "simulation/painter.h"

namespace ldv::simulation {
namespace {

constexpr double kNear = 12;
constexpr double kFar = 700;
constexpr double kEdge = kMedianWidth / 2 + kLanes * kLaneWidth;
constexpr double kShoulder = 2.5;

void paint_sky_and_ground(cv::Mat& picture, int horizon, cv::RNG& random) {
  const cv::Scalar sky(150, 182, 222);
  const cv::Scalar grass(random.uniform(78, 112), random.uniform(104, 122), 66);
  for (int y = 0; y < picture.rows; ++y) {
    const double away = std::abs(y - horizon) / static_cast<double>(picture.rows);
    const double clear = 1 - std::exp(-away * (y < horizon ? 5 : 22));
    picture.row(y) = (y < horizon ? sky : grass) * clear + kHaze * (1 - clear);
  }
  const double phase = random.uniform(0.0, 6.0);
  for (int x = 0; x < picture.cols; ++x) {
    const double along = phase + 4.0 * x / picture.rows;
    const double rise = 0.03 + 0.017 * std::sin(along) + 0.008 * std::sin(2.7 * along);
    cv::line(picture, {x, horizon - cvRound(rise * picture.rows)}, {x, horizon}, {164, 181, 190});
  }
}

// Pieces grow with distance, so that bends are smooth and far ones few.
void paint_band(Painter& painter, double left, double right, double up, const cv::Scalar& colour) {
  for (double far = kFar; far > kNear; far /= 1.04) {
    const double near = far / 1.06;
    painter.face({{left, up, near}, {right, up, near}, {right, up, far}, {left, up, far}}, colour);
  }
}

void paint_road(Painter& painter, cv::RNG& random) {
  const double grey = random.uniform(104, 132);
  const cv::Scalar white(214, 214, 208);
  paint_band(painter, -kEdge - kShoulder, kEdge + kShoulder, 0, {grey + 14, grey + 12, grey + 8});
  for (const double side : {-1.0, 1.0}) {
    paint_band(painter, side * kMedianWidth / 2, side * kEdge, 0, {grey, grey, grey + 3});
    for (int line = 0; line <= kLanes; ++line) {
      const double x = side * (kMedianWidth / 2 + line * kLaneWidth);
      if (line == 0 || line == kLanes) {
        paint_band(painter, x - 0.04, x + 0.04, 0, white);
        continue;
      }
      for (int dash = 1; dash < 16; ++dash) {
        const double z = 12.0 * dash;
        const double fade = std::exp(-z / 90);  // A line is never drawn thinner than a pixel.
        painter.face(
            {{x - 0.03, 0, z}, {x + 0.03, 0, z}, {x + 0.03, 0, z + 3}, {x - 0.03, 0, z + 3}},
            white * fade + cv::Scalar::all(grey + 12) * (1 - fade));
      }
    }
  }
  paint_band(painter, -0.4, 0.4, 0, cv::Scalar::all(grey - 26));
  paint_band(painter, -0.2, 0.2, 0.7, {176, 174, 166});
}

void paint_trees(Painter& painter, cv::RNG& random) {
  for (int row = 150; row > 0; --row) {
    const double z = 30 + 0.025 * row * row;
    const double side = random.uniform(0, 2) == 0 ? -1 : 1;
    const double x = side * (kEdge + kShoulder + 7 + random.uniform(0.0, 10 + z / 3));
    const double size = random.uniform(2.0, 3.4);
    const cv::Scalar leaves(random.uniform(44, 70), random.uniform(78, 100), 48);
    painter.face({{x - 0.2, 0, z}, {x + 0.2, 0, z}, {x + 0.2, size, z}, {x - 0.2, size, z}},
                 {70, 58, 44});
    for (int clump = 0; clump < 14; ++clump) {
      const double across = random.uniform(-0.6, 0.6);
      const double up = 1 + clump / 14.0;
      painter.ball({x + across * size, up * size, z}, size * random.uniform(0.3, 0.5),
                   leaves * (0.25 + 0.5 * up));
    }
  }
}

void add_mottling(cv::Mat& ground, cv::RNG& random) {
  cv::Mat patches(45, 60, CV_32F);
  random.fill(patches, cv::RNG::NORMAL, 0, 2);
  cv::resize(patches, patches, ground.size(), 0, 0, cv::INTER_CUBIC);
  cv::cvtColor(patches, patches, cv::COLOR_GRAY2RGB);
  cv::add(ground, patches, ground, cv::noArray(), CV_8U);
}

}  // namespace

void paint_landscape(cv::Mat& picture, const Viewpoint& viewpoint, std::uint64_t seed) {
  cv::RNG random(seed * 0xD1342543DE82EF95 + 2);
  Painter painter(picture, viewpoint);
  const int horizon = cvRound(picture.rows * (0.5 - viewpoint.zoom * std::tan(viewpoint.pitch)));
  paint_sky_and_ground(picture, horizon, random);
  paint_road(painter, random);
  paint_trees(painter, random);
  cv::Mat ground = picture.rowRange(horizon, picture.rows);
  add_mottling(ground, random);
  const int letter = picture.rows / 40;
  cv::putText(picture, "SIMULATED", {letter, 2 * letter}, cv::FONT_HERSHEY_SIMPLEX, letter / 22.0,
              cv::Scalar::all(250), std::max(letter / 10, 1), cv::LINE_AA);
}

}  // namespace ldv::simulation
