// The parts of a view that the user has marked as road: named polygons, and a mask.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "vision/image/luma.h"

namespace ldv::vision {

// From 0 to 1, rightwards and downwards.
struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

struct Zone {
  std::string name;
  std::vector<Point> polygon;
  std::vector<double>
      distances;  // Of its four sides, from its first corner on, in metres; or none.
};

// Whether the text asks for a zone for each carriageway that is found.
bool is_automatic(std::string_view zones);

// Reads "north:x,y,x,y,x,y;south:...". Blank text has no zones, nor has "auto". `distances` is
// as in "north:7,50,7,50;south:...". Throws ldv::Error.
std::vector<Zone> parse_zones(std::string_view text, std::string_view distances = {});

// Reads a picture in which non-zero is road, as a plane of 0 and 1 of at most 320 by 240.
// Throws ldv::Error.
LumaPlane load_mask(const std::filesystem::path& file);

// A grid of 0 and 1: the cells that lie mostly inside. A shape too small for that still gets one.
LumaPlane rasterise(const Zone& zone, int width, int height);
LumaPlane rasterise(LumaView mask, int width, int height);

}  // namespace ldv::vision
