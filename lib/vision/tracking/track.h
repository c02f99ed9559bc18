// A vehicle that is followed from frame to frame. Places are in pixels of the fine grid.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "vision/image/box.h"

namespace ldv::vision {

// Rightwards and downwards.
using Vector = std::complex<float>;

inline Vector centre_of(const Box& box) { return {box.x, box.y}; }
inline Vector foot_of(const Box& box) { return {box.x, box.y + kFoot * box.height}; }
inline Box shifted(const Box& box, Vector by) {
  return {box.x + by.real(), box.y + by.imag(), box.width, box.height};
}
// The cosine of the angle between two directions, or 0 if one is none.
inline float alignment(Vector a, Vector b) {
  return (a * std::conj(b)).real() / (std::abs(a * b) + 1e-9F);
}

struct Track {
  struct Step {
    double time = 0;
    Box box;
    Vector velocity;        // A second, less the camera's own sway.
    bool detected = false;  // The network found it there. Otherwise only optical flow says so.
    bool held = false;      // It found a vehicle there, but as a part of another.
  };

  int id = 0;
  // Never empty. All but the first have yet to be counted; so has that if the track is new.
  std::vector<Step> steps;
  bool is_new = true;
  int detections = 1;
  float chance = 0;     // That it is a vehicle,
  float crowding = 0;   // and as in VehicleMap.
  Vector heading;       // Its way of late, of no set length. Zero until it has been seen to move.
  double moved_at = 0;  // When it came to where it is.

  const Box& box() const { return steps.back().box; }
  bool has_moved() const { return heading != Vector(); }
  // Closer to others than in a parked row.
  bool is_packed() const { return crowding > 0.35F; }
  // In its own sizes a second.
  float speed() const { return std::abs(steps.back().velocity) / box().size(); }
};

}  // namespace ldv::vision
