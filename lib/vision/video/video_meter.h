// Measures congestion in one camera's video, from frame differences and the scene's own checks.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "vision/image/grid.h"
#include "vision/sensor/finding.h"
#include "vision/stills/scene.h"
#include "vision/tracking/traffic_meter.h"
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

  bool wants(double time) const;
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

  const RoadMemory& memory() const { return memory_; }
  // Those that have been found, each with that measure.
  std::vector<Carriageway> carriageways(const Measure& measure) const;
  // Those on the road, where they will be at `time`; and the ones that have stopped.
  std::vector<SeenVehicle> vehicles(double time) const;
  std::vector<Box> stopped() const;

  void save(ArchiveWriter& archive) const;
  // State of the first release comes without the traffic. Throws ldv::Error.
  void load(ArchiveReader& archive, bool with_traffic);

 private:
  // Of some measures, each weighted by the seconds that it stands for.
  class Mean {
   public:
    void add(const Measure& measure, double seconds);
    // Leaves a measure as it is if none was added.
    void apply_to(Measure& measure) const;

   private:
    Measure sums_{.motion = 0};
    double seconds_ = 0;
  };

  void score(const Shot& shot, const MotionMap& map);
  void forget_view();
  void restart();
  void look(double time, bool crowded, Scene& scene);
  bool has_enough() const;
  void measure(double time, Scene& scene);
  void leave_view(const std::string& detail);
  void count_latest(double time);

  std::shared_ptr<const Model> model_;
  std::vector<Region> regions_;
  bool has_zones_ = false;
  Region whole_;                         // The mask alone.
  std::optional<TrafficMeter> traffic_;  // It needs a model.
  std::optional<double> sampled_at_;     // If the last frame that was taken went into the history.
  FrameHistory history_;
  RoadMemory memory_;
  double watched_ = 0;               // Seconds of video of this view.
  std::optional<Observation> look_;  // The scene's last one in this clip.
  std::optional<Fault> fault_;       // Unless a good frame has come since.
  double looked_at_ = 0;
  std::optional<double> measured_at_;
  bool fresh_ = false;  // Frames have come since then.
  Verdict latest_;

  // Since the last conclusion.
  std::vector<Mean> zone_means_;
  std::map<std::string_view, Mean> carriageway_means_;
  double counted_until_ = 0;
};

}  // namespace ldv::vision
