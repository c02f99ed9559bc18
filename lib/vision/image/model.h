// What the sensor has learned once and for all cameras: what a vehicle is, and what a jam is.
//
// One network finds the vehicles. A score is then a pair of logistic regressions on a few terms,
// each of which sums up the whole road, such as how many slow vehicles it holds. A second network
// in their place learns the cameras that it is fitted on, and does worse on others.
// scripts/train makes all the weights.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vision/image/network.h"
#include "vision/image/vehicle_map.h"

namespace ldv::vision {

// Congestion from 0 to 1, with these values where traffic begins to slow and to crawl.
inline constexpr double kSlowingValue = 0.35;
inline constexpr double kCrawlingValue = 0.65;

// In the order of their weights in the file.
enum class ScoreKind : std::uint8_t { kStill, kFirstLook, kVideo };
inline constexpr std::array<std::size_t, 3> kTermCounts = {5, 2, 4};
constexpr std::size_t term_count(ScoreKind kind) {
  return kTermCounts.at(static_cast<std::size_t>(kind));
}

// A score fades to 0 where vehicles cover fewer cells than this, which is about one car.
inline constexpr float kFewestVehicleCells = 30;

// Any number of threads may use one model at once.
class Model {
 public:
  // `name` is "builtin", "none", which gives null, or the path of a file. Throws ldv::Error.
  static std::shared_ptr<const Model> load(const std::string& name);

  // Throws ldv::Error, whose message is the cause alone.
  explicit Model(std::string_view bytes);
  virtual ~Model() = default;

  VehicleMap find_vehicles(LumaView picture) const { return map_vehicles(vehicles_, picture); }
  // Congestion from 0 to 1. Training overrides it, to collect the terms.
  virtual double score(ScoreKind kind, std::span<const float> terms) const;

 private:
  explicit Model(ArchiveReader archive);

  Network vehicles_;
  // For each kind, those of "medium or more" and then those of "high". Each set ends with its bias.
  std::array<std::vector<float>, kTermCounts.size()> weights_;
};

}  // namespace ldv::vision
