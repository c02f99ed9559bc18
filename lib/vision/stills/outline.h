// Measures how alike two pictures are, whatever their light, and how far one is shifted.
#pragma once

#include "vision/image/grid.h"
#include "vision/stills/look.h"
#include "vision/stills/pose.h"

namespace ldv::vision {

// In cells, each way.
struct Reach {
  int columns = 0;
  int rows = 0;
};

struct Match {
  float likeness = 0;  // A correlation: about 0.1 for two views, and 0.3 to 0.8 for one.
  Shift shift;
};

// Which way a picture's edges run, whatever their strength, so that it outlasts a change of light.
class Outline {
 public:
  explicit Outline(const Look& look);

  // The best match within a cell of `guess`, and within `reach` of no shift. The likeness is 0 if
  // a better one lies just beyond.
  Match match_near(const Outline& reference, Shift guess) const;
  Match match(const Outline& reference, Reach reach) const;

 private:
  float likeness(const Outline& reference, int columns, int rows) const;
  Match refine(const Outline& reference, int columns, int rows) const;

  CellMap x_{};
  CellMap y_{};
  float length_ = 0;
};

}  // namespace ldv::vision
