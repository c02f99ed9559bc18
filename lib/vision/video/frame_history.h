// The last few seconds of a video, as small frames that keep detail and lose the lighting.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "vision/image/luma.h"
#include "vision/image/vehicle_map.h"

namespace ldv::vision {

inline constexpr int kMotionWidth = 128;
inline constexpr int kMotionHeight = 96;
inline constexpr std::size_t kMotionPixels = std::size_t{kMotionWidth} * kMotionHeight;
inline constexpr std::uint8_t kNoDetail = 128;  // A pixel that equals its surroundings.
inline constexpr double kSampleStep = 0.2;      // Seconds between frames, where the video has them.
inline constexpr double kHistorySpan = 4.95;    // Seconds: 25 frames.

// Evenly spaced frames of one unbroken shot, oldest first.
struct Shot {
  std::vector<const std::uint8_t*> frames;
  std::vector<LumaView> pictures;           // The same frames, with their lighting.
  std::vector<const VehicleMap*> vehicles;  // Null for those that were not looked at.
  double step = kSampleStep;                // Mean seconds between them.
};

class FrameHistory {
 public:
  // Whether a frame at `time` is far enough from the last one to be worth adding.
  bool wants(double time) const;
  // `picture` has any size. Times must rise.
  void add(LumaView picture, double time);
  // The newest frame, no larger than the fine grid. There must be one.
  LumaView newest() const { return samples_.back().picture.view(); }
  // What the network has found in it.
  void note(std::unique_ptr<VehicleMap> found) { samples_.back().vehicles = std::move(found); }
  void clear() { samples_.clear(); }

  std::size_t size() const { return samples_.size(); }
  // Seconds from the oldest frame to the newest.
  double span() const;
  // Whether the newest frame equals the one before it.
  bool repeats() const { return samples_.size() > 1 && samples_.back().change == 0; }
  // The longest stretch without a cut, less the repeats that pad a slow camera's stream to a
  // higher rate. It is valid until the next change.
  Shot shot() const;

 private:
  struct Sample {
    std::vector<std::uint8_t> detail;
    LumaPlane picture;
    std::unique_ptr<VehicleMap> vehicles;
    double time = 0;
    double change = 0;  // Mean distance from the sample before, in grey levels.
  };

  double usual_change() const;
  bool is_padded(double least_change) const;

  std::deque<Sample> samples_;
};

}  // namespace ldv::vision
