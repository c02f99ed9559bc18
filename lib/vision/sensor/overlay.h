// Draws the sensor's findings as translucent patches, to be blended over a picture.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vision/image/luma.h"
#include "vision/image/zones.h"

namespace ldv::vision {

struct Annotation {
  struct Source {
    std::string name;  // For its label. It may be empty.
    std::string status;
    std::string level;
    std::optional<double> value;
    std::vector<Point> polygon;  // Empty for a whole view.
    Point heading;               // Of a carriageway's traffic, if that is known.

    bool operator==(const Source&) const = default;
  };

  std::vector<Source> sources;
  std::vector<Source> carriageways;
  std::vector<std::vector<Point>> stopped;  // The outline of each stopped vehicle.
  LumaPlane road;  // A coarse grid, 255 where it is surely road. It may be empty.

  bool operator==(const Annotation& other) const;
};

// Packed rows of 0xAARRGGBB. The colours are not multiplied by alpha.
struct Patch {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> argb;
};

// For a picture of this size, in the order in which to blend them. None is empty or sticks out.
std::vector<Patch> draw_annotation(const Annotation& annotation, int width, int height);

}  // namespace ldv::vision
