// One camera's congestion sensor: pictures and notices in, findings out.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vision/sensor/finding.h"
#include "vision/sensor/state_dir.h"
#include "vision/stills/scene.h"
#include "vision/video/video_meter.h"

namespace ldv::vision {

// Pictures further apart than this are stills.
inline constexpr Time kLongestVideoStep = 2 * kSecond;

struct SensorRules {
  double interval = 5;  // Seconds between the findings of a video.
  double frozen_after = 600;
  double medium_threshold = 0.35;
  double high_threshold = 0.65;
};

std::string_view level_of(double value, const SensorRules& rules);
// Stretches a score so that the camera's clear-at and jam-at become 0 and 1.
double on_camera_scale(double score, const camera::Camera& camera);

// The parts of a view that are road, by the user's word.
struct Marking {
  std::vector<Zone> zones;
  LumaPlane mask;
  bool is_automatic = false;  // Each carriageway that is found is a zone.

  // From the path of a mask and the rest as text; any may be empty. Throws ldv::Error.
  static Marking read(const std::string& zones, const std::string& mask,
                      const std::string& distances = {});
};

// For one thread at a time. Each call appends what it finds, one finding for each zone.
class Sensor {
 public:
  // `model` may be null.
  Sensor(std::shared_ptr<const camera::Camera> camera, std::shared_ptr<const Model> model);

  // What has been learned is kept through all three.
  void set_camera(std::shared_ptr<const camera::Camera> camera) { camera_ = std::move(camera); }
  void set_rules(const SensorRules& rules) { rules_ = rules; }
  void set_marking(std::shared_ptr<const Marking> marking);

  void add_still(LumaView picture, Time time, Findings& found);
  // The camera has no newer still.
  void add_repeat(Time time, Findings& found);
  // In place of a still, or of all video for now.
  void add_fault(const Fault& fault, Time time, Findings& found);

  // Each frame of a video takes these steps. Most are not wanted, and need not even be decoded.
  bool begin_frame(Time time, Findings& found);
  void add_frame(LumaView picture);
  void add_damaged_frame(const Fault& fault);
  void end_frame(Findings& found);
  // Reports on the frames since the last finding, if there are any.
  void end_clip(Findings& found);
  // Forgets those frames instead, and what they showed, as after a seek.
  void drop_clip();
  // The frames that follow are of another video. Stills are not affected.
  void change_video(bool same_camera, Findings& found);

  // The newest findings, or what stands in for them until the first. Changes with revision().
  const Findings& latest() const { return latest_; }
  std::uint64_t revision() const { return revision_; }
  const Marking& marking() const { return *marking_; }
  // A coarse grid over the view, from 0 to 255 where it is surely road.
  LumaPlane road() const;
  // Those that have been found, with the measures of the newest findings that had any.
  const std::vector<Carriageway>& carriageways() const { return carriageways_; }
  const SensorRules& rules() const { return rules_; }
  // The traffic in the newest still or frame, and the vehicles that have stopped.
  std::vector<SeenVehicle> vehicles() const;
  std::vector<Box> stopped() const;

  // Unlearns everything.
  void forget();
  std::string save() const;
  // Throws ldv::Error.
  void load(std::string_view state);

 private:
  struct Clip {
    Time frame_time = 0;
    Time due = 0;
    bool unreported = true;
    bool reported = false;
  };

  void close_clip();
  VideoMeter& video();
  void report_video(Findings& found);
  std::optional<Verdict> frozen(Time time) const;
  void show(const Verdict& verdict, Time time);
  void report(const Verdict& verdict, Time time, Findings& found);
  Measure rescaled(Measure measure) const;
  Measure with_carriageway(Measure measure, const Zone* zone) const;

  std::shared_ptr<const camera::Camera> camera_;
  std::shared_ptr<const Model> model_;
  SensorRules rules_;
  std::shared_ptr<const Marking> marking_;
  Scene scene_;
  std::unique_ptr<VideoMeter> video_;  // A camera of stills never needs it.
  std::optional<Clip> clip_;
  std::optional<Time> changed_at_;  // When the last new picture came.
  std::int64_t seq_ = 0;
  Findings latest_;
  std::vector<Carriageway> carriageways_;
  std::vector<SeenVehicle> still_vehicles_;
  std::uint64_t revision_ = 0;
};

}  // namespace ldv::vision
