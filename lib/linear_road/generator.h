// Simulated traffic in Linear Road's format, at the volume of the benchmark's own generator.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "linear_road/fields.h"

namespace ldv::linear_road {

class Generator {
 public:
  struct Spec {
    unsigned expressways = 1;
    unsigned start = 0;  // The first second. The roads fill within 30 s of it.
    unsigned seed = 0;
  };

  explicit Generator(const Spec& spec);

  // Appends the reports and questions of the next second.
  void write_second(std::string& out);
  // Appends VID, Day, XWay, Tolls for one of the vehicles so far, which are numbered from 0.
  void write_history(std::int32_t vid, std::string& out);
  std::int32_t vehicles() const { return static_cast<std::int32_t>(homes_.size()); }

 private:
  struct Vehicle {
    std::int32_t vid = 0;
    std::int32_t pos = 0;
    std::int32_t stands_until = 0;
    std::uint8_t exit = 0;  // A segment.
    std::uint8_t dir = 0;
    std::uint8_t lane = 0;
    std::uint8_t speed = 0;

    int seg() const { return pos / kFeetPerSegment; }
    int stretch() const { return dir * kSegments + seg(); }
  };
  struct Road {
    std::array<std::vector<Vehicle>, kReportEvery> turns;  // By the second at which they report.
    std::array<int, 2 * kSegments> crowds{};
    int next_accident = 0;
  };

  int below(int limit) { return static_cast<int>(random_() % limit); }
  void write_road(int xway, std::string& out);
  void drive(Vehicle& vehicle, Road& road);
  Vehicle enter(int xway);
  void crash(Road& road, std::vector<Vehicle>& turn, int xway);
  void report(const Vehicle& vehicle, int xway, std::string& out);

  std::minstd_rand random_;
  std::vector<Road> roads_;
  std::vector<std::uint16_t> homes_;  // Each vehicle's expressway.
  int time_;
  std::int32_t questions_ = 0;
};

}  // namespace ldv::linear_road
