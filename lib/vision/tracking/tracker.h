// Follows vehicles through a clip. Optical flow carries each from frame to frame, and the network,
// which looks less often, corrects its box and finds new ones.
#pragma once

#include <vector>

#include "vision/image/detections.h"
#include "vision/tracking/flow.h"
#include "vision/tracking/track.h"

namespace ldv::vision {

// Seconds between frames. Beyond it, one vehicle is taken for another.
inline constexpr double kLongestTrackedStep = 0.45;

// The tracks of some seconds of video, with those that ended in them.
struct Passage {
  std::vector<Track> tracks;
  double seconds = 0;
  int frames = 0;
  int searches = 0;  // The frames that the network looked at.
};

class Tracker {
 public:
  // `frame` is on the fine grid, and `time` rises. `found` is null if the network did not look.
  void add(LumaView frame, double time, const VehicleMap* found);

  // Those in view.
  std::vector<const Track*> tracks() const;
  // How far the scenery moved with the last frame.
  Vector sway() const { return sway_; }
  // All since the last call.
  Passage take();
  // Forgets them all, and frees the frames.
  void end_clip();

 private:
  struct Followed {
    Track track;
    Vector rest;    // Where it was at `moved_at`,
    Vector flowed;  // and how far optical flow has carried it since.
    float first_size = 0;
    int misses = 0;
    int losses = 0;
    int holds = 0;
  };

  void advance(double time);
  void correct(const VehicleMap& found, double time);
  void hold_merged(const VehicleMap& found);
  void end_lost_tracks();

  FramePair frames_;
  std::optional<double> time_;
  Vector sway_;
  std::vector<Followed> followed_;
  Passage passage_;
  int last_id_ = 0;
};

}  // namespace ldv::vision
