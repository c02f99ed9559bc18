#include "vision/video/video_meter.h"

#include <algorithm>
#include <utility>

#include "vision/image/resample.h"
#include "vision/stills/clutter.h"

namespace ldv::vision {
namespace {

constexpr double kMeasurePeriod = 5;  // Seconds, at most.
constexpr double kLookPeriod = 2.5;   // Seconds between the scene's checks, at least.
constexpr double kLeastSpan = 1.7;
constexpr std::size_t kLeastFrames = 3;
constexpr Score kQueue = {.value = 0.85, .occupancy = 0.55};  // Of one that is known by its looks.

Verdict too_early() { return {Status::kLearning, "fewer than 2 seconds of video so far"}; }

bool is_usable(const Observation& look) {
  return look.status == Status::kOk || look.status == Status::kLearning;
}

void restrict_to(const LumaPlane& mask, LumaPlane& cells) {
  for (int y = 0; y < kMotionRows; ++y) {
    for (int x = 0; x < kMotionColumns; ++x) cells.row(y)[x] &= mask.row(y)[x];
  }
}

}  // namespace

VideoMeter::VideoMeter(const std::vector<Zone>& zones, LumaView mask) : latest_(too_early()) {
  mark(zones, mask);
}

void VideoMeter::mark(const std::vector<Zone>& zones, LumaView mask) {
  const LumaPlane road = mask.empty() ? LumaPlane(kMotionColumns, kMotionRows, 1)
                                      : rasterise(mask, kMotionColumns, kMotionRows);
  regions_.clear();
  for (const Zone& zone : zones) {
    regions_.push_back({rasterise(zone, kMotionColumns, kMotionRows), true});
    restrict_to(road, regions_.back().cells);
  }
  if (zones.empty()) regions_.push_back({road, !mask.empty()});
  end_clip();
}

bool VideoMeter::add(LumaView picture, double time, Scene& scene) {
  if (history_.size() == 0 && !look_) counted_until_ = time;
  resample(picture, kGridWidth, newest_);
  history_.add(picture, time);
  fault_.reset();
  fresh_ = true;

  // The first measure is made early, to have something to show, and is too rough to count.
  const bool first = !measured_at_ && has_enough();
  const bool overdue = time - counted_until_ >= kMeasurePeriod;
  if (first || overdue) measure(time, scene);
  if (overdue) count_latest(time);
  return first || overdue;
}

void VideoMeter::look(double time, Scene& scene) {
  if (look_ && time - looked_at_ < kLookPeriod) return;
  look_ =
      scene.observe({newest_.data(), kGridWidth, kGridHeight, kGridWidth}, time, InputKind::kVideo);
  looked_at_ = time;
}

bool VideoMeter::has_enough() const {
  return history_.size() >= kLeastFrames && history_.span() >= kLeastSpan;
}

void VideoMeter::measure(double time, Scene& scene) {
  fresh_ = false;
  look(time, scene);
  if (look_ && !is_usable(*look_)) {
    latest_ = {look_->status, look_->detail};
    if (look_->status == Status::kMoved) leave_view(look_->detail);
    measured_at_ = time;
    return;
  }
  if (!look_ || !has_enough()) {
    latest_ = too_early();
    return;
  }
  const Shot shot = history_.shot();
  const MotionMap map = measure_motion(shot);
  if (!memory_.fits(map)) {
    if (measured_at_) {
      leave_view("the camera has turned or zoomed");
      return;
    }
    memory_ = {};
  }
  memory_.update(map, measured_at_ ? time - *measured_at_ : history_.span());
  measured_at_ = time;
  latest_ = {};
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    latest_.zones.push_back(
        measure_region(i, score_region(regions_[i], shot, map, memory_), look_->zones.at(i)));
  }
}

// Where nothing has moved yet, only its looks tell a standstill from an empty road.
Measure VideoMeter::measure_region(std::size_t index, const VideoScore& video,
                                   const Score& still) const {
  Measure measure{video.value, video.occupancy, video.motion};
  const double doubt = 1 - video.confidence;
  if (doubt == 0) return measure;
  const double queue = chance_of_queue(find_clutter(newest_), regions_[index].cells.view());
  measure.value = std::max({video.value, doubt * still.value, doubt * queue * kQueue.value});
  measure.occupancy =
      std::max({video.occupancy, doubt * still.occupancy, doubt * queue * kQueue.occupancy});
  return measure;
}

// The frames at hand span both views, and teach nothing about either.
void VideoMeter::leave_view(const std::string& detail) {
  latest_ = {Status::kMoved, detail};
  memory_ = {};
  history_.clear();
  sums_.clear();
  weight_ = 0;
}

void VideoMeter::count_latest(double time) {
  const double seconds = time - std::exchange(counted_until_, time);
  if (latest_.status != Status::kOk) return;
  sums_.resize(latest_.zones.size());
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const Measure& measure = latest_.zones[i];
    sums_[i].value += seconds * measure.value;
    sums_[i].occupancy += seconds * measure.occupancy;
    sums_[i].motion = sums_[i].motion.value_or(0) + seconds * measure.motion.value_or(0);
  }
  weight_ += seconds;
}

Verdict VideoMeter::conclude(double time, Scene& scene) {
  if (fresh_) {
    measure(time, scene);
  } else if (fault_) {
    latest_ = {fault_->status, fault_->detail};
  }
  count_latest(time);
  Verdict verdict = latest_;
  for (std::size_t i = 0; weight_ > 0 && i < verdict.zones.size(); ++i) {
    verdict.zones[i] = {sums_[i].value / weight_, sums_[i].occupancy / weight_,
                        sums_[i].motion.value_or(0) / weight_};
  }
  sums_.clear();
  weight_ = 0;
  return verdict;
}

void VideoMeter::end_clip() {
  history_.clear();
  look_.reset();
  fault_.reset();
  measured_at_.reset();
  fresh_ = false;
  latest_ = too_early();
  sums_.clear();
  weight_ = 0;
}

}  // namespace ldv::vision
