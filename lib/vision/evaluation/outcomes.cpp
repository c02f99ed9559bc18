#include "vision/evaluation/outcomes.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "camera/recording/folder.h"
#include "camera/recording/replay.h"

namespace ldv::vision {
namespace {

constexpr Time kStillInterval = 30 * kSecond;  // As ldvcamsrc's, for stills with no time.

// The worst of one moment's zones.
std::optional<double> worst_value(const Findings& found) {
  std::optional<double> worst;
  for (const Finding& finding : found) {
    if (finding.measure) worst = std::max(worst.value_or(0), finding.measure->value);
  }
  return worst;
}

void keep_video_frame(const camera::Frame& frame, LumaPlane& kept) {
  if (const auto* picture = std::get_if<camera::VideoFrame>(&frame.content)) {
    kept.resize(picture->width, picture->height);
    std::ranges::copy(picture->luma, kept.row(0));
  }
}

}  // namespace

std::size_t level_at(double value) {
  return std::ranges::find(kLevelNames, level_of(value, {})) - kLevelNames.begin();
}

std::optional<double> Outcome::value() const {
  return score ? std::optional(on_camera_scale(*score, *camera)) : std::nullopt;
}

std::optional<std::size_t> Outcome::level() const {
  return score ? std::optional(level_at(on_camera_scale(*score, *camera))) : std::nullopt;
}

std::vector<Outcome> replay_labelled(const camera::Entry& entry, std::span<const Label> labels,
                                     SensorArray& sensors, camera::VideoBackend& video) {
  camera::Camera unscaled = *entry.camera;
  unscaled.clear_at = unscaled.jam_at = std::nullopt;
  camera::Entry replayed = entry;
  replayed.camera = std::make_shared<const camera::Camera>(std::move(unscaled));

  const std::filesystem::path location = entry.location;
  std::vector<camera::Still> stills;
  if (std::filesystem::is_directory(location))
    stills = camera::list_stills(location, kStillInterval);
  std::map<std::string_view, const Label*> by_file;
  for (const Label& label : labels) by_file[label.file] = &label;

  std::vector<Outcome> outcomes;
  Outcome whole{labels.front(), entry.camera, location};
  std::vector<double> values;
  std::size_t number = 0;
  camera::Replay replay({replayed}, kStillInterval, video);
  for (auto batch = replay.take(); !batch.frames.empty(); batch = replay.take()) {
    for (camera::Frame& frame : batch.frames) {
      keep_video_frame(frame, whole.last_frame);
      const Findings found = sensors.process({{std::move(frame)}}, 0);
      const std::string status(found.empty() ? "repeated" : status_name(found.front().status));
      if (stills.empty()) {
        if (!found.empty()) whole.status = status;
        if (const auto value = worst_value(found)) values.push_back(*value);
      } else if (const auto label = by_file.find(stills.at(number++).name);
                 label != by_file.end() && number > kLearningPictures) {
        outcomes.push_back(
            {*label->second, entry.camera, location / label->first, status, worst_value(found)});
      }
    }
  }
  sensors.process({{{replayed.camera, 0, camera::Removed{}}}}, 0);
  if (!stills.empty()) return outcomes;
  if (!values.empty()) {
    whole.status = status_name(Status::kOk);
    whole.score = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  }
  return {whole};
}

}  // namespace ldv::vision
