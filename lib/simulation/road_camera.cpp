#include "simulation/road_camera.h"

#include <opencv2/imgproc.hpp>

#include "simulation/painter.h"

namespace ldv::simulation {
namespace {

constexpr double kNearestVehicle = 14;
constexpr double kFarthestVehicle = 380;
constexpr double kNoise = 2;      // Grey levels.
constexpr int kNoiseShifts = 64;  // Each picture's noise is a window on one larger sheet.

}  // namespace

struct RoadCamera::Film {
  explicit Film(std::uint64_t first_seed) : seed(first_seed), viewpoint(seed), random(seed + 1) {}

  void prepare(cv::Size size) {
    landscape.create(size, CV_8UC3);
    paint_landscape(landscape, viewpoint, seed);
    cv::Mat noise(size + cv::Size(kNoiseShifts, kNoiseShifts), CV_8S);
    random.fill(noise, cv::RNG::NORMAL, 0, kNoise);
    cv::Mat(cv::max(noise, 0)).convertTo(brighter, CV_8U);
    cv::Mat(cv::min(noise, 0)).convertTo(darker, CV_8U, -1);
  }

  void develop(const I420Picture& picture) {
    cv::cvtColor(scene, yuv, cv::COLOR_RGB2YUV_I420);
    const cv::Size size(picture.width, picture.height);
    const int shift = random.uniform(0, kNoiseShifts * kNoiseShifts);
    const cv::Rect window({shift % kNoiseShifts, shift / kNoiseShifts}, size);
    cv::Mat luma(size, CV_8U, picture.planes[0], picture.strides[0]);
    cv::add(yuv(cv::Rect({}, size)), brighter(window), luma);
    cv::subtract(luma, darker(window), luma);

    const cv::Size half = scene.size() / 2;
    for (int i = 1; i <= 2; ++i) {
      cv::Mat(half, CV_8U, yuv.ptr(scene.rows) + (i - 1) * half.area())
          .copyTo(cv::Mat(half, CV_8U, picture.planes.at(i), picture.strides.at(i)));
    }
  }

  std::uint64_t seed;
  Viewpoint viewpoint;
  cv::RNG random;
  cv::Mat landscape;
  cv::Mat brighter;
  cv::Mat darker;
  cv::Mat scene;
  cv::Mat yuv;
};

RoadCamera::RoadCamera(std::uint64_t seed) : road_(seed), film_(std::make_unique<Film>(seed)) {}

RoadCamera::~RoadCamera() = default;

void RoadCamera::shoot(const I420Picture& picture) {
  const cv::Size even((picture.width + 1) / 2 * 2, (picture.height + 1) / 2 * 2);
  if (film_->landscape.size() != even) film_->prepare(even);
  film_->landscape.copyTo(film_->scene);
  Painter painter(film_->scene, film_->viewpoint);
  for (const Vehicle& vehicle : road_.vehicles(kNearestVehicle, kFarthestVehicle)) {
    paint_vehicle(painter, vehicle);
  }
  film_->develop(picture);
}

}  // namespace ldv::simulation
