// Finds vehicles that stand while the traffic beside them flows.
//
// A vehicle that has come to rest is remembered by its place and its look, not by its track. So it
// outlasts a lorry that hides it, and the pause between two samples of a stream.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "vision/image/luma.h"
#include "vision/tracking/directions.h"

namespace ldv::vision {

class Stops {
 public:
  // For each frame that the network has looked at. It is on the fine grid.
  void update(LumaView frame, double time, const Tracker& tracker, const DirectionMap& directions);
  // The scenery has moved.
  void shift(Vector by);

  // The seconds of the one that has stood longest among those that are `wanted`, or 0.
  double longest(const std::function<bool(const Box&)>& wanted) const;
  std::vector<Box> boxes() const;

  // Only where vehicles usually stand.
  void save(ArchiveWriter& archive) const;
  void load(ArchiveReader& archive);

 private:
  using Patch = std::array<float, 64>;

  struct Stop {
    Box box;
    Patch look{};
    Vector heading;  // That it arrived with, or zero if it was not seen to.
    double came = 0;
    double since = 0;   // When traffic began to flow beside it.
    double hidden = 0;  // Seconds of video since it was last seen.
    float chance = 0;   // That it is a vehicle, in the mean of late.
    // The last few vehicles that drove past it.
    struct Passer {
      int id = 0;
      double time = 0;
    };
    std::vector<Passer> passers;
    double seconds = 0;     // For which traffic has flowed beside it.
    bool counted = false;   // In `habit_`.
    bool is_usual = false;  // Its place, when it came.
  };

  static Patch look_of(LumaView frame, const Box& box);
  static void note_passers(Stop& stop, double time, const std::vector<const Track*>& tracks,
                           const DirectionMap& directions);
  void recognise(Stop& stop, LumaView frame, double seconds,
                 const std::vector<const Track*>& tracks);
  void judge(Stop& stop, double time);
  bool is_alone(const Stop& stop) const;

  std::vector<Stop> stops_;
  std::optional<double> time_;
  // How many vehicles have stood in each cell of late. Many make it a stop line or a lay-by.
  std::array<float, kMotionCells> habit_{};
};

}  // namespace ldv::vision
