// Replays a recorded camera through the sensor, and pairs each label with what the sensor found.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "camera/video.h"
#include "vision/evaluation/labels.h"
#include "vision/sensor/sensor_array.h"

namespace ldv::vision {

struct Outcome {
  Label label;
  std::shared_ptr<const camera::Camera> camera;
  std::filesystem::path path;
  std::string status;  // As a reading's, or "repeated" for a still that gave none.
  // Before the camera's clear-at and jam-at. It is that of the most congested zone, and for a video
  // the mean of its readings.
  std::optional<double> score;
  LumaPlane last_frame;  // Of a video.

  std::optional<double> value() const;
  // Of kLevelNames, at the default thresholds.
  std::optional<std::size_t> level() const;
};

std::size_t level_at(double value);

// `labels` are all of `entry`. Those of a series' first stills are left out, since no camera has a
// value for them. Throws ldv::Error.
std::vector<Outcome> replay_labelled(const camera::Entry& entry, std::span<const Label> labels,
                                     SensorArray& sensors, camera::VideoBackend& video);

}  // namespace ldv::vision
