// Decides whether two pictures show the same view, and how far it has slipped between them.
#pragma once

#include "vision/grid.h"
#include "vision/look.h"

namespace ldv::vision {

// In pixels: what lies at (x, y) in the reference lies at (x + shift.x, y + shift.y) here.
struct Shift {
  int x = 0;
  int y = 0;
};

struct Match {
  float likeness = 0;  // A correlation: about 0.1 for two views, and 0.3 to 0.8 for one.
  Shift shift;
};

// Which way a picture's edges run, whatever their strength, so that it outlasts a change of light.
class Outline {
 public:
  explicit Outline(const Look& look);

  // The best match within a cell of `guess`. Its likeness is 0 if a better one may lie beyond.
  Match match_near(const Outline& reference, Shift guess) const;
  // The best match with any shift that still counts as the same view: about 8 % of the picture.
  Match match(const Outline& reference) const;

 private:
  float likeness(const Outline& reference, int columns, int rows) const;
  Match refine(const Outline& reference, int columns, int rows) const;

  CellMap x_{};
  CellMap y_{};
  float length_ = 0;
};

// Undoes a shift, repeating the border where the picture has nothing to show.
Pixels undo_shift(const Pixels& pixels, Shift shift);

}  // namespace ldv::vision
