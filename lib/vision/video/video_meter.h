// Measures congestion in one camera's video, from frame differences and the scene's own checks.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "vision/image/grid.h"
#include "vision/sensor/finding.h"
#include "vision/stills/scene.h"
#include "vision/video/frame_history.h"
#include "vision/video/road_memory.h"
#include "vision/video/video_score.h"

namespace ldv::vision {

// Times are in seconds, and rise within a clip.
class VideoMeter {
 public:
  // `model` may be null. `mask` is non-zero on the road, or empty.
  VideoMeter(std::shared_ptr<const Model> model, const std::vector<Zone>& zones, LumaView mask);
  void mark(const std::vector<Zone>& zones, LumaView mask);

  bool wants(double time) const { return history_.wants(time); }
  // Returns whether latest() has changed. `scene` is shown a frame every few seconds.
  bool add(LumaView picture, double time, Scene& scene);
  // A frame that could not be decoded.
  void add_fault(const Fault& fault) { fault_ = fault; }
  // Whether the newest frame equals the one before it.
  bool repeats() const { return history_.repeats(); }

  // The last few seconds, as last measured.
  const Verdict& latest() const { return latest_; }
  // The mean over the time since the last call.
  Verdict conclude(double time, Scene& scene);
  // The frames that follow do not continue those so far. What was learned stays.
  void end_clip();

  RoadMemory& memory() { return memory_; }
  const RoadMemory& memory() const { return memory_; }

 private:
  void look(double time, bool crowded, Scene& scene);
  bool has_enough() const;
  void measure(double time, Scene& scene);
  void leave_view(const std::string& detail);
  void count_latest(double time);

  std::shared_ptr<const Model> model_;
  std::vector<Region> regions_;
  FrameHistory history_;
  RoadMemory memory_;
  std::optional<Observation> look_;  // The scene's last one in this clip.
  std::optional<Fault> fault_;       // Unless a good frame has come since.
  double looked_at_ = 0;
  std::optional<double> measured_at_;
  bool fresh_ = false;  // Frames have come since then.
  Verdict latest_;

  // Of the measures since the last conclusion, each weighted by the seconds that it stands for.
  std::vector<Measure> sums_;
  double weight_ = 0;
  double counted_until_ = 0;
};

}  // namespace ldv::vision
