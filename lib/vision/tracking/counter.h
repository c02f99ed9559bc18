// Counts the vehicles in one part of a view, and how many pass through it and how fast.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "vision/image/grid.h"
#include "vision/sensor/finding.h"
#include "vision/tracking/directions.h"
#include "vision/tracking/ground.h"

namespace ldv::vision {

class VehicleCounter {
 public:
  explicit VehicleCounter(std::optional<Ground> ground = {}) : ground_(ground) {}

  // `passage` has no parked vehicles, and `region` is 1 inside. Unless `only` is null, vehicles
  // of other streams are left out.
  void add(const Passage& passage, const DirectionMap& directions, const CellMap& region,
           const Stream* only = nullptr);
  // Fills in the vehicles, the flow and the speed since the last restart, where they can be known.
  void describe(Measure& measure) const;
  void restart();
  void forget() { crossings_.clear(); }

 private:
  // How many vehicles of a stream have crossed each of some evenly spaced lines.
  struct Crossings {
    static constexpr std::size_t kLines = 50;

    void add(float from, float to);
    double count() const;

    std::array<float, kLines> lately{};  // Since the last restart.
    std::array<float, kLines> usually{};
  };

  void add_detection(const Track& track, const Box& box);
  void add_speed(const Track& track, const CellMap& region);

  std::optional<Ground> ground_;
  std::map<std::string_view, Crossings> crossings_;
  struct Totals {
    double seconds = 0;
    int frames = 0;
    int searches = 0;
    int detections = 0;
    int followed = 0;  // Those of vehicles that were found again,
    int near = 0;      // and of ones that are large enough to be told apart.
    std::vector<float> speeds;
  } totals_;
};

}  // namespace ldv::vision
