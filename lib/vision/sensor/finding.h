// What the sensor reports of one source at one time, and that as a reading.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "camera/frame.h"
#include "view/readings.h"
#include "vision/image/status.h"

namespace ldv::vision {

inline constexpr std::string_view kTopic = "traffic";

struct Measure {
  double value = 0;
  double occupancy = 0;
  std::optional<double> motion;  // Stills have none.
};

// A view at one time: a measure for each of its zones if the status is kOk, or else the cause.
struct Verdict {
  Status status = Status::kOk;
  std::string detail;
  std::vector<Measure> zones;
};

struct Finding {
  std::shared_ptr<const camera::Camera> camera;
  std::string zone;  // Empty for a whole view.
  std::int64_t seq = 0;
  Time time = 0;
  Status status = Status::kOk;
  std::string detail;
  std::optional<Measure> measure;  // With kOk alone, as is `level`.
  std::string_view level;

  std::string source() const { return zone.empty() ? camera->id : camera->id + "/" + zone; }
};

using Findings = std::vector<Finding>;

// The sensor's own fields win over a camera's attributes of the same name.
void add_reading(const Finding& finding, ReadingsBuilder& readings);

}  // namespace ldv::vision
