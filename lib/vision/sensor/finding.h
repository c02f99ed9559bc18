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
#include "vision/image/zones.h"

namespace ldv::vision {

inline constexpr std::string_view kTopic = "traffic";

struct Measure {
  double value = 0;
  double occupancy = 0;
  std::optional<double> motion;  // Stills have none.
  // These are empty or unset where they cannot be known.
  std::string_view carriageway;
  std::optional<double> vehicles;
  std::optional<double> flow;      // Vehicles an hour.
  std::optional<double> speed;     // km/h.
  std::optional<double> stopped;   // Seconds.
  std::optional<double> unscaled;  // The value before the camera's own scale, if it has one.

  // Calls `visit(name, value)` for each of those, with null for a count that is not known.
  template <typename Visit>
  void for_each_count(Visit visit) const {
    const auto maybe = [](std::optional<double> number) {
      return number ? Value(*number) : Value();
    };
    visit("carriageway", carriageway.empty() ? Value() : Value(carriageway));
    visit("vehicles", maybe(vehicles));
    visit("flow", maybe(flow));
    visit("speed", maybe(speed));
    visit("stopped", maybe(stopped));
    if (unscaled) visit("unscaled", Value(*unscaled));
  }
};

// One that has been found. Its name is the measure's `carriageway`.
struct Carriageway {
  Measure measure;
  LumaPlane road;  // A coarse grid over the view, non-zero where its traffic has been.
  Point heading;   // Of travel, in shares of the picture's sides. Zero in stills.
};

// A view at one time: a measure for each of its zones if the status is kOk, or else the cause.
struct Verdict {
  Status status = Status::kOk;
  std::string detail;
  std::vector<Measure> zones;
  std::vector<Carriageway> carriageways;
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

// The sensor's own fields win over a camera's attributes of the same name, but for the counts. A
// camera keeps its `speed`, say, and the sensor's is then `ldv.speed`.
void add_reading(const Finding& finding, ReadingsBuilder& readings);

}  // namespace ldv::vision
