// Compares a picture with the known looks of its view, cell by cell.
#pragma once

#include <span>

#include "vision/image/grid.h"
#include "vision/stills/look.h"
#include "vision/stills/pose.h"

namespace ldv::vision {

// Edge strengths are in levels per pixel at the usual exposure, over three cells by three.
struct Cues {
  CellMap edges;
  // What is left of the edges by the look that explains them best. Markings, trees and buildings
  // are in some look; a vehicle is in none, even if every look is of a jam.
  CellMap novelty;
  CellMap corners;     // The weaker of two directions: lane lines and glare have only one.
  CellMap darkening;   // Against the usual picture in this light, as under and behind a vehicle.
  CellMap change;      // Since the newest look, from 0 (none) to 1 (unrelated).
  float contrast = 0;  // The mean strength of the edges that are explained.
  float noise = 0;     // The novelty of a quiet cell, even if a jam fills most of the picture.
  // The picture shows the very jam of one of the looks: a standstill, or a copy from a cache. That
  // look would explain its vehicles away, so it was left out.
  bool same_jam = false;
};

// As Cues::change.
CellMap change_between(const Look& picture, const Look& other);

// `picture` has had `pose` undone. With no looks, no edge is novel.
Cues measure_cues(const Look& picture, Pose pose, std::span<const Look> looks);

}  // namespace ldv::vision
