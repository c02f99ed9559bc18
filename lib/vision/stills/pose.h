// How a picture lies against its view: a camera sways, and returns to a preset only roughly.
#pragma once

#include "vision/image/grid.h"

namespace ldv::vision {

// In pixels: what lies at (x, y) in the view lies at (x + shift.x, y + shift.y) in the picture.
struct Shift {
  int x = 0;
  int y = 0;
};

struct Pose {
  static constexpr int kMaxZoom = 8;
  static constexpr int kMaxShift = 16;

  int zoom = 0;  // About the centre, in steps of 2 %. It is undone before the shift.
  Shift shift;
};

// Lines a picture up with its view, repeating the border where it has nothing to show.
Pixels undo_pose(const Pixels& picture, Pose pose);

// The same for a map of the picture, to the nearest cell.
CellMap undo_pose(const CellMap& cells, Pose pose);

// Sets to 0 the cells of a lined-up picture in which the border was repeated.
void clear_unseen(CellMap& cells, Pose pose);

// A map of the view, as it lies on the picture.
CellMap apply_pose(const CellMap& cells, Pose pose);

}  // namespace ldv::vision
