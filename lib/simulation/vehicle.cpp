#include <array>

#include "simulation/painter.h"

namespace ldv::simulation {
namespace {

const cv::Scalar kGlass(36, 46, 58);
const cv::Scalar kShadow(40, 41, 46);

// Mostly white, silver and black, as on any road.
cv::Scalar paint_of(std::uint64_t looks) {
  static const std::array<cv::Scalar, 12> paints = {{{238, 238, 236},
                                                     {228, 228, 222},
                                                     {240, 240, 244},
                                                     {186, 190, 196},
                                                     {170, 174, 180},
                                                     {92, 96, 102},
                                                     {44, 45, 50},
                                                     {34, 35, 38},
                                                     {176, 38, 36},
                                                     {40, 72, 150},
                                                     {52, 64, 92},
                                                     {206, 186, 140}}};
  return paints.at(looks % paints.size());
}

// A box round the vehicle's middle line, whose top may be shorter and narrower than its bottom.
struct Block {
  double half_width;
  double bottom;
  double top;
  double rear;  // Metres ahead of the vehicle's middle, as is `front`.
  double front;
  double taper = 0;
};

void paint_block(Painter& painter, const Vehicle& vehicle, const Block& block,
                 const cv::Scalar& sides, const cv::Scalar& roof) {
  const double near = vehicle.z + (vehicle.oncoming ? -block.front : block.rear);
  const double far = near + block.front - block.rear;
  const auto corner = [&](double side, bool top, bool is_far) -> cv::Point3d {
    const double taper = top ? block.taper : 0;
    return {vehicle.x + side * (block.half_width - taper / 3), top ? block.top : block.bottom,
            is_far ? far - taper : near + taper};
  };
  const double side = vehicle.x > painter.eye().x ? -1 : 1;
  painter.face({corner(side, false, false), corner(side, false, true), corner(side, true, true),
                corner(side, true, false)},
               sides * 0.62);
  painter.face({corner(-1, false, false), corner(1, false, false), corner(1, true, false),
                corner(-1, true, false)},
               sides * 0.8);
  painter.face({corner(-1, true, false), corner(1, true, false), corner(1, true, true),
                corner(-1, true, true)},
               roof);
}

void paint_shadow(Painter& painter, const Vehicle& vehicle, double half_width, double half_length) {
  const double left = vehicle.x - half_width;
  const double right = vehicle.x + half_width + 0.35;
  const double near = vehicle.z - half_length - 0.3;
  const double far = vehicle.z + half_length;
  painter.face({{left, 0, near}, {right, 0, near}, {right, 0, far}, {left, 0, far}}, kShadow);
}

void paint_lamps(Painter& painter, const Vehicle& vehicle, double half_width, double half_length) {
  const cv::Scalar colour = vehicle.oncoming ? cv::Scalar(250, 248, 226) : cv::Scalar(206, 40, 34);
  for (const double side : {-1.0, 1.0}) {
    painter.ball({vehicle.x + side * (half_width - 0.25), 0.7, vehicle.z - half_length}, 0.1,
                 colour);
  }
}

void paint_lorry(Painter& painter, const Vehicle& vehicle, const cv::Scalar& paint) {
  const cv::Scalar load = paint_of(vehicle.looks / 16 % 5);
  const auto paint_load = [&] {
    paint_block(painter, vehicle, {1.2, 0.9, 3.2, -3, 1.3}, load, load);
  };
  paint_shadow(painter, vehicle, 1.2, 3);
  if (vehicle.oncoming) paint_load();
  paint_block(painter, vehicle, {1.1, 0.35, 1.5, 1.4, 3}, paint, paint);
  paint_block(painter, vehicle, {1.1, 1.5, 2.4, 1.4, 3, 0.15}, kGlass, paint);
  if (!vehicle.oncoming) paint_load();
  paint_lamps(painter, vehicle, 1.1, 3);
}

}  // namespace

void paint_vehicle(Painter& painter, const Vehicle& vehicle) {
  const cv::Scalar paint = paint_of(vehicle.looks);
  if (vehicle.kind == Vehicle::Kind::kLorry) {
    paint_lorry(painter, vehicle, paint);
    return;
  }
  const bool van = vehicle.kind == Vehicle::Kind::kVan;
  const double half_width = van ? 0.98 : 0.88;
  const double half_length = van ? 2.5 : 2.2;
  const double waist = van ? 1.3 : 0.9;
  paint_shadow(painter, vehicle, half_width, half_length);
  paint_block(painter, vehicle, {half_width, 0.3, waist, -half_length, half_length}, paint, paint);
  const Block cabin =
      van ? Block{0.94, waist, 2, -2.5, 1.6, 0.25} : Block{0.82, waist, 1.45, -1.7, 1.1, 0.55};
  paint_block(painter, vehicle, cabin, kGlass, paint);
  paint_lamps(painter, vehicle, half_width, half_length);
}

}  // namespace ldv::simulation
