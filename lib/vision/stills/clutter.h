// A guess, from one picture and no history, at whether a road is packed with vehicles. It is the
// only cue when watching begins during a standstill, and it errs towards no.
#pragma once

#include "vision/image/grid.h"
#include "vision/image/luma.h"

namespace ldv::vision {

// 1 in the cells that have strong edges in two directions, far more so than most of the picture.
// Lane lines and barriers run one way, foliage is fainter, and a street is busy all over.
CellMap find_clutter(const Pixels& pixels);

// From 0 to 1: how surely a large patch of `region` is a queue. `region` is a grid of any size
// over the picture, non-zero inside.
double chance_of_queue(const CellMap& clutter, LumaView region);

}  // namespace ldv::vision
