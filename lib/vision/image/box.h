// A vehicle's place in a picture.
#pragma once

#include <algorithm>
#include <cmath>

#include "vision/image/grid.h"

namespace ldv::vision {

// Its centre and its sides, in pixels of the fine grid.
struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  float area() const { return width * height; }
  float size() const { return std::sqrt(area()); }
  // The cell that its centre lies in, or the nearest.
  std::size_t cell() const {
    return cell_at(std::clamp(static_cast<int>(x) / 4, 0, kCellColumns - 1),
                   std::clamp(static_cast<int>(y) / 4, 0, kCellRows - 1));
  }

  bool operator==(const Box&) const = default;
};

// The id is the same for as long as a vehicle is followed in video, and 0 in stills.
struct SeenVehicle {
  Box box;
  int id = 0;
};

// A vehicle meets the road about this share of its height below its centre.
inline constexpr float kFoot = 0.4F;

// Whether it stands on one of the cells that are 1.
inline bool stands_in(const CellMap& region, Box box) {
  box.y += kFoot * box.height;
  return region[box.cell()] > 0;
}

inline float shared_area(const Box& a, const Box& b) {
  const auto shared = [](float apart, float first, float second) {
    return std::clamp((first + second) / 2 - std::abs(apart), 0.0F, std::min(first, second));
  };
  return shared(a.x - b.x, a.width, b.width) * shared(a.y - b.y, a.height, b.height);
}

// Intersection over union.
inline float overlap(const Box& a, const Box& b) {
  const float shared = shared_area(a, b);
  return shared / (a.area() + b.area() - shared);
}

// The box that lies `share` of the way from one to the other.
inline Box between(const Box& from, const Box& to, float share) {
  return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share),
          std::lerp(from.width, to.width, share), std::lerp(from.height, to.height, share)};
}

}  // namespace ldv::vision
