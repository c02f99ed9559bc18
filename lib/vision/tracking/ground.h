// The road's surface within a zone whose sides have known lengths.
#pragma once

#include <array>

#include "vision/image/zones.h"
#include "vision/tracking/track.h"

namespace ldv::vision {

class Ground {
 public:
  // The zone has four corners and its `distances`. Four lengths leave the angles open, so they are
  // taken to be the squarest: those of a rectangle, if opposite sides are equal.
  explicit Ground(const Zone& zone);

  // In metres, for a place in the zone.
  Vector locate(Vector place) const;
  // In metres a second, of a vehicle whose centre moves so in the picture.
  Vector velocity(const Track::Step& step) const;

 private:
  std::array<double, 9> homography_{};
};

}  // namespace ldv::vision
