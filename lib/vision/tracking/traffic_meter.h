// What following the vehicles tells of one camera's video: its carriageways, counts and stops.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "vision/image/model.h"
#include "vision/sensor/finding.h"
#include "vision/stills/regions.h"
#include "vision/tracking/counter.h"
#include "vision/tracking/stops.h"
#include "vision/video/road_memory.h"

namespace ldv::vision {

class TrafficMeter {
 public:
  explicit TrafficMeter(std::shared_ptr<const Model> model) : model_(std::move(model)) {}
  // `mask` is non-zero on the road, or empty.
  void mark(const std::vector<Zone>& zones, LumaView mask);

  // `picture` has any size. The network is spared a frame that is `in_between` two of a shot.
  // Returns what it has found, if it looked.
  std::unique_ptr<VehicleMap> add(LumaView picture, double time, bool in_between);
  // Counts the frames since the last call. `road` tells parked vehicles from waiting ones.
  void count(const RoadMemory& road);

  const std::vector<Stream>& streams() const { return directions_.streams(); }
  // Both fill in what has been counted since the last restart, for a zone or for a stream.
  void describe(std::size_t zone, Measure& measure) const;
  void describe(const Stream& stream, Measure& measure) const;
  void restart();

  // Those on the road, where they will be at `time`.
  std::vector<SeenVehicle> vehicles(double time, const RoadMemory& road) const;
  std::vector<Box> stopped() const;

  // The frames that follow do not continue those so far.
  void end_clip();
  // The camera shows another view.
  void forget();
  std::string save() const;
  void load(std::string_view bytes);

 private:
  std::shared_ptr<const Model> model_;
  Regions zones_{{}, {}};
  Regions whole_{{}, {}};  // The mask alone.
  Tracker tracker_;
  std::optional<double> searched_at_;
  DirectionMap directions_;
  Stops stops_;
  std::vector<VehicleCounter> zone_counters_;
  std::map<std::string_view, VehicleCounter> stream_counters_;
};

}  // namespace ldv::vision
