// Learns in which direction of a view vehicles grow, which is towards the camera.
#pragma once

#include <array>

#include "core/archive.h"
#include "vision/tracking/track.h"

namespace ldv::vision {

class Perspective {
 public:
  void add(const Box& box);
  // Keeps that share of what was learned.
  void fade(float kept);

  // Zero if vehicles are much the same size everywhere, as from straight above.
  Vector nearer() const;

  void save(ArchiveWriter& archive) const { archive.put(sums_); }
  void load(ArchiveReader& archive);

 private:
  // Of the products of (1, x, y) and (1, x, y, size), for a plane of least squares.
  std::array<double, 12> sums_{};
};

}  // namespace ldv::vision
