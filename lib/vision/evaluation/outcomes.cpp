#include "vision/evaluation/outcomes.h"

#include <algorithm>
#include <functional>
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

// One recorded camera on its way through the sensors, which forget it afterwards.
struct Replayed {
  Replayed(const camera::Entry& recorded, SensorArray& array, camera::VideoBackend& video)
      : entry(recorded), sensors(array), replay({recorded}, kStillInterval, video, tally) {}

  void for_each(const std::function<void(const camera::Frame&, const Findings&)>& use) {
    for (auto batch = replay.take(); !batch.frames.empty(); batch = replay.take()) {
      for (const camera::Frame& frame : batch.frames) use(frame, sensors.process({{frame}}, 0));
    }
    sensors.process({{{entry.camera, 0, camera::Removed{}}}}, 0);
  }

  const camera::Entry& entry;
  SensorArray& sensors;
  Tally tally;
  camera::Replay replay;
};

bool is_video(const camera::Frame& frame) {
  const auto* picture = std::get_if<camera::Picture>(&frame.content);
  return picture != nullptr ? picture->streamed
                            : std::holds_alternative<camera::VideoFrame>(frame.content);
}

// A label on a frame of a recorded stream waits for the reading that takes that frame in.
std::vector<Outcome> replay_folder(Replayed& camera, const Outcome& blank,
                                   std::span<const Label> labels) {
  const std::vector<camera::Still> files = camera::list_stills(blank.path, kStillInterval);
  std::map<std::string_view, const Label*> by_file;
  for (const Label& label : labels) by_file[label.file] = &label;
  std::vector<Outcome> outcomes;
  std::size_t settled = 0;
  std::size_t number = 0;
  std::size_t learned = 0;
  camera.for_each([&](const camera::Frame& frame, const Findings& found) {
    const auto label = by_file.find(files.at(number++).name);
    if (label != by_file.end() && (is_video(frame) || learned >= kLearningPictures)) {
      outcomes.push_back({*label->second, blank.camera, blank.path / label->first, "repeated"});
    }
    if (found.empty() && is_video(frame)) return;
    for (; settled < outcomes.size(); ++settled) {
      if (!found.empty()) outcomes[settled].status = status_name(found.front().status);
      outcomes[settled].score = worst_value(found);
    }
    const Status status = found.empty() ? Status::kFrozen : found.front().status;
    if (status == Status::kOk || status == Status::kLearning || status == Status::kMoved) ++learned;
  });
  return outcomes;
}

std::vector<Outcome> replay_file(Replayed& camera, Outcome whole) {
  if (!camera::is_video_file(whole.path)) return {};  // One still is a camera's first.
  std::vector<double> values;
  camera.for_each([&](const camera::Frame& frame, const Findings& found) {
    if (const auto* picture = std::get_if<camera::VideoFrame>(&frame.content)) {
      whole.last_frame.resize(picture->width, picture->height);
      std::ranges::copy(picture->luma, whole.last_frame.row(0));
    }
    if (!found.empty()) whole.status = status_name(found.front().status);
    if (const auto value = worst_value(found)) values.push_back(*value);
  });
  if (!values.empty()) {
    whole.status = status_name(Status::kOk);
    whole.score = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  }
  return {whole};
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
  Replayed camera(replayed, sensors, video);
  const Outcome blank{labels.front(), entry.camera, entry.location};
  return std::filesystem::is_directory(entry.location) ? replay_folder(camera, blank, labels)
                                                       : replay_file(camera, blank);
}

}  // namespace ldv::vision
